/* What the tool's commands take, on traces of each size and shape. */
#include "bench.h"
#include "measure.h"

#include <stdio.h>

static const char *const core_commands[] = {"summary", "audit", "dump", NULL};

/* `measure` comes late, since a summary reads the arguments of launches once it has a peak. */
static const char *const all_commands[] = {
    "summary",
    "summary --json --by-size",
    "summary --from 1ms --to 1h",
    "audit",
    "audit --expect cpu --last 1h",
    "dump",
    "dump --json",
    "check",
    "diff trace.oclt",
    "export --format chrome -o out",
    "export --format perfetto -o out",
    "export --format csv -o out",
    "export --format sqlite -o out",
    "export --format openmetrics",
    "top",
    "report -o out",
    "extract -o out",
    "pack -o out",
    "pack --redact -o out",
    "measure",
    "summary # after measure",
    NULL,
};

/* These run on the fake driver, so that the time is the tool's and not the device's. */
static const char *const data_commands[] = {
    "summary", "check", "pack --redact -o out", "reproduce -o out", "replay", "verify", NULL,
};

#define ON_FAKE_DRIVER "PLATFORM= OCL_ICD_VENDORS=$FAKE_DRIVER"
#define WITH_DATA "OCLTRACE_DATA=1 $WORKLOAD result"

struct sample_trace {
    const char *name;
    const char *program;
    long count; /* goes between the program and the rest */
    const char *rest;
    const char *const *commands;
    const char *variables; /* of the program and the commands */
};

static const struct sample_trace traces[] = {
    {"read-setarg", "$WORKLOAD setarg", 10000000, "", core_commands, ""},
    {"read-setarg", "$WORKLOAD setarg", 100000000, "", core_commands, ""},
    {"read-launch", "$WORKLOAD launch", 1000, "", all_commands, ""},
    {"read-launch", "$WORKLOAD launch", 1000000, "", all_commands, ""},
    {"read-longest", "$WORKLOAD launch", 10000000, "", all_commands, ""},
    {"read-capped", "OCLTRACE_MAX_SIZE=4M $WORKLOAD launch", 200000, "", all_commands, ""},
    {"read-data", WITH_DATA, 1000, "", data_commands, ON_FAKE_DRIVER},
    {"read-data", WITH_DATA, 1000000, "", data_commands, ON_FAKE_DRIVER},
    {"read-longest-data", WITH_DATA, 10000000, "", data_commands, ON_FAKE_DRIVER},
    {"read-kernels", "$WORKLOAD programs", 30000, "", all_commands, ON_FAKE_DRIVER},
    {"read-sizes", "$WORKLOAD sizes", 30000, "", all_commands, ON_FAKE_DRIVER},
    {"read-threads", "$WORKLOAD launch", 10000, "64", all_commands, ""},
    {"read-threads", "$HARDSHIPS brief_threads", 50000, "", all_commands, ON_FAKE_DRIVER},
    {"read-processes", "$HARDSHIPS processes", 1000, "", all_commands, ON_FAKE_DRIVER},
};

/* The cache is the scratch directory's, so that the user's own measurements play no part. */
static struct measurement read_once(const struct sample_trace *trace, const char *tool,
                                    const char *command)
{
    int length = (int)strcspn(command, "#");
    g_autofree char *line = g_strdup_printf("XDG_CACHE_HOME=$SCRATCH %s %s %.*s trace.oclt",
                                            trace->variables, tool, length, command);
    struct measurement run = measure(MODE_BARE, line, NULL);
    measure(MODE_BARE, "rm -rf out", NULL);
    return run;
}

static void keep_quicker(struct measurement *best, struct measurement run)
{
    if (best->wall_ns == 0 || run.wall_ns < best->wall_ns)
        *best = run;
}

/* The quickest of the rounds, of which a slow command gets only one. A comparison gets two, since
 * whichever build first writes a large file pays for the memory that caches it. */
static void time_command(const struct sample_trace *trace, const char *command, long iterations)
{
    g_autofree char *other = bench_options.against ? g_shell_quote(bench_options.against) : NULL;
    struct measurement own = {0}, others = {0};
    for (int round = 0; round < bench_options.rounds && (own.wall_ns < 1e9 || (other && round < 2));
         round++) {
        keep_quicker(&own, read_once(trace, "$OCLTRACE", command));
        if (other)
            keep_quicker(&others, read_once(trace, other, command));
    }
    printf("  %-32s %9.4f %11.1f %9.1f", command, own.wall_ns / 1e9,
           own.wall_ns / (double)iterations, own.peak_bytes / 1e6);
    if (others.succeeded)
        printf(" %9.4f %9.1f %+7.0f%%", others.wall_ns / 1e9, others.peak_bytes / 1e6,
               100 * (own.wall_ns / others.wall_ns - 1));
    puts(own.succeeded ? "" : "  failed");
}

static void time_commands(const struct sample_trace *trace)
{
    long iterations = MAX((long)((double)trace->count * bench_options.scale), 1);
    g_autofree char *workload =
        g_strdup_printf("%s %s %ld %s", trace->variables, trace->program, iterations, trace->rest);
    struct measurement recording = measure(MODE_PRELOAD, workload, NULL);
    if (!recording.succeeded) {
        printf("\n%s did not run: %s\n", trace->name, workload);
        measure_clean();
        return;
    }
    printf("\n%s x %ld: %.1f ns each to record, %.1f bytes each\n  %-32s %9s %11s %9s%s\n",
           trace->name, iterations, recording.wall_ns / (double)iterations,
           recording.written_bytes / (double)iterations, "command", "seconds", "ns each", "peak MB",
           bench_options.against ? "   against   peak MB   change" : "");
    for (const char *const *command = trace->commands; *command; command++)
        if (!bench_options.commands || g_regex_match_simple(bench_options.commands, *command, 0, 0))
            time_command(trace, *command, iterations);
    measure_clean();
}

void reading_times(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(traces); i++)
        if (bench_wants("reading", traces[i].name))
            time_commands(&traces[i]);
}
