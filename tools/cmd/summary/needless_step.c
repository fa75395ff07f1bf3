#include "cmd/summary/needless_step.h"

#include "cli/reading.h"
#include "model/needless/needless.h"
#include "output/units.h"
#include "output/words.h"

struct sum {
    struct needless worst;
    uint64_t cost_ns, count;
    bool has_others;
};

/* A suspect is as likely as not to be innocent. */
static uint64_t worth_of(uint64_t cost_ns, bool is_proved)
{
    return is_proved ? cost_ns : cost_ns / 2;
}

static uint64_t most_worth(const struct traffic *traffic)
{
    uint64_t ns = 0;
    EACH_PTR(const struct traffic_row, row, traffic->rows) {
        const struct traffic_flow *flow = &row->flows[TRAFFIC_TO_DEVICE];
        if (flow->count >= NEEDLESS_FEWEST &&
            (row->has_data ||
             MAX(row->size, flow->bytes / flow->count) >= NEEDLESS_SMALLEST_SUSPECT))
            ns += worth_of(traffic_ns(flow) + traffic_ns(&row->flows[TRAFFIC_TO_HOST]),
                           row->has_data);
    }
    return ns;
}

static void found(void *sums, const struct walk *walk, const struct needless *needless)
{
    struct sum *sum = (struct sum *)sums + needless->is_proved;
    (void)walk;
    sum->has_others |= needless->has_others || (sum->count && needless->name != sum->worst.name);
    if (!sum->count || needless->cost_ns > sum->worst.cost_ns)
        sum->worst = *needless;
    sum->count += needless->count;
    sum->cost_ns += needless->cost_ns;
}

static void offer(const struct sum *sum, struct next_step *best)
{
    const struct needless *worst = &sum->worst;
    const char *buffers =
        sum->has_others ? words_intern("%s and others", worst->name) : worst->name;
    if (sum->count < NEEDLESS_FEWEST)
        return;
    if (worst->is_proved)
        next_step_offer(best, "redundant-transfer", sum->cost_ns,
                        "Stop uploading unchanged data to %s, to save %s: see 'ocltrace check'.",
                        buffers, units_time(sum->cost_ns).text);
    else
        next_step_offer(best, "redundant-transfer", worth_of(sum->cost_ns, false),
                        "Uploads to %s may be needless (%s): 'ocltrace run --data' can tell.",
                        buffers, units_time(sum->cost_ns).text);
}

void needless_offer(struct ocltrace *trace, const struct profile *profile,
                    const struct traffic *traffic, struct next_step *best)
{
    if (most_worth(traffic) <= MAX(best->worth_ns, next_step_least_ns(profile)))
        return;
    struct sum sums[2] = {0};
    struct needless_search *search = needless_new(found, sums, profile->range);
    struct consumer consumer = needless_consumer(search);
    reading_walk(trace, &consumer, 1);
    needless_free(search);
    offer(&sums[true], best);
    offer(&sums[false], best);
}
