#include "cmd/summary/limits_section.h"

#include "cmd/summary/sections.h"
#include "common/api/opencl.h"
#include "output/json.h"
#include "output/words.h"

enum { LEAST_SHARE = 20, MOST_REASONS = 3, NS_PER_S = 1000000000 };

static bool is_cpu(const struct limits_row *row)
{
    return row->device->type & CL_DEVICE_TYPE_CPU;
}

/* On a processor neither kind is scarce, and PoCL gives every kernel the same private memory. */
static uint64_t local_memory_of(const struct limits_row *row)
{
    bool matters = row->knows_local_memory && !is_cpu(row) && occupancy_uses_local_memory(row->use);
    return matters ? row->use->local_memory : 0;
}

static uint64_t private_memory_of(const struct limits_row *row)
{
    return row->use && !is_cpu(row) ? row->use->private_memory : 0;
}

static bool tells_something(const struct limits_row *row)
{
    return row->occupancy.most_warps || row->occupancy.limiter || row->spill_bytes ||
           limits_bandwidth(row) || local_memory_of(row) || private_memory_of(row);
}

GPtrArray *limits_shown_rows(const struct limits *limits, size_t most_rows)
{
    GPtrArray *shown = g_ptr_array_new();
    EACH_FIRST(struct limits_row, row, limits->rows, most_rows)
        if (tells_something(row) && limits_is_typical(row) &&
            (most_rows == SIZE_MAX || row->total_ns >= limits->total_ns / LEAST_SHARE))
            g_ptr_array_add(shown, row);
    return shown;
}

static struct unit_text bytes_cell(uint64_t bytes)
{
    return bytes ? units_bytes(bytes) : UNITS_BLANK;
}

static struct unit_text count_cell(uint64_t count)
{
    return count ? units_count(count) : UNITS_BLANK;
}

static const char *occupancy_cell(const struct occupancy *occupancy)
{
    bool says_nothing = occupancy->is_bound && !occupancy->limiter;
    return occupancy->most_warps && !says_nothing
               ? words_intern("%s%s", occupancy->is_bound ? "<=" : "",
                              units_share(occupancy->warps, occupancy->most_warps).text)
               : "";
}

static void add_row(table *rows, const struct limits *limits, const struct limits_row *row)
{
    static const char *const limiters[] = {"", "launch", "registers", "local", "group"};
    uint64_t groups = occupancy_groups(row->geometry), rate = limits_bandwidth(row);
    const char *launch = groups ? words_intern("%s x %s", units_count(groups).text,
                                               units_count(row->geometry.group).text)
                                : words_intern("%s", units_count(row->geometry.items).text);
    TABLE_ROW(rows,
              row->kernel->has_namesake ? words_intern("%s @%s", row->name, row->code) : row->name,
              limits->has_several_devices ? row->device->name : "", launch,
              count_cell(row->registers.count).text, bytes_cell(row->spill_bytes).text,
              bytes_cell(row->spill_bytes ? 0 : private_memory_of(row)).text,
              bytes_cell(local_memory_of(row)).text, occupancy_cell(&row->occupancy),
              limiters[row->occupancy.limiter], rate ? units_bandwidth(rate, NS_PER_S).text : "",
              rate && row->peak ? units_bandwidth(row->peak, NS_PER_S).text : "");
}

table *limits_table(const struct limits *limits, size_t most_rows)
{
    table *rows = TABLE("Kernel", "~Device", ">Launch", ">Regs", ">Spills", ">Private", ">Local",
                        ">Occupancy", "Limit", ">Implied", ">Peak");
    g_autoptr(GPtrArray) shown = limits_shown_rows(limits, most_rows);
    EACH_PTR(const struct limits_row, row, shown)
        add_row(rows, limits, row);
    return rows;
}

const char *limits_footnote(const struct limits *limits, size_t most_rows)
{
    g_autoptr(GPtrArray) shown = limits_shown_rows(limits, most_rows);
    g_autoptr(GPtrArray) sentences = g_ptr_array_new(), missing = g_ptr_array_new();
    EACH_PTR(const struct limits_row, row, shown) {
        if (limits_bandwidth(row))
            words_addf(sentences,
                       "Implied is the bandwidth of one pass over a kernel's buffers. It is only a "
                       "bound: an upper one if the kernel uses part of them, and a lower one if it "
                       "goes over them again.");
        if (limits_bandwidth(row) && row->peak)
            words_addf(sentences, "Peak is what a plain copy of as much data reached.");
        if (row->device->capability_major && !row->registers.count)
            words_addf(missing, "registers");
        if (!row->peak)
            words_addf(missing, "the memory's peak bandwidth");
    }
    if (missing->len)
        words_addf(sentences, "`ocltrace measure`, on the machine that has the device, adds %s.",
                   words_join(missing));
    return words_paragraph(sentences);
}

void section_limits(const struct page *page)
{
    g_autoptr(GPtrArray) shown = limits_shown_rows(page->limits, page->most_rows);
    if (!shown->len)
        return;
    g_autoptr(table) rows = limits_table(page->limits, page->most_rows);
    table_print_section(rows, page->out, TEXT_INDENT, "What limits the kernels");
    EACH_FIRST(const struct limits_row, row, shown,
               page->most_rows == SIZE_MAX ? SIZE_MAX : MOST_REASONS)
        if (*limits_reason(row) && limits_reason(row) != page->step.message)
            text_item(page->out, TEXT_PLAIN, TEXT_INDENT, "- ", "%s", limits_reason(row));
    const char *footnote = limits_footnote(page->limits, page->most_rows);
    if (*footnote)
        text_styled(page->out, TEXT_FAINT, TEXT_INDENT, "%s", footnote);
}

/* What is not known is left out. */
static json_t *known(uint64_t number)
{
    return number ? output_json_number(number) : NULL;
}

static json_t *row_json(const struct limits_row *row)
{
    const struct occupancy *occupancy = &row->occupancy;
    json_t *object = JSON_NEW(
        FIELD(row, name), FIELD(row, code), MEMBER("device", row->device->name),
        FIELD(&row->shape, launches), MEMBER("mean_ns", known(row->shape.mean_ns)),
        MEMBER("work_items", known(row->geometry.items)),
        MEMBER("work_group", known(row->geometry.group)),
        MEMBER("idle_compute_units", occupancy->idle_units),
        MEMBER("groups_per_compute_unit", known(occupancy->groups_per_unit)),
        MEMBER("limiter", occupancy_limiter_word(occupancy->limiter)),
        MEMBER("registers", known(row->registers.count)),
        MEMBER("spill_bytes", row->tells_spills ? output_json_number(row->spill_bytes) : NULL),
        MEMBER("argument_bytes", known(row->shape.bytes)),
        MEMBER("implied_bytes_per_second", known(limits_bandwidth(row))),
        MEMBER("peak_bytes_per_second", known(row->peak)), MEMBER("reason", limits_reason(row)));
    if (occupancy->most_warps)
        JSON_ADD(object,
                 MEMBER("occupancy", (double)occupancy->warps / (double)occupancy->most_warps),
                 MEMBER("occupancy_is_bound", occupancy->is_bound));
    return object;
}

json_t *limits_json(const struct limits *limits)
{
    return JSON_LIST(struct limits_row, row, limits->rows, row_json(row));
}
