/* The tables of what the devices did. */
#include "cmd/summary/sections.h"
#include "cmd/summary/summary.h"

#include "common/settings/selector.h"
#include "output/line.h"
#include "output/text.h"
#include "output/words.h"

#include <inttypes.h>

enum { MOST_VARIANTS = 6 };

static const char *device_cell(const struct page *page, const struct device_row *device)
{
    return page->profile->devices->len > 1 ? device->label : "";
}

static void add_kernel(const struct page *page, table *rows, const struct command_row *row,
                       uint64_t all_ns, bool shows_timed)
{
    const struct tally *tally = &row->tally;
    TABLE_ROW(rows, summary_kernel_label(row), row->code ? "" : device_cell(page, row->device),
              units_count(profile_launches(row)).text,
              shows_timed ? units_count(tally->outcomes[WORK_TIMED]).text : "",
              summary_total(tally).text, summary_error(tally).text,
              tally_accounted(tally) ? units_share(tally_estimate_ns(tally), all_ns).text : "",
              summary_duration(tally, 50).text, summary_duration(tally, 99).text,
              summary_queued(tally).text);
}

static void add_variants(const struct page *page, table *rows, const struct command_row *kernel,
                         uint64_t all_ns, bool shows_timed)
{
    size_t most =
        page->most_rows == SIZE_MAX ? SIZE_MAX : MIN(page->most_rows / 2, MOST_VARIANTS - 1) + 1;
    if (profile_has_variants(kernel))
        EACH_FIRST(const struct command_row, variant, kernel->variants, most)
            add_kernel(page, rows, variant, all_ns, shows_timed);
}

static void print_footnote(const struct page *page, const char *text)
{
    if (*text)
        text_styled(page->out, TEXT_FAINT, TEXT_INDENT, "%s", text);
}

void section_kernels(const struct page *page)
{
    const struct profile *profile = page->profile;
    struct tally all = profile_all_kernels(profile);
    uint64_t all_ns = tally_estimate_ns(&all), timed = all.outcomes[WORK_TIMED];
    bool shows_timed = timed && (timed != profile->launches || profile->command_buffers->len);

    g_autoptr(table) rows = TABLE("Kernel", "Device", ">Launches", ">Timed", ">Total", ">Error",
                                  ">Share", ">Median", ">99th", ">Queued");
    for (guint i = 0; i < profile->command_buffers->len; i++)
        add_kernel(page, rows, profile->command_buffers->pdata[i], all_ns, shows_timed);
    EACH_FIRST(const struct command_row, kernel, profile->kernels, page->most_rows) {
        add_kernel(page, rows, kernel, all_ns, shows_timed);
        add_variants(page, rows, kernel, all_ns, shows_timed);
    }
    const struct device_row *only = profile->devices->len == 1 ? profile->devices->pdata[0] : NULL;
    section_print(
        page,
        only ? words_intern("Kernels on %s", only->device ? only->device->title : only->name)
             : "Kernels",
        rows, profile->kernels->len);
    print_footnote(page, summary_kernels_footnote(profile->kernels, page->most_rows));
}

static char *size_text(const uint64_t *sizes, unsigned dimensions)
{
    GString *text = g_string_new(NULL);
    line_size(text, sizes, dimensions);
    return g_string_free(text, FALSE);
}

static void print_sizes(const struct page *page, const struct command_row *kernel)
{
    const char *place = device_cell(page, kernel->device);
    text_heading(page->out, "%s%s%s%s%s, by work size", kernel->name, kernel->code ? " @" : "",
                 kernel->code ? kernel->code : "", *place ? " on " : "", place);
    if (kernel->use.device)
        text_paragraph(page->out, TEXT_INDENT,
                       "Local memory: %s a work-group. Private memory: %s a work-item.",
                       units_bytes(kernel->use.local_memory).text,
                       units_bytes(kernel->use.private_memory).text);
    g_autoptr(table) rows =
        TABLE("Global", "Local", ">Launches", ">Total", ">Error", ">Median", ">99th", ">Queued");
    EACH_FIRST(const struct size_row, row, kernel->sizes, page->most_rows) {
        const struct tally *tally = &row->tally;
        g_autofree char *global = size_text(row->size.global, row->size.dimensions);
        g_autofree char *local = size_text(row->size.local, row->size.dimensions);
        TABLE_ROW(rows, *global ? global : "others", *local == '0' ? "driver's choice" : local,
                  units_count(tally->count).text, summary_total(tally).text,
                  summary_error(tally).text, summary_duration(tally, 50).text,
                  summary_duration(tally, 99).text, summary_queued(tally).text);
    }
    section_print(page, NULL, rows, kernel->sizes->len);
}

void section_kernel_sizes(const struct page *page)
{
    EACH_FIRST(const struct command_row, kernel, page->profile->kernels, page->most_rows) {
        if (kernel->sizes && !profile_has_variants(kernel))
            print_sizes(page, kernel);
        EACH_FIRST(const struct command_row, variant, kernel->variants,
                   profile_has_variants(kernel) ? page->most_rows : 0)
            if (variant->sizes)
                print_sizes(page, variant);
    }
}

static void print_blocking(const struct page *page)
{
    struct transfer_row sum = {0};
    bool all_timed = true;
    EACH_PTR(const struct transfer_row, row, page->profile->transfers) {
        sum.blocking += row->blocking;
        sum.blocked_ns += row->blocked_ns;
        sum.waiting_ns += row->waiting_ns;
        sum.copying_ns += row->copying_ns;
        all_timed &= !row->blocking || row->tally.outcomes[WORK_TIMED] == row->tally.count;
    }
    const char *parts =
        words_intern(": %s waiting for their turn, %s copying and %s returning",
                     units_time(sum.waiting_ns).text, units_time(sum.copying_ns).text,
                     units_time(sum.blocked_ns - sum.waiting_ns - sum.copying_ns).text);
    if (sum.blocking)
        text_paragraph(page->out, TEXT_INDENT, "%s held the host for %s%s.",
                       words_count(sum.blocking, "blocking call"), units_time(sum.blocked_ns).text,
                       all_timed ? parts : "");
}

void section_transfers(const struct page *page)
{
    const GPtrArray *transfers = page->profile->transfers;
    g_autoptr(table) rows =
        TABLE("Direction", "Device", ">Count", ">Bytes", ">Time", ">Error", ">Bandwidth");
    EACH_FIRST(const struct transfer_row, row, transfers, page->most_rows)
        TABLE_ROW(rows, work_direction_word(row->direction), device_cell(page, row->device),
                  units_count(row->tally.count).text,
                  row->bytes ? units_bytes(row->bytes).text : "", summary_total(&row->tally).text,
                  summary_error(&row->tally).text, summary_bandwidth(row).text);
    section_print(page, "Transfers", rows, transfers->len);
    print_footnote(page, summary_transfers_footnote(transfers, page->most_rows));
    print_blocking(page);
}

static void print_busy_time(const struct page *page, const struct device_row *row)
{
    bool is_sampled = row->kernels.estimated_count || row->transfers.estimated_count;
    uint64_t error_ns = profile_busy_error_ns(row);
    const char *busy = is_sampled || padding_matters(error_ns, row->busy_ns)
                           ? words_intern("~%s, give or take %s", units_time(row->busy_ns).text,
                                          units_time(error_ns).text)
                           : words_intern("%s", units_time(row->busy_ns).text);
    text_paragraph(page->out, 2 * TEXT_INDENT,
                   "Busy for %s: %s of the run, and %s from its first command to its last.", busy,
                   units_share(row->busy_ns, row->wall_ns).text,
                   units_share(row->busy_ns, row->active_ns).text);

    /* A command without times would pass for a gap. */
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = row->kernels.outcomes[WORK_TIMED] == row->kernels.count && !is_sampled;
    for (size_t i = 0; is_whole && i < COVERAGE_GAPS && span_length(row->gaps[i].span); i++) {
        const struct idle_gap *gap = &row->gaps[i];
        g_string_append_printf(text, "%s%s at %s", i ? ", " : "",
                               units_time(span_length(gap->span)).text,
                               units_time((uint64_t)gap->span.start_ns).text);
        if (page->profile->processes_in_split > 1)
            g_string_append_printf(text, " in pid %" PRIu64, gap->process->pid);
    }
    if (text->len)
        text_paragraph(page->out, 2 * TEXT_INDENT, "Longest idle gaps: %s.", text->str);
}

void section_devices(const struct page *page)
{
    const struct profile *profile = page->profile;
    if (!profile->devices->len)
        return;
    text_heading(page->out, "Devices");
    EACH_FIRST(const struct device_row, row, profile->devices, page->most_rows) {
        text_paragraph(page->out, TEXT_INDENT, "%s %s (%s, %s)", row->label,
                       row->device ? row->device->title : row->name,
                       selector_type_word(row->device ? row->device->type : 0), row->platform);
        if (row->busy_ns)
            print_busy_time(page, row);
    }
    if (profile->peak_memory)
        text_paragraph(page->out, TEXT_INDENT, "Peak memory in buffers, images and SVM: %s%s.",
                       units_bytes(profile->peak_memory).text,
                       profile->processes_in_split > 1 ? ", in the largest process" : "");
}
