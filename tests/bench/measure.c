#include "measure.h"

#include "bench.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const mode_names[MODE_COUNT] = {
    "bare",    "self-timed", "preload",       "layer",     "run",
    "sampled", "timing off", "peer counters", "peer full",
};

static char *scratch, *output_path, *here, *library;
static double tree_bytes;

void measure_begin(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    here = g_path_get_dirname(self);
    library = g_canonicalize_filename("../../libocltrace.so", here);
    scratch = g_dir_make_tmp("ocltrace-bench-XXXXXX", NULL);
    if (!scratch)
        g_error("cannot make a scratch directory");
    output_path = g_strconcat(scratch, ".out", NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind;
    return place->level ? remove(path) : 0;
}

void measure_clean(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void measure_end(void)
{
    measure_clean();
    remove(scratch);
    remove(output_path);
}

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)path, (void)place;
    tree_bytes += kind == FTW_F ? (double)status->st_size : 0;
    return 0;
}

static char **environment_for(enum mode mode)
{
    char **environment = g_get_environ();
    const char *const settings[][2] = {
        {"SELF_TIMED", mode == MODE_SELF_TIMED ? "1" : NULL},
        {"LD_PRELOAD",
         mode >= MODE_PRELOAD && mode <= MODE_TIMING_OFF && mode != MODE_LAYER ? library : NULL},
        {"OPENCL_LAYERS", mode == MODE_LAYER || mode == MODE_BOTH ? library : NULL},
        {"OCLTRACE_TIMING", mode == MODE_SAMPLED      ? "sampled"
                            : mode == MODE_TIMING_OFF ? "off"
                                                      : NULL},
        {"OCLTRACE_OUTPUT", "trace.oclt"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        if (settings[i][1])
            environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    return environment;
}

static char **arguments_for(enum mode mode, const char *command)
{
    static const char *const programs[][2] = {
        {"$WORKLOAD", "bench_workload"},
        {"$YARDSTICK", "bench_yardstick"},
        {"$SOAK", "../bin/soak"},
        {"$HARDSHIPS", "../bin/hardships"},
        {"$FAKE_DRIVER", "../libfake_icd.so"},
        {"$OCLTRACE", "../../ocltrace"},
    };
    g_autoptr(GString) line = g_string_new(NULL);
    if (mode >= MODE_PEER_COUNTERS) {
        g_autofree char *peer = g_shell_quote(bench_options.peer);
        g_string_printf(line, "%s --dump-dir $SCRATCH/peer -f %s ", peer,
                        mode == MODE_PEER_FULL ? "-c -ccl -cdt" : "-h -d");
    }
    g_string_append(line, command);
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        g_autofree char *path = g_canonicalize_filename(programs[i][1], here);
        g_autofree char *quoted = g_shell_quote(path);
        g_string_replace(line, programs[i][0], quoted, 0);
    }
    g_autofree char *directory = g_shell_quote(scratch);
    g_string_replace(line, "$SCRATCH", directory, 0);
    char **arguments = NULL;
    g_shell_parse_argv(line->str, NULL, &arguments, NULL);
    return arguments;
}

/* Moves the words such as NAME=VALUE that come first to the environment, and returns the rest. */
static char **take_variables(char **words, char ***environment)
{
    for (; *words && **words != '/' && strchr(*words, '='); words++) {
        g_auto(GStrv) parts = g_strsplit(*words, "=", 2);
        *environment = g_environ_setenv(*environment, parts[0], parts[1], TRUE);
    }
    return words;
}

struct measurement measure(enum mode mode, const char *command, char **output)
{
    g_auto(GStrv) words = arguments_for(mode, command);
    g_auto(GStrv) environment = environment_for(mode);
    char **arguments = take_variables(words, &environment);
    int fd =
        open(output ? output_path : "/dev/null", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    GPid child;
    int status = -1;
    struct rusage usage = {0};
    gint64 start = g_get_monotonic_time();
    if (g_spawn_async_with_fds(scratch, arguments, environment,
                               G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                                   G_SPAWN_STDERR_TO_DEV_NULL,
                               NULL, NULL, &child, -1, fd, -1, NULL))
        wait4(child, &status, 0, &usage);
    struct measurement result = {
        .succeeded = WIFEXITED(status) && WEXITSTATUS(status) < 2,
        .wall_ns = 1e3 * (double)(g_get_monotonic_time() - start),
        .peak_bytes = 1024 * (double)usage.ru_maxrss,
    };
    close(fd);
    if (output && g_file_get_contents(output_path, output, NULL, NULL))
        result.printed = g_ascii_strtod(*output, NULL);
    tree_bytes = 0;
    nftw(scratch, add_size, 8, FTW_PHYS);
    result.written_bytes = tree_bytes;
    return result;
}

void series_add(struct series *series, double value)
{
    int at = series->count++;
    for (; at > 0 && series->values[at - 1] > value; at--)
        series->values[at] = series->values[at - 1];
    series->values[at] = value;
}

double series_median(struct series *series)
{
    return (series->values[series->count / 2] + series->values[(series->count - 1) / 2]) / 2;
}

double series_spread(struct series *series)
{
    int quarter = series->count / 4;
    return (series->values[series->count - 1 - quarter] - series->values[quarter]) /
           series_median(series);
}
