#include "model/loop/totals.h"

static struct command_figures total_of(const struct walk *walk, const char *name,
                                       enum work_direction direction)
{
    struct command_figures total = {.first_ns = INT64_MAX, .last_ns = INT64_MIN};
    EACH_ROW(const struct command_figures, row, &walk->totals->figures.commands) {
        const struct kernel *kernel =
            catalog_kernel(walk->catalog, row->key.kernel_id & ~(uint64_t)FIGURES_MORE_KERNELS);
        const struct ocltrace_function *function =
            ocltrace_function(walk->facts, (unsigned)row->key.function);
        const char *own = kernel ? kernel->name : function ? function->name : "";
        if (row->key.direction != direction || !g_str_equal(own, name))
            continue;
        tally_merge_sums(&total.tally, &row->tally);
        total.first_ns = MIN(total.first_ns, row->first_ns);
        total.last_ns = MAX(total.last_ns, row->last_ns);
    }
    return total;
}

struct command_type loop_totals_type(const struct walk *of_totals, struct command_type type)
{
    struct tally tally = total_of(of_totals, type.name, type.direction).tally;
    type.weight = (double)tally.outcomes[WORK_TIMED];
    type.ns = (double)tally.total_ns;
    type.doubt_ns = (double)tally.ways.doubt_ns;
    return type;
}

/* The commands that sampling passed over are given the time of those that it did not. */
static uint64_t device_ns(const struct command_figures *row)
{
    const struct tally *tally = &row->tally;
    double timed = (double)tally->outcomes[WORK_TIMED];
    double ns = (double)tally->total_ns * (timed + (double)tally->ways.passed_over) / MAX(timed, 1);
    return row->key.kind == WORK_OTHER ? 0 : (uint64_t)MIN(ns, 1e18);
}

static void add_outside(struct loop_totals *totals, const struct walk *walk, bool has_queues,
                        const struct time_split *whole)
{
    uint64_t own_ns = 0; /* the least that the loop's commands keep a device busy */
    EACH_ROW(const struct command_figures, row, &walk->totals->figures.commands)
        if (row->last_ns >= totals->enqueues.start_ns && row->first_ns <= totals->enqueues.end_ns)
            own_ns = has_queues ? MAX(own_ns, device_ns(row)) : own_ns + device_ns(row);
    uint64_t spare_ns = MAX(time_split_busy_ns(whole), own_ns) - own_ns;
    EACH_ROW(const struct command_figures, row, &walk->totals->figures.commands) {
        struct time_split *side = row->last_ns < totals->enqueues.start_ns  ? &totals->before
                                  : row->first_ns > totals->enqueues.end_ns ? &totals->after
                                                                            : NULL;
        if (!side)
            continue;
        uint64_t ns = MIN(device_ns(row), spare_ns);
        time_split_add(side, row->key.kind == WORK_TRANSFER ? PHASE_TRANSFERS : PHASE_KERNELS, ns);
        spare_ns -= ns;
    }
}

struct loop_totals loop_totals_of(const struct walk *of_totals, const struct loop *loop,
                                  const struct time_split *whole, bool has_start)
{
    const struct loop_part *regular = loop->parts->pdata[0];
    EACH_PTR(const struct loop_part, part, loop->parts)
        regular = regular->count < 1 && part->count > regular->count ? part : regular;
    struct command_figures total = total_of(of_totals, regular->name, regular->direction);
    struct loop_totals totals = {
        .iterations = (uint64_t)MIN((double)total.tally.count / regular->count + 0.5, 1e18),
        .enqueues = {has_start ? loop->enqueued_ns : total.first_ns, total.last_ns}};
    EACH_ROW(const struct command_figures, row, &of_totals->totals->figures.commands)
        totals.commands += row->tally.count;
    add_outside(&totals, of_totals, loop->has_queues, whole);
    return totals;
}
