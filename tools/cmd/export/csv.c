/* One table of all slices, as RFC 4180 has it. Text is always quoted, and numbers never. */
#include "cmd/export/formats.h"

#include "output/line.h"
#include "output/safe.h"
#include "output/timeline/details.h"

static const char header[] = "kind,name,process,pid,rank,thread,queue,device,command,start_ns,"
                             "duration_ns,outcome,status,bytes,details,device_id\r\n";

struct csv {
    struct atomic_file *output;
    GString *text;
};

/* A spreadsheet would run text that starts like a formula, unless an apostrophe comes first. The
 * text is one safe line, so it has no tab or carriage return to start one with. */
static void put_text(GString *out, const char *text, size_t length)
{
    char first = text[strspn(text, " ")];
    line_char(out, '"');
    if (first && strchr("=+-@", first))
        line_char(out, '\'');
    for (const char *quote; (quote = memchr(text, '"', length)); text = quote + 1) {
        line_bytes(out, text, (size_t)(quote + 1 - text));
        line_char(out, '"');
        length -= (size_t)(quote + 1 - text);
    }
    line_bytes(out, text, length);
    line_char(out, '"');
}

static void put_cell(GString *out, const char *text)
{
    if (*text)
        put_text(out, text, strlen(text));
    line_char(out, ',');
}

static void put_number(GString *out, bool is_known, int64_t number)
{
    if (is_known)
        line_signed(out, number);
    line_char(out, ',');
}

static void put_place(struct csv *csv, const struct slice *slice)
{
    GString *out = csv->output->buffer;
    const struct work *work = slice->work;
    const struct ocltrace_process *process = slice->track->process->walk->process;
    put_number(out, true, slice->track->process->number);
    put_number(out, true, (int64_t)process->pid);
    put_number(out, process->rank >= 0, process->rank);
    put_number(out, true, work ? work->thread : (int64_t)slice->track->number);
    put_number(out, work, (int64_t)slice->track->number);
    g_string_truncate(csv->text, 0);
    if (work && work->device)
        safe_append(csv->text, work->device->name, -1, SAFE_LINE);
    put_cell(out, csv->text->str);
}

static void take_slice(void *context, const struct slice *slice)
{
    struct csv *csv = context;
    GString *out = csv->output->buffer;
    const struct work *work = slice->work;
    if (slice->kind == SLICE_OWN_TIME)
        return;
    put_cell(out, slice->category->text->str);
    put_cell(out, slice->name->text->str);
    put_place(csv, slice);
    put_number(out, slice->link, (int64_t)slice->link);
    put_number(out, true, slice->start_ns);
    put_number(out, slice->has_duration, slice->duration_ns);
    put_cell(out, slice->outcome);
    put_number(out, work || slice_call(slice), slice->status);
    put_number(out, slice->kind == SLICE_TRANSFER, work ? (int64_t)work->bytes : 0);
    g_string_truncate(csv->text, 0);
    details_append(csv->text, slice);
    put_text(out, csv->text->str, csv->text->len);
    line_char(out, ',');
    if (slice->track->device)
        put_text(out, slice->track->device->id, strlen(slice->track->device->id));
    line_text(out, "\r\n");
    atomic_file_drain(csv->output);
}

static struct timeline_sink open_csv(struct pool *pool, struct atomic_file *output)
{
    struct csv *csv = POOL_NEW(pool, csv, output, pool_string(pool));
    line_text(output->buffer, header);
    return (struct timeline_sink){.context = csv, .wants_untimed = true, .slice = take_slice};
}

const struct export_format csv_format = {"csv", {".csv"}, open_csv, .close = NULL};
