#include "common/model/compiles.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"

#include <sys/param.h>

enum { MOST_SHAPES = 1 << 16, RECENT_STALLS = 32, RECENT_SHAPES = 64 };

/* What a driver may compile a kernel anew for. */
struct shape {
    struct {
        uint64_t kernel_id, device_id, chosen, sizes[3];
    } key;
};

struct compiles {
    struct compile_lists lists;
    struct table calls, shapes;
    const struct shape *recent_shapes[RECENT_SHAPES]; /* by the kernel */
    size_t most_programs;
    uint64_t newest_build_id; /* among the calls so far */
    int64_t devices_idle_ns;  /* since when */
};

struct compiles *compiles_new(size_t most_programs)
{
    struct compiles compiles = {.calls = TABLE_OF(struct compile_calls, key),
                                .shapes = TABLE_OF(struct shape, key),
                                .most_programs = most_programs,
                                .devices_idle_ns = INT64_MIN};
    return heap_copy(&compiles, sizeof compiles);
}

void compiles_free(struct compiles *compiles)
{
    table_clear(&compiles->calls, free);
    table_clear(&compiles->shapes, free);
    array_clear(&compiles->lists.calls);
    array_free_each(&compiles->lists.stalls);
    free(compiles);
}

struct compile_lists compiles_lists(const struct compiles *compiles)
{
    return compiles->lists;
}

static bool may_compile(const struct ocltrace_function *function)
{
    return (function->api_class == CLASS_PROGRAM && function->action == ACTION_QUERY) ||
           (function->api_class == CLASS_KERNEL && function->action == ACTION_CREATE);
}

bool compiles_wants(const struct ocltrace_function *function)
{
    return function->api_class == CLASS_PROGRAM || may_compile(function);
}

void compiles_add_call(struct compiles *compiles, struct objects *objects,
                       const struct ocltrace_call *call)
{
    const struct ocltrace_function *function = call->function;
    compiles->newest_build_id = MAX(compiles->newest_build_id, call->build);
    const struct object *program =
        may_compile(function)
            ? objects_look_up(objects, ocltrace_arg_by_name(call, "program")->number)
            : NULL;
    if (!program)
        return;
    struct compile_calls *calls =
        table_find_or_add(&compiles->calls, &compiles->lists.calls,
                          (uint64_t[]){program->id, compiles->newest_build_id}, sizeof *calls,
                          compiles->most_programs);
    if (calls)
        calls->ns += (uint64_t)(call->end_ns - call->start_ns);
}

static bool is_first_of_shape(struct compiles *compiles, const struct work *work)
{
    struct shape shape = {{work->kernel_id, work->device_id, .chosen = work->size.local[0] != 0}};
    memcpy(shape.key.sizes, shape.key.chosen ? work->size.local : work->size.global,
           sizeof shape.key.sizes);
    const struct shape **recent = &compiles->recent_shapes[work->kernel_id % RECENT_SHAPES];
    if (!*recent || memcmp(*recent, &shape, sizeof shape) != 0)
        *recent = table_find(&compiles->shapes, &shape.key);
    if (*recent || compiles->shapes.count >= MOST_SHAPES)
        return false;
    table_add(&compiles->shapes, heap_copy(&shape, sizeof shape));
    return true;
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
static void shorten_stalls(struct array *stalls, const struct work *work)
{
    for (size_t i = stalls->count; i > 0 && stalls->count - i < RECENT_STALLS; i--) {
        struct span *stall = &ARRAY_AT(stalls, struct compile_stall *, i - 1)->span;
        if (stall->end_ns <= work->start_ns)
            return;
        stall->start_ns = MAX(stall->start_ns, work->end_ns);
    }
}

struct span compiles_add_work(struct compiles *compiles, const struct work *work)
{
    int64_t idle_ns = compiles->devices_idle_ns;
    if (work->outcome == WORK_TIMED) {
        compiles->devices_idle_ns = MAX(idle_ns, work->end_ns);
        shorten_stalls(&compiles->lists.stalls, work);
    }
    if (!work->kernel_id || !is_first_of_shape(compiles, work))
        return (struct span){0};
    struct compile_stall stall = {work->kernel_id, stall_of(work, idle_ns)};
    if (span_length(stall.span) < COMPILES_SHORTEST_STALL_NS)
        return (struct span){0};
    ARRAY_ADD(&compiles->lists.stalls, void *) = heap_copy(&stall, sizeof stall);
    return stall.span;
}
