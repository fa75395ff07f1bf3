/* The same source or binary, built again with the same options for the same devices. */
#include "cmd/check/rule.h"
#include "model/build_groups.h"
#include "model/time_range.h"
#include "trace/string_hash.h"

struct builds {
    struct compiles *compiles;
    GHashTable *contexts; /* the number of each binary's, by its struct program */
};

static void begin(struct inspection *in)
{
    *(struct builds *)in->state =
        (struct builds){compiles_new(SIZE_MAX), g_hash_table_new(NULL, NULL)};
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    struct builds *builds = in->state;
    const struct ocltrace_call *call = &event->call;
    compiles_add_call(builds->compiles, in->walk->objects, call);
    if (!call->program || !g_str_equal(call->function->name, "clCreateProgramWithBinary"))
        return;
    const struct object *context =
        objects_look_up(in->walk->objects, ocltrace_arg_by_name(call, "context")->number);
    if (context)
        g_hash_table_insert(builds->contexts,
                            (void *)catalog_program(in->walk->catalog, call->program),
                            (void *)(uintptr_t)context->number);
}

static void finished(struct inspection *in, const struct work *work)
{
    compiles_add_work(((struct builds *)in->state)->compiles, work);
}

static const char *targets_of(const struct build *build, const void *context)
{
    g_autoptr(GString) devices = g_string_new("");
    if (context)
        g_string_printf(devices, "%p", context);
    EACH_VAL(const struct build_target, target, build->targets)
        g_string_append_printf(devices, " %p", (const void *)target->device);
    return string_intern(devices->str);
}

static void end(struct inspection *in)
{
    struct builds *builds = in->state;
    struct build_groups groups = build_groups_new(true);
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct build_cost));
    const struct digest *totals = in->walk->totals;
    build_costs_of(in->walk->catalog,
                   totals ? totals->figures.compiles : compiles_lists(builds->compiles),
                   TIME_RANGE_ALL, costs);
    compiles_free(builds->compiles);
    g_autoptr(GHashTable) kernels =
        g_hash_table_new(NULL, NULL); /* only a code's first build has them */
    EACH_VAL(const struct build_cost, cost, costs) {
        const struct build *build = cost->build;
        if (build->kernel)
            g_hash_table_insert(kernels, GUINT_TO_POINTER(build->code), (void *)build->kernel);
        const void *context = totals ? NULL : g_hash_table_lookup(builds->contexts, build->program);
        const struct build_group *group =
            build_is_repeatable(build, context != NULL)
                ? build_groups_add(&groups, cost, targets_of(build, context))
                : NULL;
        if (group && group->count > 1) {
            struct occurrence_key key = {
                g_hash_table_lookup(kernels, GUINT_TO_POINTER(build->code)),
                build->options,
                {build->program->blob, context != NULL}};
            uint64_t repeats = MIN(build->count, group->count - 1);
            rule_count_many(in, key, rule_build_stack(in, build), build->start_ns, repeats)
                ->cost_ns += build_cost_total(cost) / build->count * repeats;
        }
    }
    build_groups_clear(&groups);
    g_hash_table_unref(builds->contexts);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    bool is_binary = seen->key.numbers[1];
    rule_find_waste(
        report, seen,
        is_binary ? "Keep the program and its kernels. That also saves the time to fetch the "
                    "binary, which this cost leaves out."
                  : "Keep the program and its kernels. For another context, create the program "
                    "from the first one's binary.",
        "%s was rebuilt %s with the same %s, options and device",
        seen->key.subject ? words_intern("The program that holds %s", seen->key.subject)
                          : "A program",
        rule_times(seen->count), is_binary ? "binary" : "source");
}

RULE(.id = "repeated-build", .reads_totals = true, .state_size = sizeof(struct builds),
     .begin = begin, .wants = compiles_wants, .call = take_call, .finished = finished, .end = end,
     .describe = describe)
