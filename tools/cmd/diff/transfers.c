#include "cmd/diff/transfers.h"

#include <math.h>

static const double ALIKE = 0.05;

struct side {
    struct measure measure;
    double doubt_ns;
};

static struct side gather(const struct profile *profile, enum work_direction direction,
                          struct timing_side *figures)
{
    struct side side = {0};
    EACH_PTR(const struct transfer_row, row, profile->transfers) {
        if (row->direction != direction)
            continue;
        measure_add(&side.measure, &row->tally, (double)row->tally.count,
                    measure_is_cpu(row->device));
        side.doubt_ns += (double)tally_error_ns(&row->tally);
        figures->launches += row->tally.count;
        figures->total_ns += tally_estimate_ns(&row->tally);
        figures->bytes += row->bytes;
    }
    figures->launch_ns = (double)figures->total_ns / (double)MAX(figures->launches, 1);
    figures->is_rough = side.measure.is_rough;
    return side;
}

/* A typical transfer stands for the others only while they all stay the same. Otherwise there is
 * just the total, one measurement, though more bytes bear out a longer time. */
static void judge(struct timing *timing, const struct side sides[2], const struct equal_work *work,
                  struct surplus surplus)
{
    double a_count = (double)timing->a.launches, a_ns = MAX((double)timing->a.total_ns, 1);
    double counts = equal_work_ratio(work, a_count, (double)timing->b.launches, surplus.count);
    double bytes =
        MAX((double)timing->b.bytes - surplus.bytes, 1) / MAX((double)timing->a.bytes, 1);
    bool is_alike = counts == 1 && fabs(bytes - 1) <= ALIKE;
    if (is_alike) {
        timing_judge_measures(timing, &sides[0].measure, &sides[1].measure);
    } else {
        bool has_cpu = sides[0].measure.has_cpu || sides[1].measure.has_cpu;
        double b_ns = MAX((double)timing->b.total_ns - surplus.ns, 1);
        timing_judge(timing, a_ns / a_count, b_ns / (a_count * counts),
                     timing_lone_uncertainty(has_cpu) + sides[0].doubt_ns / a_ns,
                     timing_limits_of(has_cpu));
    }
    timing->chance = 0; /* sizes differ too, so their spread says little */
    timing_judge_growth(timing, counts,
                        (double)timing->b.bytes < (1 - ALIKE) * (double)timing->a.bytes);
    if (!is_alike && timing->growth == 0 && (bytes > 1) == (timing->raw_growth > 0))
        timing->growth =
            fabs(bytes - 1) < fabs(timing->raw_growth) ? bytes - 1 : timing->raw_growth;
}

GArray *transfers_compare(const struct profile *a, const struct profile *b,
                          const struct equal_work *work)
{
    GArray *timings = g_array_new(FALSE, FALSE, sizeof(struct timing));
    struct tally all_a = profile_all_work(a);
    for (enum work_direction direction = 0; direction < DIRECTION_COUNT; direction++) {
        struct timing timing = {work_direction_word(direction), .verdict = TIMING_UNKNOWN};
        const struct side sides[] = {gather(a, direction, &timing.a),
                                     gather(b, direction, &timing.b)};
        struct surplus surplus = work->transfers[direction];
        if (!timing.a.launches) {
            timing.verdict = TIMING_ADDED;
            if (tally_estimate_ns(&all_a))
                timing.growth = timing.raw_growth = MAX((double)timing.b.total_ns - surplus.ns, 0) /
                                                    (double)tally_estimate_ns(&all_a);
        } else if (!timing.b.launches) {
            timing.verdict = TIMING_REMOVED;
            timing.growth = timing.raw_growth = -1;
        } else if (sides[0].measure.weight > 0 && sides[1].measure.weight > 0) {
            judge(&timing, sides, work, surplus);
        }
        if (timing.a.launches || timing.b.launches)
            g_array_append_val(timings, timing);
    }
    return timings;
}
