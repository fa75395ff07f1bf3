/* The same source, built again with the same options for the same devices. */
#include "cmd/check/rule.h"
#include "model/build_costs.h"
#include "trace/string_hash.h"

static struct build_costs **costs_of(struct inspection *in)
{
    return in->state;
}

static void begin(struct inspection *in)
{
    *costs_of(in) = build_costs_new(in->walk->catalog);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    build_costs_add_call(*costs_of(in), in->walk, &event->call);
}

static void finished(struct inspection *in, const struct work *work)
{
    build_costs_add_work(*costs_of(in), work);
}

/* Only source is sure to give the same code: IL has constants to set, and a compile has headers. */
static char *identity_of(const struct build *build)
{
    if (build->status != BUILD_SUCCESS || !g_str_equal(build->step, "build") || !build->program ||
        !build->program->blob || !g_str_equal(build->program->origin, "source"))
        return NULL;
    GString *identity = g_string_new("");
    g_string_printf(identity, "%" G_GUINT64_FORMAT " %p", build->program->blob,
                    (const void *)build->options);
    for (guint i = 0; i < build->targets->len; i++)
        g_string_append_printf(
            identity, " %p",
            (const void *)g_array_index(build->targets, struct build_target, i).device);
    return g_string_free(identity, FALSE);
}

static void end(struct inspection *in)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) costs = g_array_new(FALSE, FALSE, sizeof(struct build_cost));
    build_costs_finish(*costs_of(in), costs);
    for (guint i = 0; i < costs->len; i++) {
        const struct build_cost *cost = &g_array_index(costs, struct build_cost, i);
        const struct build *build = cost->build;
        g_autofree char *identity = identity_of(build);
        const struct build_cost *first = identity ? g_hash_table_lookup(firsts, identity) : NULL;
        if (first) {
            struct occurrence_key key = {first->kernel, build->options, {build->program->blob}};
            rule_count(in, key, rule_build_stack(in, build), build->start_ns)->cost_ns +=
                build_cost_total(cost);
        } else if (identity) {
            g_hash_table_insert(firsts, g_steal_pointer(&identity), (void *)cost);
        }
    }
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

RULE(.id = "repeated-build", .state_size = sizeof(struct build_costs *), .begin = begin,
     .call = take_call, .finished = finished, .end = end, .describe = describe)
