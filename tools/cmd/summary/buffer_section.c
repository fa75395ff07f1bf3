#include "cmd/summary/buffer_section.h"

#include "cmd/summary/summary.h"
#include "output/words.h"

#include <inttypes.h>

static const char *name_cell(const struct traffic_row *row)
{
    return !row->name ? "others"
           : row->objects > 1
               ? words_intern("%s +%s", row->name, units_count(row->objects - 1).text)
               : row->name;
}

static struct unit_text bytes_cell(const struct traffic_flow *flow)
{
    return flow->count ? units_bytes(flow->bytes) : UNITS_BLANK;
}

static struct unit_text time_cell(const struct traffic_flow *flow)
{
    return flow->timed ? units_about(units_time(traffic_ns(flow)), flow->timed < flow->count)
                       : UNITS_BLANK;
}

static const char *origin_cell(const struct profile *profile, const struct traffic_row *row)
{
    const struct frame *frame = stacks_own_frame(row->stack);
    g_autofree char *site = frame ? stacks_frame_text(frame) : NULL;
    if (site)
        return words_intern("in %s", site);
    return row->creator
               ? words_intern("at %s", summary_instant(profile, row->process, row->created_ns).text)
               : "";
}

table *buffer_table(const struct profile *profile, const struct traffic *traffic, size_t most_rows)
{
    table *rows = TABLE("Memory", ">Pid", ">Size", ">To device", ">Time", ">To host", ">Time",
                        ">Mapped", ">Time", "Made");
    EACH_FIRST(const struct traffic_row, row, traffic->rows, most_rows) {
        const struct traffic_flow *in = &row->flows[TRAFFIC_TO_DEVICE];
        const struct traffic_flow *out = &row->flows[TRAFFIC_TO_HOST];
        const struct traffic_flow *mapped = &row->flows[TRAFFIC_MAPPED];
        TABLE_ROW(rows, name_cell(row),
                  profile->processes_in_split > 1 ? words_intern("%" PRIu64, row->process->pid)
                                                  : "",
                  row->size ? units_bytes(row->size).text : "", bytes_cell(in).text,
                  time_cell(in).text, bytes_cell(out).text, time_cell(out).text,
                  bytes_cell(mapped).text, time_cell(mapped).text, origin_cell(profile, row));
    }
    return rows;
}

void section_buffers(const struct page *page)
{
    const struct traffic *traffic = page->traffic;
    g_autoptr(table) rows = buffer_table(page->profile, traffic, page->most_rows);
    section_print(page, "Transfers by buffer", rows, traffic->rows->len);
}

static json_t *flow_json(const struct traffic_flow *flow)
{
    return flow->count ? JSON_NEW(FIELD(flow, count), FIELD(flow, bytes), FIELD(flow, timed),
                                  MEMBER("total_ns", traffic_ns(flow)))
                       : NULL;
}

static json_t *row_json(const struct traffic_row *row)
{
    return JSON_NEW(FIELD(row, name), FIELD(row->process, pid), FIELD(row, objects),
                    FIELD(row, size), FIELD(row, creator), MEMBER("stack", stacks_json(row->stack)),
                    MEMBER("to_device", flow_json(&row->flows[TRAFFIC_TO_DEVICE])),
                    MEMBER("to_host", flow_json(&row->flows[TRAFFIC_TO_HOST])),
                    MEMBER("mapped", flow_json(&row->flows[TRAFFIC_MAPPED])));
}

void buffer_put_json(struct json_stream *stream, const struct traffic *traffic)
{
    output_json_open_list(stream, "buffers");
    EACH_PTR(const struct traffic_row, row, traffic->rows)
        output_json_put(stream, row_json(row));
}
