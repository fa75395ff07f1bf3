#include "bench.h"
#include "measure.h"

#include <stdio.h>

struct bench_options bench_options = {.rounds = 5, .scale = 1};

bool bench_wants(const char *section, const char *name)
{
    const char *const *only = (const char *const *)bench_options.only;
    return !only || g_strv_contains(only, section) || g_strv_contains(only, name);
}

int main(int argc, char **argv)
{
    const GOptionEntry entries[] = {
        {"peer", 0, 0, G_OPTION_ARG_FILENAME, &bench_options.peer,
         "Also measure the Intercept Layer", "CLILOADER"},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &bench_options.against,
         "In the reading section, also time this build of the command", "OCLTRACE"},
        {"commands", 0, 0, G_OPTION_ARG_STRING, &bench_options.commands,
         "In the reading section, time only the commands that match", "REGEX"},
        {"rounds", 0, 0, G_OPTION_ARG_INT, &bench_options.rounds, "Runs of each kind (5)", "N"},
        {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &bench_options.scale,
         "Multiply the iterations by this (1)", "FACTOR"},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_STRING_ARRAY, &bench_options.only, NULL,
         "[SECTION|CASE...]"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(
        context,
        "Measures what ocltrace costs, on the first platform whose name contains $PLATFORM.\n"
        "Sections: calls, commands, start-up, programs, memory, sampling, reading;\n"
        "and only if they are named, gpu and soak.\n"
        "Traces go to a scratch directory under $TMPDIR, which needs 12 GB free.");
    if (!g_option_context_parse(context, &argc, &argv, &error) || bench_options.rounds < 1 ||
        bench_options.rounds > MAX_ROUNDS || bench_options.scale <= 0) {
        fprintf(stderr, "bench: %s\n",
                error ? error->message : "--rounds or --scale is out of range");
        return 2;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    measure_begin();
    overhead_calls();
    overhead_commands();
    overhead_stencils();
    sampling_known_times();
    overhead_start_up();
    overhead_programs();
    overhead_memory();
    sampling_accuracy();
    reading_times();
    soak_run();
    measure_end();
    return 0;
}
