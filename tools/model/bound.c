#include "model/bound.h"

enum {
    MANY_COMMANDS = 100,
    LONGEST_OVERHEAD_NS = 500000, /* more for each command is not the price of launching it */
    SHORT_KERNEL_NS = 10000,      /* hardly more than an empty kernel takes */
    LONG_WAIT_NS = 100000,        /* for each command: more than a round trip to a device */

    /* What timing adds to a command: measured on PoCL, and on NVIDIA's H100 and H200. */
    CPU_EVENT_NS = 500,
    PADDED_EVENT_NS = 9000,
    LONE_PADDED_EVENT_NS = 18000,
    INSIDE_NS = 500,
    OTHER_EVENT_NS = 4000, /* a guess, which only decides whether to say anything */
    DISTORTING_EVENTS = 1000,
};

static void move(struct bound *bound, enum bound_kind from, enum bound_kind to, uint64_t ns)
{
    bound->ns[from] -= ns;
    bound->ns[to] += ns;
}

static uint64_t overhead_of(const uint64_t *phase_ns)
{
    return phase_ns[PHASE_ENQUEUES] + phase_ns[PHASE_WAITS];
}

/* Time in enqueues and waits starts as the driver's, and goes to whatever explains it. */
static void explain_driver_time(struct bound *bound, const uint64_t *phase_ns,
                                struct command_counts counts)
{
    uint64_t overhead_ns = overhead_of(phase_ns);
    bool lacks_times = counts.known_launches * 2 < counts.launches || counts.known * 2 < counts.all;

    bound->from_waits = lacks_times && phase_ns[PHASE_WAITS] / counts.all > LONG_WAIT_NS;
    if (bound->from_waits) {
        move(bound, BOUND_DRIVER, counts.launches ? BOUND_DEVICE : BOUND_TRANSFERS,
             phase_ns[PHASE_WAITS]);
        overhead_ns -= phase_ns[PHASE_WAITS];
    }
    if (counts.all < MANY_COMMANDS || overhead_ns / counts.all > LONGEST_OVERHEAD_NS)
        return;
    move(bound, BOUND_DRIVER, BOUND_LAUNCH_RATE, overhead_ns);
    if (counts.known_launches && counts.launches_ns / counts.known_launches < SHORT_KERNEL_NS)
        move(bound, BOUND_DEVICE, BOUND_LAUNCH_RATE, phase_ns[PHASE_KERNELS]);
}

static enum bound_kind largest_but(const struct bound *bound, enum bound_kind excluded)
{
    enum bound_kind largest = BOUND_NONE;
    for (enum bound_kind kind = 0; kind < BOUND_COUNT; kind++)
        if (kind != excluded && bound->ns[kind] > bound->ns[largest])
            largest = kind;
    return largest;
}

static struct bound bound_of_split(const struct time_split *split, struct command_counts counts)
{
    static const enum bound_kind causes[PHASE_COUNT] = {
        [PHASE_KERNELS] = BOUND_DEVICE,     [PHASE_TRANSFERS] = BOUND_TRANSFERS,
        [PHASE_BUILDS] = BOUND_BUILDS,      [PHASE_STARTUP] = BOUND_STARTUP,
        [PHASE_ENQUEUES] = BOUND_DRIVER,    [PHASE_WAITS] = BOUND_DRIVER,
        [PHASE_OTHER_CALLS] = BOUND_DRIVER, [PHASE_HOST] = BOUND_HOST,
    };
    struct bound bound = {.commands = counts.all};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        if (phase != PHASE_TRACER)
            bound.ns[causes[phase]] += split->phase_ns[phase];
    if (counts.all)
        explain_driver_time(&bound, split->phase_ns, counts);
    bound.kind = largest_but(&bound, BOUND_NONE);
    bound.runner_up = largest_but(&bound, bound.kind);
    return bound;
}

static struct command_counts counts_of(const struct profile *profile)
{
    struct tally kernels = profile_all_kernels(profile);
    struct command_counts counts = {0, profile->outcomes[WORK_TIMED] + profile->estimated_count,
                                    kernels.count, tally_accounted(&kernels),
                                    tally_estimate_ns(&kernels)};
    for (size_t outcome = 0; outcome < WORK_OUTCOME_COUNT; outcome++)
        counts.all += profile->outcomes[outcome];
    return counts;
}

/* A stretch may lie wholly within one call. */
struct bound bound_of(const struct profile *profile)
{
    if (!profile->call_count && !profile->range)
        return (struct bound){0};
    return bound_of_split(&profile->split, counts_of(profile));
}

struct bound bound_of_loop(const struct loop *loop)
{
    return bound_of_split(&loop->split, loop->commands);
}

static uint64_t share_of_rest(uint64_t all, uint64_t in_loop, double share)
{
    return (uint64_t)(share * (double)(all - MIN(in_loop, all)) + 0.5);
}

/* Only the loop's commands are counted apart. The others are taken to lie where the time in
 * enqueues and waits does. */
struct bound bound_beside_loop(const struct profile *profile, const struct time_split *side)
{
    const struct command_counts all = counts_of(profile), *loop = &profile->loop->commands;
    uint64_t all_ns = overhead_of(profile->split.phase_ns), ns = overhead_of(side->phase_ns);
    uint64_t rest_ns = all_ns - MIN(overhead_of(profile->loop->split.phase_ns), all_ns);
    double share = (double)ns / (double)MAX(MAX(rest_ns, ns), 1);
    return bound_of_split(side, (struct command_counts){
                                    share_of_rest(all.all, loop->all, share),
                                    share_of_rest(all.known, loop->known, share),
                                    share_of_rest(all.launches, loop->launches, share),
                                    share_of_rest(all.known_launches, loop->known_launches, share),
                                    share_of_rest(all.launches_ns, loop->launches_ns, share)});
}

const char *bound_word(enum bound_kind kind)
{
    static const char *const words[BOUND_COUNT] = {"none",   "device",   "transfers", "launch-rate",
                                                   "builds", "start-up", "driver",    "host"};
    return words[kind];
}

const char *bound_title(enum bound_kind kind)
{
    static const char *const titles[BOUND_COUNT] = {"nothing",     "the device", "transfers",
                                                    "launch rate", "builds",     "start-up",
                                                    "the driver",  "the host"};
    return titles[kind];
}

struct distortion bound_distortion(const struct profile *profile)
{
    const uint64_t *events = profile->added_events, *phase_ns = profile->split.phase_ns;
    struct distortion distortion = {events[EVENT_ON_CPU] + events[EVENT_PADDED] +
                                        events[EVENT_ELSEWHERE],
                                    .inside = profile_all_kernels(profile).ways.inside};
    uint64_t fixed_ns = events[EVENT_ON_CPU] * CPU_EVENT_NS + distortion.inside * INSIDE_NS;
    uint64_t likely_ns = fixed_ns + events[EVENT_PADDED] * PADDED_EVENT_NS +
                         events[EVENT_ELSEWHERE] * OTHER_EVENT_NS;
    uint64_t running_ns = profile->split.wall_ns - phase_ns[PHASE_BUILDS] - phase_ns[PHASE_STARTUP];
    if (distortion.events + distortion.inside < DISTORTING_EVENTS || likely_ns <= running_ns / 10)
        return (struct distortion){0};
    if (!events[EVENT_ELSEWHERE])
        distortion.most_ns =
            MIN(fixed_ns + events[EVENT_PADDED] * LONE_PADDED_EVENT_NS, running_ns);
    return distortion;
}
