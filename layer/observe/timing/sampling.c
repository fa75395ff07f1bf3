#include "observe/timing/sampling.h"

#include "state/kernels.h"

#include "os/locks.h"
#include "record/encoder.h"
#include "record/hash.h"
#include "record/table.h"

#include <stdlib.h>

enum {
    MAX_GROUPS = 4096, /* any more are always timed */
    REVIEW_EVERY = 64, /* durations learnt */
    LONGEST_PERIOD = 512,
    SHORT_NS = 200000,     /* an event adds at most a few per cent to anything longer */
    FREQUENT_NS = 1000000, /* the longest average gap between frequent commands */
};

static const double wanted_error = 0.015; /* one standard error, as a share of the total */
static const double remembered = 0.75;    /* of the durations so far, at each review */

/* The figures are approximate when threads race, which costs nothing: estimates rest only on the
 * period that each record states. */
struct sample_group {
    uint32_t id;
    _Atomic uint32_t period, learnt;
    _Atomic uint64_t commands, reviewed_ns; /* both as of the last review */
    _Atomic double weight, sum, sum_of_squares;
};

static struct table groups;

#define LOAD(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define STORE(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static uint64_t add_sizes(uint64_t key, const size_t *sizes, uint64_t count)
{
    for (size_t i = 0; sizes && count <= MAX_DIMENSIONS && i < count; i++)
        key = hash_add(key, sizes[i]);
    return key;
}

/* 0 for a command whose queue or kernel we do not know, and whose pointers we leave alone. */
static uint64_t key_of(const struct call *call, const struct device *device)
{
    if (!device)
        return 0;
    uint64_t key = (uint64_t)device->id << 48 | (uint64_t)call->id << 32;
    if (!call_has(call->id, ROLE_KERNEL))
        return add_sizes(hash_add(key, call_role(call, ROLE_BYTES)),
                         call_role_pointer(call, ROLE_REGION), MAX_DIMENSIONS);

    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    if (!kernel || call->id != CALL_clEnqueueNDRangeKernel)
        return kernel ? key | kernel->id : 0;
    uint64_t dimensions = ARG(call, clEnqueueNDRangeKernel, work_dim);
    key = add_sizes(key | kernel->id, call_role_pointer(call, ROLE_GLOBAL_SIZE), dimensions);
    return add_sizes(key, call_role_pointer(call, ROLE_LOCAL_SIZE), dimensions);
}

static struct sample_group *group_of(uint64_t key)
{
    static _Atomic uint32_t count;
    struct sample_group *group = table_find(&groups, key);
    if (LIKELY(group) || count >= MAX_GROUPS)
        return group;
    struct sample_group *fresh = calloc(1, sizeof *fresh);
    lock_take(LOCK_OBJECTS);
    group = table_find(&groups, key);
    if (!group && fresh) {
        fresh->id = ++count;
        fresh->period = 1;
        fresh->reviewed_ns = clock_ns_since_origin();
        group = table_put(&groups, key, fresh) ? fresh : NULL;
    }
    lock_drop(LOCK_OBJECTS);
    if (group != fresh)
        free(fresh);
    return group;
}

struct sample sampling_choose(const struct call *call, const struct device *device)
{
    /* A program that asks for the event has paid for it already. */
    uint64_t key = call_role(call, ROLE_EVENT) ? 0 : key_of(call, device);
    struct sample sample = {.group = key ? group_of(key) : NULL, .period = 1, .timed = true};
    if (sample.group && (sample.period = LOAD(sample.group->period)) > 1) {
        static THREAD_LOCAL uint64_t random;
        random = (random ? random : clock_ticks()) + 0x9e3779b97f4a7c15U;
        sample.timed = (hash_add(0, random) & (sample.period - 1)) == 0;
    }
    return sample;
}

void sampling_add_extras(struct call *call, struct sample sample)
{
    if (sample.period > 1) {
        call_add_extra(call, EXTRA_GROUP, sample.group->id);
        call_add_extra(call, EXTRA_PERIOD, sample.period);
    }
}

/* One command in p, out of n whose durations have relative variance v, gives a total with a
 * relative variance of about v * p / n. The more they vary, the longer we wait to sample. */
static uint32_t affordable_period(double commands, double relative_variance)
{
    uint32_t period = LONGEST_PERIOD;
    while (period > 1 && (period * REVIEW_EVERY > commands ||
                          relative_variance * period > commands * wanted_error * wanted_error))
        period /= 2;
    return period;
}

static void review(struct sample_group *group)
{
    uint64_t now = clock_ns_since_origin(), recent = (uint64_t)REVIEW_EVERY * LOAD(group->period);
    uint64_t commands = LOAD(group->commands) + recent;
    double weight = LOAD(group->weight), sum = LOAD(group->sum);
    double sum_of_squares = LOAD(group->sum_of_squares);
    double relative_variance = sum > 0 ? weight * sum_of_squares / (sum * sum) - 1 : 0;
    bool worthwhile =
        sum < weight * SHORT_NS && (now - LOAD(group->reviewed_ns)) / recent < FREQUENT_NS;

    STORE(group->period, worthwhile ? affordable_period((double)commands, relative_variance) : 1);
    STORE(group->commands, commands);
    STORE(group->reviewed_ns, now);
    STORE(group->weight, weight * remembered);
    STORE(group->sum, sum * remembered);
    STORE(group->sum_of_squares, sum_of_squares * remembered);
}

void sampling_learn(struct sample_group *group, uint64_t duration_ns)
{
    double duration = (double)duration_ns;
    STORE(group->weight, LOAD(group->weight) + 1);
    STORE(group->sum, LOAD(group->sum) + duration);
    STORE(group->sum_of_squares, LOAD(group->sum_of_squares) + duration * duration);
    if (++group->learnt % REVIEW_EVERY == 0)
        review(group);
}
