/* A device runs work-items in bundles of the kernel's preferred multiple, so a work-group of any
 * other size leaves lanes idle. The cost is the idle lanes' share of the kernel's time. */
#include "cmd/check/rule.h"

enum {
    FEWEST_BUNDLES = 4, /* a launch with less work has nothing to regroup */
    LEAST_IDLE_PERCENT = 10,
};

static double idle_share(uint64_t group, uint64_t multiple)
{
    double idle = (double)((multiple - group % multiple) % multiple);
    return idle / ((double)group + idle);
}

static void finished(struct inspection *in, const struct work *work)
{
    if (!work->kernel || !work->device || !work->size.local[0])
        return;
    const struct kernel_use *use = catalog_kernel_use(work->kernel, work->device);
    uint64_t group = 1, items = 1;
    for (unsigned i = 0; i < work->size.dimensions; i++) {
        group *= work->size.local[i];
        items *= work->size.global[i];
    }
    if (!use || use->preferred_multiple < 2 || items / FEWEST_BUNDLES < use->preferred_multiple ||
        !group || idle_share(group, use->preferred_multiple) * 100 < LEAST_IDLE_PERCENT)
        return;
    struct occurrence_key key = {work->kernel->name, .numbers = {group, use->preferred_multiple}};
    struct occurrence *seen = rule_count(in, key, work->stack, work->call_start_ns);
    if (work->outcome == WORK_TIMED) {
        double idle_ns = (double)work->duration_ns * idle_share(group, use->preferred_multiple);
        seen->cost_ns += (uint64_t)idle_ns * MAX(work->period, 1);
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    uint64_t group = seen->key.numbers[0], multiple = seen->key.numbers[1];
    const char *advice = words_intern(
        "Up to %.0f%% of the lanes are idle, and the cost is that share of the kernel's time. Use "
        "a multiple of %s, or pass NULL and let the driver choose.",
        100 * idle_share(group, multiple), units_count(multiple).text);
    if (seen->cost_ns)
        rule_find_waste(report, seen, advice,
                        "%s ran %s in work-groups of %s where the device prefers a multiple of %s",
                        seen->key.subject, rule_times(seen->count), words_count(group, "item"),
                        units_count(multiple).text);
}

RULE(.id = "work-group-size", .finished = finished, .describe = describe)
