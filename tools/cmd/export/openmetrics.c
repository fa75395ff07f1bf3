/* A profile as text that is both OpenMetrics and Prometheus's older format. */
#include "cmd/export/formats.h"
#include "common/settings/selector.h"
#include "model/warnings.h"
#include "output/safe.h"
#include "trace/process.h"

#include <inttypes.h>

enum { NS_PER_S = 1000000000 };

/* The two formats declare a counter under different names, with _total and without, and each
 * refuses the other's. Both accept a family that has no type. */
#define COUNTER NULL

struct metrics {
    GString *out;
    const char *family;
    GString *labels; /* of the next samples */
};

static void family(struct metrics *metrics, const char *name, const char *type, const char *help)
{
    metrics->family = name;
    g_string_truncate(metrics->labels, 0);
    g_string_append_printf(metrics->out, "# HELP ocltrace_%s %s\n", name, help);
    if (type)
        g_string_append_printf(metrics->out, "# TYPE ocltrace_%s %s\n", name, type);
}

/* A name's own backslashes are doubled first, so that no two names become one series. */
static void add_label(struct metrics *metrics, const char *key, const char *value)
{
    g_autoptr(GString) raw = g_string_new(value), text = g_string_new(NULL);
    g_string_replace(raw, "\\", "\\\\", 0);
    safe_append(text, raw->str, -1, SAFE_LINE);
    g_string_replace(text, "\\", "\\\\", 0);
    g_string_replace(text, "\"", "\\\"", 0);
    g_string_append_printf(metrics->labels, "%s%s=\"%s\"", metrics->labels->len ? "," : "", key,
                           text->str);
}

/* Starts a series. Either argument may be NULL. */
static void series(struct metrics *metrics, const struct device_row *device, const char *key,
                   const char *value)
{
    g_string_truncate(metrics->labels, 0);
    if (key)
        add_label(metrics, key, value);
    if (device) {
        /* Devices that have no id differ only in their names. */
        add_label(metrics, "device", device->identity ? device->id : device->name);
        add_label(metrics, "host", device->host);
    }
}

static void open_sample(struct metrics *metrics, const char *suffix)
{
    g_string_append_printf(metrics->out, "ocltrace_%s%s", metrics->family, suffix);
    g_string_append_printf(metrics->out, metrics->labels->len ? "{%s} " : "%s ",
                           metrics->labels->str);
}

static void put_count(struct metrics *metrics, const char *suffix, uint64_t count)
{
    open_sample(metrics, suffix);
    g_string_append_printf(metrics->out, "%" PRIu64 "\n", count);
}

static void put_time(struct metrics *metrics, const char *suffix, uint64_t ns)
{
    open_sample(metrics, suffix);
    g_string_append_printf(metrics->out, "%" PRIu64 ".%09" PRIu64 "\n", ns / NS_PER_S,
                           ns % NS_PER_S);
}

static void put_durations(struct metrics *metrics, const struct tally *tally)
{
    static const struct {
        const char *label;
        double percent;
    } quantiles[] = {{"0.5", 50}, {"0.99", 99}, {"1.0", 100}};
    size_t shared = metrics->labels->len;
    for (size_t i = 0; tally->outcomes[WORK_TIMED] && i < G_N_ELEMENTS(quantiles); i++) {
        add_label(metrics, "quantile", quantiles[i].label);
        put_time(metrics, "", histogram_percentile(&tally->durations, quantiles[i].percent));
        g_string_truncate(metrics->labels, shared);
    }
    put_time(metrics, "_sum", tally->total_ns);
    put_count(metrics, "_count", tally->outcomes[WORK_TIMED]);
}

/* Runs `put` for each row, in the series that the last arguments name. */
#define PUT_EACH(type, list, put, ...)       \
    EACH_PTR(const struct type, row, list) { \
        series(metrics, __VA_ARGS__);        \
        put;                                 \
    }

/* A reader takes a counter that falls for a restart. Times on the host's clock can fall by a hair
 * as its rate is refined, and so can estimates, so those are gauges. */
static void write_calls(struct metrics *metrics, const GPtrArray *rows)
{
    family(metrics, "calls_total", COUNTER, "Calls of an OpenCL function.");
    PUT_EACH(call_row, rows, put_count(metrics, "", row->count), NULL, "function", row->name);
    family(metrics, "call_errors_total", COUNTER, "Calls that failed.");
    PUT_EACH(call_row, rows, put_count(metrics, "", row->errors), NULL, "function", row->name);
    family(metrics, "call_seconds", "gauge", "Time in an OpenCL function so far.");
    PUT_EACH(call_row, rows, put_time(metrics, "", row->total_ns), NULL, "function", row->name);
}

static void write_devices(struct metrics *metrics, const GPtrArray *rows)
{
    family(metrics, "device_info", "gauge", "A device that was given work.");
    EACH_PTR(const struct device_row, row, rows) {
        series(metrics, row, "name", row->name);
        add_label(metrics, "platform", row->platform);
        add_label(metrics, "type", selector_type_word(row->device ? row->device->type : 0));
        put_count(metrics, "", 1);
    }
    family(metrics, "device_busy_seconds", "gauge", "Time with a kernel or a transfer running.");
    PUT_EACH(device_row, rows, put_time(metrics, "", row->busy_ns), row, NULL, NULL);
}

static void write_kernels(struct metrics *metrics, const struct profile *profile)
{
    family(metrics, "kernel_launches_total", COUNTER, "Launches, in command buffers too.");
    PUT_EACH(command_row, profile->kernels, put_count(metrics, "", profile_launches(row)),
             row->device, "kernel", row->name);
    family(metrics, "kernel_duration_seconds", "summary", "Device time of the timed launches.");
    PUT_EACH(command_row, profile->kernels, put_durations(metrics, &row->tally), row->device,
             "kernel", row->name);
    family(metrics, "kernel_duration_error_seconds", "gauge", "How far that sum may be off.");
    PUT_EACH(command_row, profile->kernels, put_time(metrics, "", row->tally.ways.doubt_ns),
             row->device, "kernel", row->name);
    family(metrics, "command_buffer_duration_seconds", "summary",
           "Device time of the timed command buffers.");
    PUT_EACH(command_row, profile->command_buffers, put_durations(metrics, &row->tally),
             row->device, NULL, NULL);
}

static void write_transfers(struct metrics *metrics, const GPtrArray *rows)
{
    family(metrics, "transfers_total", COUNTER, "Transfers that were enqueued.");
    PUT_EACH(transfer_row, rows, put_count(metrics, "", row->tally.count), row->device, "direction",
             work_direction_word(row->direction));
    family(metrics, "transfer_bytes_total", COUNTER, "Bytes in those transfers.");
    PUT_EACH(transfer_row, rows, put_count(metrics, "", row->bytes), row->device, "direction",
             work_direction_word(row->direction));
    family(metrics, "transfer_duration_seconds", "summary", "Device time of the timed transfers.");
    PUT_EACH(transfer_row, rows, put_durations(metrics, &row->tally), row->device, "direction",
             work_direction_word(row->direction));
    family(metrics, "transfer_duration_error_seconds", "gauge", "How far that sum may be off.");
    PUT_EACH(transfer_row, rows, put_time(metrics, "", row->tally.ways.doubt_ns), row->device,
             "direction", work_direction_word(row->direction));
}

static void write_single(struct metrics *metrics, const char *name, const char *type,
                         const char *help, uint64_t count)
{
    family(metrics, name, type, help);
    put_count(metrics, "", count);
}

static void write_run(struct metrics *metrics, const struct profile *profile)
{
    uint64_t running = 0;
    EACH_PTR(const struct process_row, row, profile->processes)
        running += process_is_alive(row->process);
    write_single(metrics, "processes_total", COUNTER, "Processes that used OpenCL.",
                 profile->processes->len);
    write_single(metrics, "running_processes", "gauge", "Those that are running.", running);
    write_single(metrics, "builds_total", COUNTER, "Builds that were started.",
                 profile->build_count);
    write_single(metrics, "failed_builds_total", COUNTER, "Builds that failed.",
                 profile->failed_builds);
    write_single(metrics, "failed_commands_total", COUNTER, "Commands that failed on a device.",
                 profile->outcomes[WORK_FAILED]);
    write_single(metrics, "unfinished_commands", "gauge", "Commands not yet seen to finish.",
                 profile->outcomes[WORK_UNFINISHED]);
    write_single(metrics, "peak_memory_bytes", "gauge", "The most device memory a process held.",
                 profile->peak_memory);
}

static void write_holdings(struct metrics *metrics, const struct holdings *held)
{
    write_single(metrics, "memory_bytes", "gauge", "Device memory that is held.",
                 held->memory_bytes);
    family(metrics, "objects", "gauge", "Objects that were made and not released.");
    for (enum object_type type = OBJECT_DEVICE; type < OBJECT_TYPE_COUNT; type++) {
        series(metrics, NULL, "type", object_type_words[type]);
        put_count(metrics, "", held->counts[type]);
    }
}

static void write_warnings(struct metrics *metrics, const GArray *warnings)
{
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    family(metrics, "warning", "gauge",
           "A way in which the trace is not the whole, untouched run.");
    EACH_VAL(const struct warning, warning, warnings) {
        series(metrics, NULL, "id", warning->id);
        if (g_hash_table_add(written, (void *)warning->id))
            put_count(metrics, "", 1);
    }
}

static void write_metrics(GString *out, const struct profile *profile, const GArray *warnings)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    struct metrics metrics = {out, .labels = labels};
    write_run(&metrics, profile);
    write_holdings(&metrics, &profile->held);
    write_devices(&metrics, profile->devices);
    write_kernels(&metrics, profile);
    write_transfers(&metrics, profile->transfers);
    write_calls(&metrics, profile->calls);
    write_warnings(&metrics, warnings);
    g_string_append(out, "# EOF\n");
}

const struct export_format openmetrics_format = {
    "openmetrics", {".prom"}, .write_totals = write_metrics};
