/* What recording adds to a program. Modes take turns, so that drift affects all of them alike. */
#include "bench.h"
#include "measure.h"

#include <stdio.h>

#define BIT(mode) (1U << (mode))

enum {
    WAYS_IN = BIT(MODE_BARE) | BIT(MODE_PRELOAD) | BIT(MODE_LAYER) | BIT(MODE_BOTH),
    PEERS = BIT(MODE_PEER_COUNTERS) | BIT(MODE_PEER_FULL),
    TIMINGS = BIT(MODE_SELF_TIMED) | BIT(MODE_SAMPLED) | BIT(MODE_TIMING_OFF),
    PEER_FULL_SHARE = 10, /* it writes so much that it gets fewer iterations of a cheap call */
    START_UP_ROUNDS = 20, /* for each round of the others */
};

struct trial {
    const char *name;
    const char *command; /* a pattern of the workload, unless there are no iterations */
    long iterations;
    int threads;
    int calls; /* in an iteration */
};

struct results {
    struct series ns[MODE_COUNT], yardstick;
    double bytes[MODE_COUNT];
};

static void run_once(const struct trial *trial, enum mode mode, struct results *results)
{
    bool cut = mode == MODE_PEER_FULL && trial->iterations > 500000;
    long iterations = (long)((double)trial->iterations * bench_options.scale);
    iterations = MAX(iterations / (cut ? PEER_FULL_SHARE : 1), 1);
    g_autofree char *output = NULL;
    g_autofree char *command =
        trial->iterations
            ? g_strdup_printf("$WORKLOAD %s %ld %d", trial->command, iterations, trial->threads)
            : g_strdup(trial->command);
    struct measurement run = measure(mode, command, &output);
    measure_clean();
    if (run.succeeded)
        series_add(&results->ns[mode], trial->iterations ? run.printed : run.wall_ns);
    results->bytes[mode] = run.written_bytes / (double)(iterations * MAX(trial->threads, 1));
}

static void print_row(const struct trial *trial, struct results *results, enum mode mode)
{
    double unit = trial->iterations ? 1 : 1e6;
    double bare = series_median(&results->ns[MODE_BARE]), time = series_median(&results->ns[mode]);
    printf("  %-14s %11.2f %6.0f%% %11.2f %7.2fx", mode_names[mode], time / unit,
           100 * series_spread(&results->ns[mode]), (time - bare) / unit / MAX(trial->calls, 1),
           time / bare);
    if (results->ns[MODE_SELF_TIMED].count)
        printf(" %7.2fx", time / series_median(&results->ns[MODE_SELF_TIMED]));
    else
        printf(" %8s", "");
    printf(" %11.1f", results->bytes[mode]);
    double ours = series_median(&results->ns[MODE_PRELOAD]) - bare;
    if (mode >= MODE_PEER_COUNTERS && ours > 0)
        printf("  adds %.1fx what preload adds", (time - bare) / ours);
    printf("\n");
}

static void print_results(const struct trial *trial, struct results *results, unsigned modes)
{
    printf("\n%-16s %11s %7s %11s %8s %8s %11s\n", trial->name, trial->iterations ? "ns" : "ms",
           "spread", trial->calls ? "added/call" : "added", "/ bare", "/ self", "bytes");
    if (!results->ns[MODE_BARE].count || !results->ns[MODE_PRELOAD].count) {
        printf("  did not run: %s\n", trial->command);
        return;
    }
    for (enum mode mode = 0; mode < MODE_COUNT; mode++) {
        if (mode == MODE_LAYER && results->bytes[MODE_PRELOAD] > 0 && results->bytes[mode] == 0)
            printf("  %-14s this loader takes no layers\n", mode_names[mode]);
        else if (results->ns[mode].count)
            print_row(trial, results, mode);
        else if (modes & BIT(mode))
            printf("  %-14s failed\n", mode_names[mode]);
    }
    if (results->yardstick.count)
        printf("  %-14s %11s %6.0f%% %11.2f\n", "yardstick", "",
               100 * series_spread(&results->yardstick), series_median(&results->yardstick));
}

static void compare(const struct trial *trial, unsigned modes, int rounds)
{
    struct results results[1] = {0};
    if (!bench_options.peer)
        modes &= ~(unsigned)PEERS;
    run_once(trial, MODE_BARE, results); /* warms the driver's caches */
    results->ns[MODE_BARE].count = 0;
    for (int round = 0; round < MIN(rounds, MAX_ROUNDS); round++) {
        for (int turn = 0; turn < MODE_COUNT; turn++) {
            enum mode mode = (turn + round) % MODE_COUNT;
            if (modes & BIT(mode))
                run_once(trial, mode, results);
        }
        g_autofree char *output = NULL;
        if (trial->calls)
            series_add(&results->yardstick, measure(MODE_BARE, "$YARDSTICK", &output).printed);
    }
    print_results(trial, results, modes);
}

static void compare_all(const char *section, const struct trial *trials, unsigned modes, int rounds)
{
    for (; trials->name; trials++)
        if (bench_wants(section, trials->name))
            compare(trials, modes, rounds);
}

void overhead_calls(void)
{
    static const struct trial trials[] = {
        {"setarg", "setarg", 5000000, 1, 1},
        {"setarg-2", "setarg", 5000000, 2, 1},
        {"setarg-16", "setarg", 2000000, 16, 1},
        {"device-query", "device-query", 3000000, 1, 1},
        {"queue-query", "queue-query", 3000000, 1, 1},
        {"retain", "retain", 2000000, 1, 2},
        {"create-buffer", "create-buffer", 500000, 1, 2},
        {"create-kernel", "create-kernel", 200000, 1, 2},
        {"user-event", "user-event", 300000, 1, 3},
        {"finish", "finish", 1000000, 1, 1},
        {"large-source", "large-source", 100, 1, 2},
        {0},
    };
    compare_all("calls", trials, WAYS_IN | PEERS, bench_options.rounds);
}

void overhead_commands(void)
{
    static const struct trial trials[] = {
        {"launch", "launch", 100000, 1, 0},   {"sync", "sync", 30000, 1, 0},
        {"write", "write", 50000, 1, 0},      {"wait-list", "wait-list", 30000, 1, 0},
        {"queues", "queues", 50000, 1, 0},    {"buffers", "buffers", 50000, 1, 0},
        {"kernels", "kernels", 50000, 1, 0},  {"out-of-order", "out-of-order", 50000, 1, 0},
        {"launch-64", "launch", 1000, 64, 0}, {0},
    };
    compare_all("commands", trials, WAYS_IN | TIMINGS | PEERS, bench_options.rounds);
}

void overhead_stencils(void)
{
    static const struct trial trials[] = {
        {"stencil", "stencil", 100000, 1, 0}, {"wide-stencil", "wide-stencil", 10000, 1, 0}, {0}};
    for (const struct trial *trial = trials; bench_options.only && trial->name; trial++)
        if (bench_wants("gpu", trial->name))
            compare(trial, BIT(MODE_BARE) | BIT(MODE_PRELOAD) | BIT(MODE_TIMING_OFF) | PEERS,
                    bench_options.rounds);
}

void overhead_start_up(void)
{
    static const struct trial trials[] = {
        {.name = "no-call", .command = "$WORKLOAD no-call"},
        {.name = "first-device", .command = "$WORKLOAD first-device"},
        {0},
    };
    compare_all("start-up", trials, WAYS_IN, START_UP_ROUNDS * bench_options.rounds);
}

void overhead_programs(void)
{
    static const struct trial trials[] = {
        {.name = "clpeak", .command = "clpeak -p 0 --kernel-latency"},
        {.name = "hashcat", .command = "hashcat -b -m 0 -D 1 --force -n 8 -u 64"},
        {.name = "ffmpeg",
         .command = "ffmpeg -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi "
                    "-i testsrc=s=320x240:r=10:d=20 -vf format=yuv420p,hwupload,avgblur_opencl=3,"
                    "unsharp_opencl,hwdownload,format=yuv420p -f null -"},
        {0},
    };
    compare_all("programs", trials, BIT(MODE_BARE) | BIT(MODE_PRELOAD) | BIT(MODE_LAYER) | PEERS,
                bench_options.rounds);
}

void overhead_memory(void)
{
    if (!bench_wants("memory", "blind"))
        return;
    printf("\n%-16s %11s %11s   peak MB of a program that never waits\n", "launches", "bare",
           "preload");
    for (long launches = 20000; launches <= 2000000; launches *= 10) {
        long scaled = (long)((double)launches * bench_options.scale);
        g_autofree char *command = g_strdup_printf("$WORKLOAD blind %ld", scaled);
        printf("  %-14ld %11.1f", scaled, measure(MODE_BARE, command, NULL).peak_bytes / 1e6);
        printf(" %11.1f\n", measure(MODE_PRELOAD, command, NULL).peak_bytes / 1e6);
        measure_clean();
    }
}
