/* Small transfers that follow others in the same direction, with no launch in between: each could
 * have gone with the one before. A lone one, such as a result read once a step, is needed. */
#include "cmd/check/rule.h"
#include "common/api/opencl.h"

enum { TINY_BYTES = 4096, FEWEST = 100 };

struct burst {
    bool has_begun[DIRECTION_COUNT];
    uint64_t launches; /* since the thread last waited */
    bool has_blocked;  /* in its last enqueue */
};

/* Transfers that also waited for kernels, as one large transfer would have. */
struct behind {
    uint64_t ns, launches;
};

struct process_state {
    GHashTable *behind; /* by occurrence */
    double kernels, kernels_ns;
};

static void begin(struct inspection *in)
{
    ((struct process_state *)in->state)->behind = g_hash_table_new_full(NULL, NULL, NULL, g_free);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    if (event->call.function->action == ACTION_WAIT)
        ((struct burst *)rule_thread(in, event->thread->number))->launches = 0;
}

static bool is_tiny(const struct work *work)
{
    return work->bytes <= TINY_BYTES &&
           (work->direction == DIRECTION_TO_DEVICE || work->direction == DIRECTION_TO_HOST ||
            work->direction == DIRECTION_ON_DEVICE || work->direction == DIRECTION_MAP);
}

static uint64_t call_ns(const struct work *work)
{
    return (uint64_t)(work->call_end_ns - work->call_start_ns);
}

static void charge(struct inspection *in, const struct work *work, const struct burst *burst)
{
    struct occurrence_key key = {.subject = rule_function_name(in, work->function)};
    struct occurrence *seen = rule_count(in, key, work->stack, work->call_start_ns);
    seen->bytes += work->bytes;
    /* On a processor, timing a transfer that does not block costs more than the transfer. */
    if (work->device && work->device->type & CL_DEVICE_TYPE_CPU &&
        !(work->blocking && burst->has_blocked))
        return;
    if (!work->blocking || !burst->launches) {
        seen->cost_ns += call_ns(work);
        return;
    }
    GHashTable *all = ((struct process_state *)in->state)->behind;
    struct behind *behind = g_hash_table_lookup(all, seen);
    if (!behind)
        g_hash_table_insert(all, seen, behind = g_new0(struct behind, 1));
    behind->ns += call_ns(work);
    behind->launches += burst->launches;
}

static void enqueued(struct inspection *in, const struct work *work)
{
    struct burst *burst = rule_thread(in, work->thread);
    if (work_launch_count(work))
        *burst = (struct burst){.launches = burst->launches + 1};
    if (is_tiny(work) && burst->has_begun[work->direction])
        charge(in, work, burst);
    burst->has_begun[work->direction] |= is_tiny(work);
    burst->has_blocked = work->blocking;
    if (work->blocking)
        burst->launches = 0;
}

static void finished(struct inspection *in, const struct work *work)
{
    struct process_state *process = in->state;
    if (work->outcome == WORK_TIMED && work_launch_count(work)) {
        process->kernels += (double)MAX(work->period, 1);
        process->kernels_ns += (double)MAX(work->period, 1) * (double)work->duration_ns;
    }
}

static void end(struct inspection *in)
{
    struct process_state *process = in->state;
    GHashTableIter each;
    void *seen, *value;
    for (g_hash_table_iter_init(&each, process->behind);
         process->kernels > 0 && g_hash_table_iter_next(&each, &seen, &value);) {
        const struct behind *behind = value;
        double kernels_ns = (double)behind->launches * process->kernels_ns / process->kernels;
        if (kernels_ns < (double)behind->ns)
            ((struct occurrence *)seen)->cost_ns += behind->ns - (uint64_t)kernels_ns;
    }
    g_hash_table_unref(process->behind);
}

static bool wants(const struct ocltrace_function *function)
{
    return function->action == ACTION_WAIT;
}

static void describe(struct report *report, const struct occurrence *seen)
{
    if (seen->most_in_process < FEWEST)
        return;
    const char *what = words_intern(
        "%s moved only %s on average %s, straight after another small transfer", seen->key.subject,
        units_bytes(seen->bytes / seen->count).text, rule_times(seen->count));
    if (seen->cost_ns)
        rule_find_waste(
            report, seen,
            "Each transfer has a fixed cost. Gather the data and move it in one, or pass "
            "single values as kernel arguments.",
            "%s", what);
    else
        rule_find_harmless(report, seen, "%s. The trace cannot tell what that cost.", what);
}

RULE(.id = "tiny-transfers", .thread_size = sizeof(struct burst), .enqueued = enqueued,
     .finished = finished, .state_size = sizeof(struct process_state), .begin = begin,
     .wants = wants, .call = take_call, .end = end, .describe = describe)
