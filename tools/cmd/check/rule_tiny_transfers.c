/* Small transfers that follow others in the same direction, with no launch in between: each could
 * have gone with the one before. A lone one, such as a result read once a step, is needed. */
#include "cmd/check/rule.h"

enum { TINY_BYTES = 4096, FEWEST = 100 };

struct burst {
    bool has_begun[DIRECTION_COUNT];
};

static bool is_tiny(const struct work *work)
{
    return work->bytes <= TINY_BYTES &&
           (work->direction == DIRECTION_TO_DEVICE || work->direction == DIRECTION_TO_HOST ||
            work->direction == DIRECTION_ON_DEVICE || work->direction == DIRECTION_MAP);
}

static void enqueued(struct inspection *in, const struct work *work)
{
    struct burst *burst = rule_thread(in, work->thread);
    if (work_launch_count(work))
        *burst = (struct burst){0};
    if (!is_tiny(work))
        return;
    if (burst->has_begun[work->direction]) {
        struct occurrence_key key = {.subject = rule_function_name(in, work->function)};
        struct occurrence *seen = rule_count(in, key, work->stack, work->call_start_ns);
        seen->bytes += work->bytes;
        seen->cost_ns += (uint64_t)(work->call_end_ns - work->call_start_ns);
    }
    burst->has_begun[work->direction] = true;
}

static void describe(struct report *report, const struct occurrence *seen)
{
    if (seen->most_in_process >= FEWEST)
        rule_find_waste(
            report, seen,
            "Each transfer has a fixed cost. Gather the data and move it in one, or pass "
            "single values as kernel arguments.",
            "%s moved only %s on average %s, straight after another small transfer",
            seen->key.subject, units_bytes(seen->bytes / seen->count).text,
            rule_times(seen->count));
}

RULE(.id = "tiny-transfers", .thread_size = sizeof(struct burst), .enqueued = enqueued,
     .describe = describe)
