/* A billion calls from several threads and processes, under the default size limit. */
#include "bench.h"
#include "measure.h"
#include "support/soak_counts.h"

#include <stdatomic.h>
#include <stdio.h>

enum { SAMPLE_US = 500000, PARTS = 5 };

static const double CALLS = 1e9;

/* In bytes, one sample after another. */
static GArray *program_memory, *writer_memory;
static atomic_bool is_over;

static bool has_trace_open(const char *pid)
{
    g_autofree char *directory = g_strdup_printf("/proc/%s/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(directory, 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *link = g_build_filename(directory, name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);
        if (target && g_pattern_match_simple("*/ocltrace-bench-*/trace.oclt", target))
            return true;
    }
    return false;
}

static bool is_program(const char *pid)
{
    g_autofree char *link = g_strdup_printf("/proc/%s/cwd", pid);
    g_autofree char *target = g_file_read_link(link, NULL);
    return target && g_pattern_match_simple("*/ocltrace-bench-*", target);
}

/* Private memory only: what a program shares with its writer has a fixed size. */
static void take_sample(void)
{
    double program = 0, writers = 0;
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    for (const char *pid; processes && (pid = g_dir_read_name(processes));) {
        g_autofree char *path = g_strdup_printf("/proc/%s/status", pid), *status = NULL;
        if (!g_ascii_isdigit(*pid) || !g_file_get_contents(path, &status, NULL, NULL) ||
            !strstr(status, "RssAnon:"))
            continue;
        double bytes = 1024 * g_ascii_strtod(strstr(status, "RssAnon:") + strlen("RssAnon:"), NULL);
        if (is_program(pid))
            program += bytes;
        else if (has_trace_open(pid))
            writers += bytes;
    }
    g_array_append_val(program_memory, program);
    g_array_append_val(writer_memory, writers);
}

static void *watch_memory(void *unused)
{
    for (; !is_over; g_usleep(SAMPLE_US))
        take_sample();
    return unused;
}

static void print_memory(const char *whose, GArray *samples)
{
    printf("  peak private MB of the %s in each fifth of the run:", whose);
    for (guint part = 0; part < PARTS; part++) {
        double peak = 0;
        for (guint i = samples->len * part / PARTS; i < samples->len * (part + 1) / PARTS; i++)
            peak = MAX(peak, g_array_index(samples, double, i));
        printf(" %.0f", peak / 1e6);
    }
    printf("\n");
    g_array_unref(samples);
}

static void read_trace(const char *printed)
{
    g_autofree char *text = NULL;
    struct measurement reading = measure(MODE_BARE, "$OCLTRACE summary --json trace.oclt", &text);
    json_t *summary = json_loads(text, 0, NULL), *processes = json_object_get(summary, "processes");
    json_int_t calls = 0, dropped = 0;
    for (size_t i = 0; i < json_array_size(processes); i++) {
        calls += json_integer_value(json_object_get(json_array_get(processes, i), "calls"));
        dropped +=
            json_integer_value(json_object_get(json_array_get(processes, i), "overwritten_calls"));
    }
    g_autofree char *differences = soak_counts_compare(printed, summary);
    printf("  summary: %.3f s and %.1f MB, for %lld calls of which %lld were dropped\n  counts: "
           "%s%s\n",
           reading.wall_ns / 1e9, reading.peak_bytes / 1e6, calls, dropped,
           differences ? "WRONG, by " : "all the same as the program's",
           differences ? differences : "");
    json_decref(summary);
    for (const char *const *name = (const char *const[]){"audit", "check", NULL}; *name; name++) {
        g_autofree char *line = g_strdup_printf("$OCLTRACE %s trace.oclt", *name);
        reading = measure(MODE_BARE, line, NULL);
        printf("  %s: %.3f s and %.1f MB%s\n", *name, reading.wall_ns / 1e9,
               reading.peak_bytes / 1e6, reading.succeeded ? "" : ", failed");
    }
}

void soak_run(void)
{
    if (!bench_options.only || !bench_wants("soak", "soak"))
        return;
    program_memory = g_array_new(FALSE, FALSE, sizeof(double));
    writer_memory = g_array_new(FALSE, FALSE, sizeof(double));
    GThread *watcher = g_thread_new("watcher", watch_memory, NULL);
    g_autofree char *command = g_strdup_printf("$SOAK 1 %.0f 2 3", CALLS * bench_options.scale);
    g_autofree char *printed = NULL;
    struct measurement run = measure(MODE_PRELOAD, command, &printed);
    is_over = true;
    g_thread_join(watcher);

    printf("\nsoak, 2 processes of 3 threads: %.1f s%s, and a trace of %.0f MiB\n",
           run.wall_ns / 1e9, run.succeeded ? "" : ", failed", run.written_bytes / (1 << 20));
    print_memory("programs", program_memory);
    print_memory("writers", writer_memory);
    read_trace(printed);
    measure_clean();
}
