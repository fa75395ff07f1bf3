/* What the tool's commands take, on traces of each size. */
#include "bench.h"
#include "measure.h"

#include <stdio.h>

static const char *const core_commands[] = {"summary", "audit", "dump", NULL};

static const char *const all_commands[] = {
    "summary",
    "summary --json --by-size",
    "summary --from 1ms",
    "audit",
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
    NULL,
};

#define ON_FAKE_DRIVER "env OCL_ICD_VENDORS=$FAKE_DRIVER "

static struct measurement read_once(const char *tool, const char *command)
{
    g_autofree char *line = g_strdup_printf("%s %s trace.oclt", tool, command);
    struct measurement run = measure(MODE_BARE, line, NULL);
    measure(MODE_BARE, "rm -rf out", NULL);
    return run;
}

static void keep_quicker(struct measurement *best, struct measurement run)
{
    if (best->wall_ns == 0 || run.wall_ns < best->wall_ns)
        *best = run;
}

/* The quickest of the rounds, of which a slow command gets only one. */
static void time_command(const char *command, long iterations)
{
    g_autofree char *other = bench_options.against ? g_shell_quote(bench_options.against) : NULL;
    struct measurement own = {0}, others = {0};
    for (int round = 0; round < bench_options.rounds && own.wall_ns < 1e9; round++) {
        keep_quicker(&own, read_once("$OCLTRACE", command));
        if (other)
            keep_quicker(&others, read_once(other, command));
    }
    printf("  %-32s %9.3f %11.1f %9.1f", command, own.wall_ns / 1e9,
           own.wall_ns / (double)iterations, own.peak_bytes / 1e6);
    if (others.succeeded)
        printf(" %9.3f %9.1f %+7.0f%%", others.wall_ns / 1e9, others.peak_bytes / 1e6,
               100 * (own.wall_ns / others.wall_ns - 1));
    puts(own.succeeded ? "" : "  failed");
}

/* The count goes between the two parts of the program's command line. */
static void time_commands(const char *name, const char *program, long count, const char *rest,
                          const char *const *commands)
{
    long iterations = MAX((long)((double)count * bench_options.scale), 1);
    if (!bench_wants("reading", name))
        return;
    g_autofree char *workload = g_strdup_printf("%s %ld %s", program, iterations, rest);
    struct measurement recording = measure(MODE_PRELOAD, workload, NULL);
    printf("\n%s x %ld: %.1f ns each to record, %.1f bytes each\n  %-32s %9s %11s %9s%s\n", name,
           iterations, recording.wall_ns / (double)iterations,
           recording.written_bytes / (double)iterations, "command", "seconds", "ns each", "peak MB",
           bench_options.against ? "   against   peak MB   change" : "");
    for (; *commands; commands++)
        time_command(*commands, iterations);
    measure_clean();
}

void reading_times(void)
{
    time_commands("read-setarg", "$WORKLOAD setarg", 10000000, "", core_commands);
    time_commands("read-setarg", "$WORKLOAD setarg", 100000000, "", core_commands);
    time_commands("read-launch", "$WORKLOAD launch", 1000, "", all_commands);
    time_commands("read-launch", "$WORKLOAD launch", 1000000, "", all_commands);
    time_commands("read-longest", "$WORKLOAD launch", 10000000, "", all_commands);
    time_commands("read-kernels", ON_FAKE_DRIVER "$WORKLOAD programs", 30000, "", all_commands);
    time_commands("read-threads", "$WORKLOAD launch", 10000, "64", all_commands);
    time_commands("read-threads", ON_FAKE_DRIVER "$HARDSHIPS brief_threads", 50000, "",
                  all_commands);
    time_commands("read-processes", ON_FAKE_DRIVER "$HARDSHIPS processes", 1000, "", all_commands);
}
