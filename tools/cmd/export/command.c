#include "cli/reading.h"
#include "cmd/export/formats.h"
#include "model/warnings.h"
#include "output/message.h"

enum { KEY_FROM = COMMAND_FIRST_LONG_KEY, KEY_TO };

static const struct argp_option options[] = {
    {"format", 'f', "FORMAT", 0,
     "chrome, perfetto, csv, sqlite or openmetrics (default: by FILE's ending: .json, .pftrace, "
     ".csv, .sqlite or .prom)",
     0},
    {"output", 'o', "FILE", 0, "Where it goes; - is stdout", 0},
    {"from", KEY_FROM, "TIME", 0, "Only from this long after the run started, such as 1.5s", 0},
    {"to", KEY_TO, "TIME", 0, "Only until this long after the run started", 0},
    {0},
};

static const struct export_format *const formats[] = {&chrome_format, &perfetto_format, &csv_format,
                                                      &sqlite_format, &openmetrics_format};
enum { FORMAT_COUNT = G_N_ELEMENTS(formats) };

static const struct export_format *format;
static const char *output;
static struct span window = {0, INT64_MAX};

static const struct export_format *format_named(const char *name)
{
    const char *names[FORMAT_COUNT];
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        names[i] = formats[i]->name;
    return formats[command_keyword("--format", name, names, FORMAT_COUNT)];
}

static const struct export_format *format_of_file(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        for (const char *const *suffix = formats[i]->suffixes; *suffix; suffix++)
            if (g_str_has_suffix(lower, *suffix))
                return formats[i];
    command_refuse("choose --format chrome, perfetto, csv, sqlite or openmetrics");
}

static void take_option(int key, const char *value)
{
    if (key == 'f')
        format = format_named(value);
    else if (key == 'o')
        output = value;
    else if (key == KEY_FROM)
        window.start_ns = command_instant("--from", value);
    else
        window.end_ns = command_instant("--to", value);
}

/* Both return the warnings, which reading can add to. */
static GArray *export_timeline(struct ocltrace *trace, struct atomic_file *file)
{
    g_autoptr(pool_owner) pool = pool_new();
    struct timeline_sink sink = format->open(pool, file);
    struct timeline *timeline = timeline_new(trace, &sink, window);
    struct consumer consumer = timeline_consumer(timeline);
    reading_walk(trace, &consumer, 1);
    timeline_free(timeline);
    GArray *warnings = timeline_warnings(trace);
    if (format->close)
        format->close(sink.context, warnings);
    return warnings;
}

static GArray *export_totals(struct ocltrace *trace, struct atomic_file *file)
{
    struct profile *profile = reading_profile(trace, false);
    GArray *warnings = warnings_of(trace);
    format->write_totals(file->buffer, profile, warnings);
    profile_free(profile);
    return warnings;
}

static int run(const struct invocation *invocation)
{
    if (!output && format && format->write_totals)
        output = "-";
    if (!output || !*output)
        command_refuse("say where the export goes, with -o FILE");
    if (window.start_ns > window.end_ns)
        command_refuse("--from is later than --to");
    if (!format)
        format = format_of_file(output);
    if (format->write_totals && (window.start_ns || window.end_ns != INT64_MAX))
        command_refuse("%s has the whole run's totals, so it takes no --from or --to",
                       format->name);
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;

    struct atomic_file *file = atomic_file_open(output);
    g_autoptr(GArray) warnings =
        (format->write_totals ? export_totals : export_timeline)(trace, file);
    atomic_file_publish(file);
    EACH_VAL(const struct warning, warning, warnings)
        message_warning("%s", warning->message);
    ocltrace_close(trace);
    return STATUS_OK;
}

COMMAND(.name = "export",
        .purpose = "The trace for other tools: Perfetto, Chrome, CSV, SQLite or Prometheus",
        .order = 80, .usage = "-o FILE " INPUTS_USAGE,
        .details = INPUTS_DETAILS " Processes line up by the wall clock.", .options = options,
        .take_option = take_option, .run = run)
