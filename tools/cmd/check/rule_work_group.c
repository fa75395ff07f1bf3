/* A device runs work-items in bundles of the kernel's preferred multiple, so a smaller work-group
 * leaves lanes idle. The cost is the idle lanes' share of the kernel's time, where filling them
 * is known to pay. */
#include "cmd/check/rule.h"
#include "common/api/opencl.h"
#include "model/occupancy.h"
#include "output/rerun.h"

enum {
    LEAST_GROUPS_A_UNIT = 64, /* fewer may all run at once, however they are grouped */
    NARROWEST_VECTOR = 8,
    SHORT_ITEM_NS = 12,
    INTEL_SHORT_GROUP_NS = 250,
};

/* A processor has lanes only where its compiler turns work-items into vectors, which no query
 * tells. But a work-group that takes little longer than an empty one is sure to be too small. */
static bool would_pay(const struct work *work, uint64_t group, uint64_t groups_a_unit)
{
    const struct device *device = work->device;
    if (!(device->type & CL_DEVICE_TYPE_CPU))
        return true;
    uint64_t group_ns = work->duration_ns / groups_a_unit;
    if (device->platform && g_str_equal(device->platform->name, "Intel(R) OpenCL"))
        return group_ns <= INTEL_SHORT_GROUP_NS;
    return group == 1 && group_ns <= SHORT_ITEM_NS;
}

static void suggest(struct inspection *in, struct occurrence *seen, const struct work *work,
                    const struct kernel_use *use)
{
    uint64_t better = occupancy_better_group(work->device, use, &work->size);
    if (better && !work->kernel->has_namesake)
        seen->command =
            rerun_command(in->walk->process,
                          CHANGES({SETTING_work_group,
                                   words_intern("%s=%u", work->kernel->name, (unsigned)better)}));
    bool is_chosen = !work->size.local[0] && !use->required_work_group;
    seen->advice = words_intern(
        "%sUse a multiple of %s%s",
        is_chosen ? "The driver chose that size, as a divisor of the first dimension. " : "",
        units_count(use->preferred_multiple).text,
        seen->command
            ? ". To try that without changing the program, run this and check its results:"
            : ", with the global size rounded up to suit.");
}

static void finished(struct inspection *in, const struct work *work)
{
    if (!work->kernel || !work->device)
        return;
    const struct kernel_use *use = catalog_kernel_use(work->kernel, work->device);
    struct geometry launch = occupancy_geometry(work->device, use, &work->size);
    uint64_t groups_a_unit = occupancy_groups(launch) / MAX(work->device->compute_units, 1);
    if (!use || groups_a_unit < LEAST_GROUPS_A_UNIT || launch.group > use->preferred_multiple / 2 ||
        (work->device->type & CL_DEVICE_TYPE_CPU && launch.group >= NARROWEST_VECTOR))
        return;
    struct occurrence_key key = {work->kernel->name,
                                 .numbers = {launch.group, use->preferred_multiple}};
    struct occurrence *seen = rule_count(in, key, work->stack, work->call_start_ns);
    if (seen->is_new)
        suggest(in, seen, work, use);
    if (work->outcome != WORK_TIMED)
        return;
    uint64_t weight = MAX(work->period, 1);
    double idle_share = 1 - (double)launch.group / (double)use->preferred_multiple;
    seen->cost_ns += (uint64_t)((double)work->duration_ns * idle_share) * weight;
    seen->excused += weight;
    seen->is_confirmed |= would_pay(work, launch.group, groups_a_unit);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    const char *what = words_intern(
        "%s ran %s in work-groups of %s where the device prefers a multiple of %s",
        seen->key.subject, rule_times(seen->count), words_count(seen->key.numbers[0], "item"),
        units_count(seen->key.numbers[1]).text);
    /* `excused` holds how many launches the timed ones stand for, which is right only on average.
     */
    struct occurrence whole = *seen;
    whole.cost_ns = (uint64_t)MIN(
        (double)seen->cost_ns * (double)seen->count / (double)MAX(seen->excused, 1), 0x1p62);
    if (!seen->is_confirmed)
        rule_find_harmless(report, seen, "%s. The trace cannot tell whether that cost anything.",
                           what);
    else
        rule_find_waste(report, &whole, seen->advice, "%s", what);
}

RULE(.id = "work-group-size", .finished = finished, .describe = describe)
