/* The profile's rows, as sortable tables. */
#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"
#include "output/words.h"

enum { MOST_HISTOGRAMS = 24, FEWEST_FOR_HISTOGRAM = 5, MOST_COMMAND_LINES = 10 };

static const struct unit_text blank = {""};

static void write_total(GString *out, const struct tally *tally)
{
    markup_number(out, tally_estimate_ns(tally), summary_total(tally));
    if (tally->estimated_count)
        MARKUP(out, " <span class='faint'>± $</span>",
               units_share(tally_error_ns(tally), tally_estimate_ns(tally)).text);
}

static void write_percentile(GString *out, const struct histogram *histogram, double percent)
{
    markup_time(out, histogram_percentile(histogram, percent), histogram->weight);
}

static void write_device(GString *out, const struct device_row *device)
{
    MARKUP(out, "<td title='$'>$", device->name, device->label);
}

static void write_kernel(const struct html_page *page, const struct command_row *row,
                         uint64_t all_ns)
{
    GString *out = page->out;
    const struct tally *tally = &row->tally;
    uint64_t ns = tally_estimate_ns(tally);
    g_string_append_printf(out, "\n<tr><td class='key shade-%d'>",
                           lod_timeline_kernel_shade(page->profile, row->name));
    MARKUP(out, "$", row->name);
    write_device(out, row->device);
    markup_count(out, profile_launches(row));
    markup_count(out, tally->outcomes[WORK_TIMED]);
    write_total(out, tally);
    markup_number(out, ns, tally_accounted(tally) ? units_share(ns, all_ns) : blank);
    write_percentile(out, &tally->durations, 50);
    write_percentile(out, &tally->durations, 99);
    write_percentile(out, &tally->durations, 100);
    write_percentile(out, &tally->queued, 50);
}

static void write_kernel_histograms(const struct html_page *page, const GPtrArray *rows)
{
    MARKUP(page->out, "<div class='figures'>");
    for (guint i = 0; i < MIN(rows->len, MOST_HISTOGRAMS); i++) {
        const struct command_row *row = rows->pdata[i];
        if (row->tally.outcomes[WORK_TIMED] >= FEWEST_FOR_HISTOGRAM)
            page_histogram(
                page->out, row->name, page->profile->devices->len > 1 ? row->device->label : "",
                lod_timeline_kernel_shade(page->profile, row->name), &row->tally.durations);
    }
    MARKUP(page->out, "</div>");
}

void page_kernels(const struct html_page *page)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_ptr_array_extend(rows, page->profile->command_buffers, NULL, NULL);
    g_ptr_array_extend(rows, page->profile->kernels, NULL, NULL);
    if (!rows->len)
        return;
    struct tally all = profile_all_kernels(page->profile);
    markup_section(page->out, page->navigation, "kernels", "Kernels");
    MARKUP_TABLE(page->out, "Kernel", "Device", ">Launches", ">Timed", ">Total", ">Share",
                 ">Median", ">99th", ">Longest", ">Queued");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++)
        write_kernel(page, rows->pdata[i], tally_estimate_ns(&all));
    markup_close_table(page->out, rows->len);
    write_kernel_histograms(page, rows);
    MARKUP(page->out, "</section>\n");
}

void page_transfers(const struct html_page *page)
{
    GString *out = page->out;
    const GPtrArray *rows = page->profile->transfers;
    if (!rows->len)
        return;
    g_autoptr(GString) figures = g_string_new(NULL);
    markup_section(out, page->navigation, "transfers", "Transfers");
    MARKUP_TABLE(out, "Direction", "Device", ">Count", ">Bytes", ">Time", ">Median", ">Bandwidth",
                 ">Host blocked");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++) {
        const struct transfer_row *row = rows->pdata[i];
        const char *direction = work_direction_word(row->direction);
        uint64_t us = MAX(tally_estimate_ns(&row->tally) / 1000, 1);
        MARKUP(out, "\n<tr><td>$", direction);
        write_device(out, row->device);
        markup_count(out, row->tally.count);
        markup_number(out, row->bytes, row->bytes ? units_bytes(row->bytes) : blank);
        write_total(out, &row->tally);
        write_percentile(out, &row->tally.durations, 50);
        markup_number(out, row->accounted_bytes / us, summary_bandwidth(row));
        markup_time(out, row->blocked_ns, row->blocking);
        if (i < MOST_HISTOGRAMS && row->tally.outcomes[WORK_TIMED] >= FEWEST_FOR_HISTOGRAM)
            page_histogram(figures, direction,
                           page->profile->devices->len > 1 ? row->device->label : "",
                           SHADE_TRANSFER, &row->tally.durations);
    }
    markup_close_table(out, rows->len);
    g_string_append_printf(out, "<div class='figures'>%s</div></section>\n", figures->str);
}

void page_calls(const struct html_page *page)
{
    GString *out = page->out;
    const GPtrArray *rows = page->profile->calls;
    if (!rows->len)
        return;
    markup_section(out, page->navigation, "calls", "Calls");
    MARKUP_TABLE(out, "Function", ">Calls", ">Errors", ">Total", ">Mean", ">Longest");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++) {
        const struct call_row *row = rows->pdata[i];
        MARKUP(out, "\n<tr><td>$", row->name);
        markup_count(out, row->count);
        markup_number(out, row->errors, row->errors ? units_count(row->errors) : blank);
        markup_time(out, row->total_ns, true);
        markup_time(out, row->total_ns / MAX(row->count, 1), true);
        markup_time(out, row->longest_ns, true);
    }
    markup_close_table(out, rows->len);
    MARKUP(out, "</section>\n");
}

static void write_process(GString *out, const struct process_row *row, bool has_ranks)
{
    const struct ocltrace_process *process = row->process;
    struct unit_text pid;
    g_snprintf(pid.text, sizeof pid.text, "%" G_GUINT64_FORMAT, process->pid);
    MARKUP(out, "\n<tr><td>$<td>$", process->program,
           process->exited      ? "exited"
           : process->successor ? "replaced by exec"
                                : "did not exit normally");
    markup_number(out, process->pid, pid);
    markup_count(out, row->threads);
    markup_count(out, row->calls);
    markup_count(out, row->launches);
    markup_time(out, row->split.wall_ns, true);
    markup_time(out, row->split.phase_ns[PHASE_KERNELS], true);
    markup_number(out, row->peak_memory, units_bytes(row->peak_memory));
    if (has_ranks) {
        uint64_t rank = (uint64_t)process->rank;
        markup_number(out, rank, process->rank < 0 ? blank : units_count(rank));
        MARKUP(out, "<td>$", process->host);
    }
}

static void write_command_lines(const struct html_page *page)
{
    const GPtrArray *programs = page->audit->programs;
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < programs->len; i++) {
        const char *command = words_command_line(((struct usage *)programs->pdata[i])->process);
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
    markup_section(page->out, page->navigation, "processes", "Processes");
    MARKUP_TABLE(page->out, "Program", "End", ">Pid", ">Threads", ">Calls", ">Launches",
                 ">Wall time", ">Kernels running", ">Peak memory", has_ranks ? ">Rank" : NULL,
                 "Host");
    for (guint i = 0; i < MIN(rows->len, MARKUP_MOST_ROWS); i++)
        write_process(page->out, rows->pdata[i], has_ranks);
    markup_close_table(page->out, rows->len);
    write_command_lines(page);
    MARKUP(page->out, "</section>\n");
}
