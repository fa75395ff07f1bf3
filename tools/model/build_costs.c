#include "model/build_costs.h"

enum {
    SHORTEST_COMPILE_NS = 15000000, /* a shorter stall may be the scheduler's doing */
    MOST_SHAPES = 1 << 16,
    RECENT_STALLS = 32,
};

/* What a driver may compile a kernel anew for. */
struct shape {
    const struct kernel *kernel;
    const struct device *device;
    uint64_t chosen, sizes[3];
};

struct stall {
    const struct build *build;
    struct span span;
};

struct build_costs {
    struct pool *pool;
    const struct catalog *catalog;
    GHashTable *by_build;
    uint64_t newest_build; /* the id, among the calls so far */
    GHashTable *shapes;
    GArray *stalls;
    int64_t devices_idle_ns; /* since when */
};

KEY_FUNCTIONS(shape, sizeof(struct shape))

struct build_costs *build_costs_new(const struct catalog *catalog)
{
    struct pool *pool = pool_new();
    return POOL_NEW(pool, build_costs, pool, catalog, pool_table(pool, NULL, NULL), 0,
                    pool_table(pool, hash_shape, same_shape), POOL_ARRAY(pool, struct stall),
                    INT64_MIN);
}

static struct build_cost *cost_of(struct build_costs *costs, const struct build *build)
{
    struct build_cost *cost = g_hash_table_lookup(costs->by_build, build);
    if (!cost) {
        cost = POOL_NEW(costs->pool, build_cost, .catalog = costs->catalog, .build = build);
        g_hash_table_insert(costs->by_build, (void *)build, cost);
    }
    return cost;
}

void build_costs_add_call(struct build_costs *costs, const struct walk *walk,
                          const struct ocltrace_call *call)
{
    const struct ocltrace_function *function = call->function;
    costs->newest_build = MAX(costs->newest_build, call->build);

    bool may_compile = (function->api_class == CLASS_PROGRAM && function->action == ACTION_QUERY) ||
                       (function->api_class == CLASS_KERNEL && function->action == ACTION_CREATE);
    const struct object *program =
        may_compile ? objects_find(walk->objects, ocltrace_arg_by_name(call, "program")->number)
                    : NULL;
    if (!program)
        return;
    const struct build *build =
        catalog_latest_build(catalog_program(costs->catalog, program->id), costs->newest_build + 1);
    if (build)
        cost_of(costs, build)->later_calls_ns += (uint64_t)(call->end_ns - call->start_ns);
}

static bool is_first_of_shape(struct build_costs *costs, const struct work *work)
{
    struct shape shape = {work->kernel, work->device, .chosen = work->size.local[0] != 0};
    memcpy(shape.sizes, shape.chosen ? work->size.local : work->size.global, sizeof shape.sizes);
    return !g_hash_table_contains(costs->shapes, &shape) &&
           g_hash_table_size(costs->shapes) < MOST_SHAPES &&
           g_hash_table_add(costs->shapes, POOL_COPY(costs->pool, &shape));
}

/* In the enqueue call, or between the command's submission and its start. */
static struct span stall_of(const struct work *work, int64_t idle_ns)
{
    struct span call = {work->call_start_ns, work->call_end_ns};
    if (work->outcome != WORK_TIMED)
        return (struct span){0};
    call.end_ns = MIN(call.end_ns, work->start_ns);
    struct span submitted = {MAX(work->submit_ns, idle_ns), work->start_ns};
    return span_length(call) > span_length(submitted) ? call : submitted;
}

/* Another queue's times can come later, and show that a launch was only waiting for its turn. */
static void shorten_stalls(GArray *stalls, const struct work *work)
{
    for (guint i = stalls->len; i > 0 && stalls->len - i < RECENT_STALLS; i--) {
        struct span *stall = &g_array_index(stalls, struct stall, i - 1).span;
        if (stall->end_ns <= work->start_ns)
            return;
        stall->start_ns = MAX(stall->start_ns, work->end_ns);
    }
}

struct span build_costs_add_work(struct build_costs *costs, const struct work *work)
{
    int64_t idle_ns = costs->devices_idle_ns;
    if (work->outcome == WORK_TIMED) {
        costs->devices_idle_ns = MAX(idle_ns, work->end_ns);
        shorten_stalls(costs->stalls, work);
    }
    if (!work->kernel || !work->kernel->build || !is_first_of_shape(costs, work))
        return (struct span){0};
    struct span stall = stall_of(work, idle_ns);
    if (span_length(stall) < SHORTEST_COMPILE_NS)
        return (struct span){0};
    g_array_append_vals(costs->stalls, &(struct stall){work->kernel->build, stall}, 1);
    return stall;
}

void build_costs_finish(struct build_costs *costs, GArray *results)
{
    EACH_VAL(const struct stall, stall, costs->stalls)
        if (span_length(stall->span) >= SHORTEST_COMPILE_NS)
            cost_of(costs, stall->build)->first_launch_ns += span_length(stall->span);
    for (guint i = 0; i < costs->catalog->builds->len; i++)
        g_array_append_vals(results, cost_of(costs, costs->catalog->builds->pdata[i]), 1);
    pool_free(costs->pool);
}
