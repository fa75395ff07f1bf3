#include "observe/timing/sampling.h"

#include "state/kernels.h"

#include "os/locks.h"
#include "record/encoder.h"
#include "record/hash.h"
#include "record/table.h"

#include <stdlib.h>

enum {
    EXACT_GROUPS = 4096, /* after so many, sizes count only by their power of two... */
    MOST_GROUPS = 16384, /* ...and any beyond these are always timed */
    REVIEW_EVERY = 32,   /* durations learnt */
    LONGEST_PERIOD = 512,
    SHORT_NS = 200000,         /* an event adds at most a few per cent to anything longer... */
    BRIEF_NS = 1000000,        /* ...and less than one to this */
    FREQUENT_NS = 1000000,     /* the longest average gap between frequent commands */
    SAMPLE_EVERY_NS = 2000000, /* a lone event costs up to 18 us, and all may cost 1% of the run */
    DRAIN_EVERY_NS = 40000000, /* the same where a sample drains the device */
};

static const double wanted_error = 0.015; /* one standard error, as a share of the total */
static const double remembered = 0.75;    /* of the durations so far, at each review */

/* The figures are approximate when threads race, which costs nothing: estimates rest only on the
 * period that each record states. */
struct sample_group {
    atomic_bool is_brief; /* first, for sampling_is_brief() */
    uint32_t id, sample_every_ns;
    _Atomic uint32_t period, learnt;
    atomic_bool may_thin;                   /* by its mean at the last review */
    _Atomic uint64_t commands, reviewed_ns; /* both as of the last review */
    _Atomic double weight, sum, sum_of_squares;
};

static struct table groups;
static atomic_uint group_count;

/* The budget: the period for all groups that may be thinned, and the samples since it was set. */
static _Atomic uint32_t least_period = 1, samples;
static _Atomic uint64_t period_set_ns;

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static uint64_t add_size(uint64_t key, uint64_t size, bool is_exact)
{
    return (key ^ key >> 29) * 0x9e3779b97f4a7c15U +
           (is_exact ? size : (uint64_t)__builtin_clzll(size | 1));
}

static uint64_t add_sizes(uint64_t key, const size_t *sizes, uint64_t count, bool is_exact)
{
    for (size_t i = 0; sizes && count <= MAX_DIMENSIONS && i < count; i++)
        key = add_size(key, sizes[i], is_exact);
    return key;
}

/* 0 for a command whose kernel we do not know, and whose pointers we leave alone. */
static uint64_t key_of(const struct call *call, const struct device *device, bool is_exact)
{
    uint64_t key = (uint64_t)device->id << 48 | (uint64_t)is_exact << 47 | (uint64_t)call->id << 32;
    if (!call_has(call->id, ROLE_KERNEL))
        return add_sizes(add_size(key, call_role(call, ROLE_BYTES), is_exact),
                         call_role_pointer(call, ROLE_REGION), MAX_DIMENSIONS, is_exact);
    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    if (!kernel || call->id != CALL_clEnqueueNDRangeKernel)
        return kernel ? key | kernel->id : 0;
    uint64_t dimensions = ARG(call, clEnqueueNDRangeKernel, work_dim);
    key = add_sizes(key | kernel->id, POINTER(call, clEnqueueNDRangeKernel, global_work_size),
                    dimensions, is_exact);
    return add_sizes(key, POINTER(call, clEnqueueNDRangeKernel, local_work_size), dimensions,
                     is_exact);
}

static struct sample_group *add_group(uint64_t key, const struct device *device)
{
    struct sample_group *fresh = calloc(1, sizeof *fresh);
    lock_take(LOCK_OBJECTS);
    struct sample_group *group = table_find(&groups, key);
    if (!group && fresh) {
        fresh->id = ++group_count;
        fresh->period = 1;
        fresh->sample_every_ns = device->quirks.profiling_waits ? DRAIN_EVERY_NS : SAMPLE_EVERY_NS;
        fresh->reviewed_ns = clock_ns_since_origin();
        group = table_put(&groups, key, fresh) ? fresh : NULL;
    }
    lock_drop(LOCK_OBJECTS);
    if (group != fresh)
        free(fresh);
    return group;
}

/* The length of what merely waits, such as a semaphore, says nothing of the next one's. */
struct sample_group *sampling_group(const struct call *call, const struct device *device)
{
    uint64_t key =
        device && api_functions[call->id].class != CLASS_SYNC ? key_of(call, device, true) : 0;
    struct sample_group *group = table_find(&groups, key);
    if (LIKELY(group) || !key)
        return group;
    if (group_count >= EXACT_GROUPS)
        group = table_find(&groups, key = key_of(call, device, false));
    return group || group_count >= MOST_GROUPS ? group : add_group(key, device);
}

static void keep_to_budget(uint64_t every_ns)
{
    uint64_t now = clock_ns_since_origin(), elapsed = now - LOAD(period_set_ns);
    uint64_t budget = (uint64_t)REVIEW_EVERY * every_ns;
    uint32_t period = LOAD(least_period);
    if (++samples < REVIEW_EVERY && elapsed < 3 * budget)
        return;
    if (elapsed < budget && period < 8 * LONGEST_PERIOD)
        period *= 2;
    for (; elapsed >= 3 * budget && period > 1; elapsed /= 2)
        period /= 2;
    STORE(least_period, period);
    STORE(period_set_ns, now);
    STORE(samples, 0);
}

static uint32_t period_of(const struct sample_group *group)
{
    uint32_t least = LOAD(group->may_thin) ? LOAD(least_period) : 1, own = LOAD(group->period);
    return own > least ? own : least;
}

static struct sample draw(uint32_t period)
{
    static THREAD_LOCAL uint64_t random;
    random = (random ? random : clock_ticks()) + 0x9e3779b97f4a7c15U;
    return (struct sample){period, (hash_add(0, random) & (period - 1)) == 0};
}

struct sample sampling_choose(const struct sample_group *group)
{
    struct sample sample = draw(group ? period_of(group) : 1);
    if (sample.timed && group && LOAD(group->may_thin))
        keep_to_budget(group->sample_every_ns);
    return sample;
}

void sampling_add_extras(struct call *call, const struct sample_group *group, struct sample sample)
{
    if (sample.period > 1) {
        call_add_extra(call, EXTRA_GROUP, group->id);
        call_add_extra(call, EXTRA_PERIOD, sample.period);
    }
}

/* One command in p, out of n whose durations have relative variance v, gives a total with a
 * relative variance of about v * p / n. The more they vary, the longer we wait to sample. */
static uint32_t affordable_period(double commands, double relative_variance)
{
    uint32_t period = LONGEST_PERIOD;
    while (period > 1 && (2 * period * REVIEW_EVERY > commands ||
                          relative_variance * period > commands * wanted_error * wanted_error))
        period /= 2;
    return period;
}

static void review(struct sample_group *group)
{
    uint64_t now = clock_ns_since_origin(), recent = (uint64_t)REVIEW_EVERY * period_of(group);
    uint64_t commands = LOAD(group->commands) + recent;
    double weight = LOAD(group->weight), sum = LOAD(group->sum);
    double sum_of_squares = LOAD(group->sum_of_squares);
    double relative_variance = sum > 0 ? weight * sum_of_squares / (sum * sum) - 1 : 0;
    bool worthwhile =
        sum < weight * SHORT_NS && (now - LOAD(group->reviewed_ns)) / recent < FREQUENT_NS;

    STORE(group->period, worthwhile ? affordable_period((double)commands, relative_variance) : 1);
    STORE(group->may_thin, sum < weight * BRIEF_NS);
    STORE(group->commands, commands);
    STORE(group->reviewed_ns, now);
    STORE(group->weight, weight * remembered);
    STORE(group->sum, sum * remembered);
    STORE(group->sum_of_squares, sum_of_squares * remembered);
}

void sampling_learn(struct sample_group *group, uint64_t duration_ns, bool by_event)
{
    STORE(group->is_brief, duration_ns < BRIEF_NS);
    if (!by_event)
        return;
    double duration = (double)duration_ns;
    STORE(group->weight, LOAD(group->weight) + 1);
    STORE(group->sum, LOAD(group->sum) + duration);
    STORE(group->sum_of_squares, LOAD(group->sum_of_squares) + duration * duration);
    if (++group->learnt % REVIEW_EVERY == 0)
        review(group);
}
