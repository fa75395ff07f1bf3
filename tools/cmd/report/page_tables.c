/* The profile's rows, as sortable tables. */
#include "cmd/report/links.h"

#include "cmd/summary/summary.h"
#include "model/ending/departure.h"
#include "output/ending/story.h"
#include "output/words.h"

enum { MOST_HISTOGRAMS = 24, FEWEST_FOR_HISTOGRAM = 5, MOST_COMMAND_LINES = 10 };

static void write_total(GString *out, const struct tally *tally)
{
    MARKUP_CELLS(out, summary_total(tally));
    if (*summary_error(tally).text)
        MARKUP(out, " <span class='faint'>± $</span>", summary_error(tally).text);
}

static void write_device(GString *out, const struct device_row *device)
{
    MARKUP(out, "<td title='$'>$", device->name, device->label);
}

static void link_kernel(const struct html_page *page, const struct command_row *row)
{
    const struct command_row *only =
        row->variants && row->variants->len == 1 ? row->variants->pdata[0] : row;
    if (row->variants || row->code)
        links_kernel(page, row->name, row->device->id, row->code, only->build);
    else
        links_slices(page->out, "clEnqueueCommandBufferKHR", row->device->id, NULL);
}

static void write_kernel(const struct html_page *page, const struct command_row *row,
                         uint64_t all_ns)
{
    GString *out = page->out;
    const struct tally *tally = &row->tally;
    uint64_t ns = tally_estimate_ns(tally);
    g_string_append_printf(out, "\n<tr><td class='key shade-%d'",
                           lod_timeline_kernel_shade(page->profile, row->name));
    link_kernel(page, row);
    MARKUP(out, ">$",
           row->code ? words_intern("%s @%s", row->name, row->code) : summary_kernel_label(row));
    write_device(out, row->device);
    MARKUP_CELLS(out, units_count(profile_launches(row)), units_count(tally->outcomes[WORK_TIMED]));
    write_total(out, tally);
    MARKUP_CELLS(out, tally_accounted(tally) ? units_share(ns, all_ns) : UNITS_BLANK,
                 summary_duration(tally, 50), summary_duration(tally, 99),
                 summary_duration(tally, 100), summary_queued(tally));
}

static void write_kernel_histograms(const struct html_page *page, const GPtrArray *rows)
{
    MARKUP(page->out, "<div class='figures'>");
    EACH_FIRST(const struct command_row, row, rows, MOST_HISTOGRAMS)
        if (row->tally.outcomes[WORK_TIMED] >= FEWEST_FOR_HISTOGRAM)
            page_histogram(page->out, row->name,
                           page->profile->devices->len > 1 ? row->device->label : "",
                           lod_timeline_kernel_shade(page->profile, row->name), &row->tally);
    MARKUP(page->out, "</div>");
}

static void open_kernels(GString *out, const char *title)
{
    MARKUP_TABLE(out, title, "Device", ">Launches", ">Timed", ">Total", ">Share", ">Median",
                 ">99th", ">Longest", ">Queued");
}

/* In a table of their own, so that either can be sorted. */
static void write_variants(const struct html_page *page, uint64_t all_ns)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    EACH_PTR(const struct command_row, kernel, page->profile->kernels)
        if (profile_has_variants(kernel))
            g_ptr_array_extend(rows, kernel->variants, NULL, NULL);
    if (!rows->len)
        return;
    open_kernels(page->out, "Kernel, by program");
    EACH_FIRST(const struct command_row, row, rows, MARKUP_MOST_ROWS)
        write_kernel(page, row, all_ns);
    markup_close_table(page->out, rows->len);
}

void page_kernels(const struct html_page *page)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_extend(rows, page->profile->command_buffers, NULL, NULL);
    g_ptr_array_extend(rows, page->profile->kernels, NULL, NULL);
    if (!rows->len)
        return;
    struct tally all = profile_all_kernels(page->profile);
    open_kernels(page->out, "Kernel");
    EACH_FIRST(const struct command_row, row, rows, MARKUP_MOST_ROWS)
        write_kernel(page, row, tally_estimate_ns(&all));
    markup_close_table(page->out, rows->len);
    markup_paragraph(page->out, "faint",
                     summary_kernels_footnote(page->profile->kernels, MARKUP_MOST_ROWS));
    write_variants(page, tally_estimate_ns(&all));
    write_kernel_histograms(page, rows);
}

void page_transfers(const struct html_page *page)
{
    GString *out = page->out;
    const GPtrArray *rows = page->profile->transfers;
    if (!rows->len)
        return;
    g_autoptr(GString) figures = g_string_new(NULL);
    MARKUP_TABLE(out, "Direction", "Device", ">Count", ">Bytes", ">Time", ">Median", ">Bandwidth",
                 ">Host blocked");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++) {
        const struct transfer_row *row = rows->pdata[i];
        const char *direction = work_direction_word(row->direction);
        MARKUP(out, "\n<tr><td");
        links_slices(out, NULL, row->device->id, words_intern("direction=%s", direction));
        MARKUP(out, ">$", direction);
        write_device(out, row->device);
        MARKUP_CELLS(out, units_count(row->tally.count),
                     row->bytes ? units_bytes(row->bytes) : UNITS_BLANK);
        write_total(out, &row->tally);
        MARKUP_CELLS(out, summary_duration(&row->tally, 50), summary_bandwidth(row),
                     row->blocking ? units_time(row->blocked_ns) : UNITS_BLANK);
        if (i < MOST_HISTOGRAMS && row->tally.outcomes[WORK_TIMED] >= FEWEST_FOR_HISTOGRAM)
            page_histogram(figures, direction,
                           page->profile->devices->len > 1 ? row->device->label : "",
                           SHADE_TRANSFER, &row->tally);
    }
    markup_close_table(out, rows->len);
    markup_paragraph(out, "faint", summary_transfers_footnote(rows, MARKUP_MOST_ROWS));
    g_string_append_printf(out, "<div class='figures'>%s</div>", figures->str);
}

void page_calls(const struct html_page *page)
{
    GString *out = page->out;
    const GPtrArray *rows = page->profile->calls;
    if (!rows->len)
        return;
    MARKUP_TABLE(out, "Function", ">Calls", ">Errors", ">Total", ">Mean", ">Longest");
    EACH_FIRST(const struct call_row, row, rows, MARKUP_MOST_ROWS) {
        MARKUP(out, "\n<tr><td");
        links_slices(out, row->name, NULL, NULL);
        MARKUP(out, ">$", row->name);
        MARKUP_CELLS(out, units_count(row->count),
                     row->errors ? units_count(row->errors) : UNITS_BLANK,
                     summary_call_time(row, row->total_ns),
                     summary_call_time(row, row->total_ns / MAX(row->count, 1)),
                     row->unmeasured < row->count ? units_time(row->longest_ns) : UNITS_BLANK);
    }
    markup_close_table(out, rows->len);
}

static void write_process(const struct html_page *page, const struct process_row *row,
                          bool has_ranks)
{
    GString *out = page->out;
    const struct ocltrace_process *process = row->process;
    struct unit_text pid = {"", process->pid};
    g_snprintf(pid.text, sizeof pid.text, "%" G_GUINT64_FORMAT, process->pid);
    MARKUP(out, "\n<tr><td");
    links_span(page, process, row->recorded);
    MARKUP(out, ">$<td>$", process->program,
           process->exited                  ? "exited"
           : departure_is_exec(process)     ? "replaced by exec"
           : departure_status(process) >= 0 ? story_departure(process)
                                            : "did not exit normally");
    MARKUP_CELLS(out, pid, units_count(row->threads), units_count(row->calls),
                 units_count(row->launches), units_time(row->split.wall_ns),
                 units_time(row->split.phase_ns[PHASE_KERNELS]), units_bytes(row->peak_memory));
    if (has_ranks) {
        MARKUP_CELLS(out, process->rank < 0 ? UNITS_BLANK : units_count((uint64_t)process->rank));
        MARKUP(out, "<td>$", process->host);
    }
}

static void write_command_lines(const struct html_page *page)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    EACH_PTR(const struct usage, usage, page->audit->programs) {
        const char *command = words_command_line(usage->process);
        if (g_hash_table_add(shown, (void *)command) &&
            g_hash_table_size(shown) <= MOST_COMMAND_LINES)
            MARKUP(page->out, "<pre class='command'>$</pre>", command);
    }
    markup_rest(page->out, g_hash_table_size(shown), MOST_COMMAND_LINES, "command lines");
}

void page_processes(const struct html_page *page)
{
    const GPtrArray *rows = page->profile->processes;
    bool has_ranks = page->audit->has_ranks || page->audit->machines->len > 1;
    if (!rows->len)
        return;
    MARKUP_TABLE(page->out, "Program", "End", ">Pid", ">Threads", ">Calls", ">Launches",
                 ">Wall time", ">Kernels running", ">Peak memory", has_ranks ? ">Rank" : NULL,
                 "Host");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++)
        write_process(page, rows->pdata[i], has_ranks);
    markup_close_table(page->out, rows->len);
    write_command_lines(page);
}
