/* How true device times are: sampled ones beside the default's, and those beside known lengths. */
#include "bench.h"
#include "measure.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum { LAUNCHES = 100000 };

static const char *const kernels[] = {"varied", "sized", "rare"};

struct totals {
    struct series total_ns, error_ns, timed;
};

static void add_kernel(struct totals *totals, const json_t *kernel)
{
    const json_t *estimate = json_object_get(kernel, "estimated_total_ns");
    series_add(&totals->total_ns,
               json_number_value(estimate ? estimate : json_object_get(kernel, "total_ns")));
    series_add(&totals->error_ns, json_number_value(json_object_get(kernel, "estimate_error_ns")));
    series_add(&totals->timed, json_number_value(json_object_get(kernel, "timed")));
}

static json_t *summarise(enum mode mode, const char *pattern, long iterations)
{
    g_autofree char *text = NULL;
    g_autofree char *command = g_strdup_printf("$WORKLOAD %s %ld", pattern,
                                               (long)((double)iterations * bench_options.scale));
    measure(mode, command, NULL);
    measure(MODE_BARE, "$OCLTRACE summary --json trace.oclt", &text);
    measure_clean();
    return json_loads(text, 0, NULL);
}

void sampling_known_times(void)
{
    if (!bench_options.only || !bench_wants("gpu", "known-time"))
        return;
    json_t *summary = summarise(MODE_PRELOAD, "known-time", 1000), *kernel;
    size_t index;
    printf("\n%-16s %11s   each spins for the microseconds in its name\n", "known-time",
           "median, us");
    json_array_foreach(json_object_get(summary, "kernels"), index, kernel)
        printf("  %-14s %11.2f\n", json_string_value(json_object_get(kernel, "name")),
               json_number_value(json_object_get(kernel, "median_ns")) / 1e3);
    json_decref(summary);
}

static void run_once(enum mode mode, struct totals totals[])
{
    json_t *summary = summarise(mode, "mixed", LAUNCHES), *kernel;
    size_t index;
    json_array_foreach(json_object_get(summary, "kernels"), index, kernel)
    {
        for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++)
            if (g_strcmp0(json_string_value(json_object_get(kernel, "name")), kernels[i]) == 0)
                add_kernel(&totals[i], kernel);
    }
    json_decref(summary);
}

void sampling_accuracy(void)
{
    static struct totals full[G_N_ELEMENTS(kernels)], sampled[G_N_ELEMENTS(kernels)];
    if (!bench_wants("sampling", "mixed"))
        return;
    for (int round = 0; round < bench_options.rounds; round++) {
        run_once(MODE_PRELOAD, full);
        run_once(MODE_SAMPLED, sampled);
    }
    printf("\n%-16s %11s %7s %11s %7s %10s %12s %14s\n", "mixed", "full, ms", "spread",
           "sampled, ms", "spread", "difference", "stated error", "timed");
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        double truth = series_median(&full[i].total_ns);
        double estimate = series_median(&sampled[i].total_ns);
        printf("  %-14s %11.2f %6.1f%% %11.2f %6.1f%% %+9.2f%% %11.2f%% %6.0f of %.0f\n",
               kernels[i], truth / 1e6, 100 * series_spread(&full[i].total_ns), estimate / 1e6,
               100 * series_spread(&sampled[i].total_ns), 100 * (estimate / truth - 1),
               100 * series_median(&sampled[i].error_ns) / estimate,
               series_median(&sampled[i].timed), series_median(&full[i].timed));
    }
}
