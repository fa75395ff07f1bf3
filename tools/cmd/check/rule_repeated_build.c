/* The same source, built again with the same options for the same devices. */
#include "cmd/check/rule.h"
#include "model/build_groups.h"
#include "model/time_range.h"
#include "trace/string_hash.h"

static void begin(struct inspection *in)
{
    in->state = compiles_new(SIZE_MAX);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    compiles_add_call(in->state, in->walk->objects, &event->call);
}

static void finished(struct inspection *in, const struct work *work)
{
    compiles_add_work(in->state, work);
}

/* Only source is sure to give the same code: IL has constants to set, and a compile has headers. */
static bool is_repeatable(const struct build *build)
{
    return build->status == BUILD_SUCCESS && g_str_equal(build->step, "build") && build->program &&
           build->program->blob && g_str_equal(build->program->origin, "source");
}

static const char *devices_of(const struct build *build)
{
    g_autoptr(GString) devices = g_string_new("");
    EACH_VAL(const struct build_target, target, build->targets)
        g_string_append_printf(devices, " %p", (const void *)target->device);
    return string_intern(devices->str);
}

static void end(struct inspection *in)
{
    struct build_groups groups = build_groups_new(true);
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct build_cost));
    const struct digest *totals = in->walk->totals;
    build_costs_of(in->walk->catalog, totals ? totals->figures.compiles : compiles_lists(in->state),
                   TIME_RANGE_ALL, costs);
    compiles_free(in->state);
    EACH_VAL(const struct build_cost, cost, costs) {
        const struct build *build = cost->build;
        const struct build_group *group =
            is_repeatable(build) ? build_groups_add(&groups, cost, devices_of(build)) : NULL;
        if (group && group->count > 1) {
            struct occurrence_key key = {
                group->first.build->kernel, build->options, {build->program->blob}};
            uint64_t repeats = MIN(build->count, group->count - 1);
            rule_count_many(in, key, rule_build_stack(in, build), build->start_ns, repeats)
                ->cost_ns += build_cost_total(cost) / build->count * repeats;
        }
    }
    build_groups_clear(&groups);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find_waste(report, seen,
                    "Keep the program and its kernels. For another context, create the program "
                    "from the first one's binary.",
                    "%s was rebuilt %s with the same source, options and device",
                    seen->key.subject ? words_intern("The program that holds %s", seen->key.subject)
                                      : "A program",
                    rule_times(seen->count));
}

RULE(.id = "repeated-build", .reads_totals = true, .begin = begin, .wants = compiles_wants,
     .call = take_call, .finished = finished, .end = end, .describe = describe)
