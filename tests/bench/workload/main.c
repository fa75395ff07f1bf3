/* Prints the nanoseconds that one iteration of a pattern takes, on the first device of the first
 * platform whose name contains $PLATFORM. With SELF_TIMED set, it times its own commands. */
#include "worker.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_THREADS = 64 };

#define LOOPING(name)                                             \
    "kernel void " name "(global float *out, int n, float s) {\n" \
    "    for (int i = 0; i < n; i++) s = s * 0.5f + i;\n"         \
    "    out[get_global_id(0)] = s;\n"                            \
    "}\n"

static const char source[] =
    "kernel void tiny(global float *out, int i, float s) { out[get_global_id(0)] = i * s; }\n" //
    LOOPING("varied") LOOPING("sized") LOOPING("rare");

static const struct pattern *pattern;

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static const struct pattern *find_in(const struct pattern *list, const char *name)
{
    while (list->name && strcmp(list->name, name) != 0)
        list++;
    return list->name ? list : NULL;
}

static void *run(void *worker)
{
    pattern->run(worker);
    return NULL;
}

static double time_pattern(long iterations, long threads)
{
    static struct worker workers[MAX_THREADS];
    pthread_t ids[MAX_THREADS];
    rig_setup_with(source, "tiny");
    for (long i = 0; i < threads; i++) {
        workers[i].iterations = iterations;
        workers[i].self_timed = getenv("SELF_TIMED") != NULL;
        worker_init(&workers[i]);
        if (pattern->prepare)
            pattern->prepare(&workers[i]);
    }
    double start = now_ns();
    for (long i = 0; i < threads; i++)
        MUST(pthread_create(&ids[i], NULL, run, &workers[i]));
    for (long i = 0; i < threads; i++)
        MUST(pthread_join(ids[i], NULL));
    return (now_ns() - start) / (double)iterations;
}

int main(int argc, char **argv)
{
    /* For start-up times, which are taken from outside. */
    if (argc == 2 && strcmp(argv[1], "no-call") == 0)
        return 0;
    if (argc == 2 && strcmp(argv[1], "first-device") == 0) {
        rig_pick_device();
        return 0;
    }

    const char *name = argc > 2 ? argv[1] : "";
    long iterations = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    long threads = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    pattern = find_in(call_patterns, name);
    pattern = pattern ? pattern : find_in(command_patterns, name);
    pattern = pattern ? pattern : find_in(gpu_patterns, name);
    if (!pattern || iterations < 1 || threads < 1 || threads > MAX_THREADS) {
        fprintf(stderr, "usage: bench_workload PATTERN ITERATIONS [THREADS]\n");
        return 2;
    }
    printf("%.1f\n", time_pattern(iterations, threads));
    return 0;
}
