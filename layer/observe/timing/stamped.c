#include "observe/timing/stamped.h"

#include "observe/messages.h"
#include "observe/timing/times.h"
#include "record/process.h"

enum {
    LEAST_CYCLES = 1024,        /* about half a microsecond... */
    ITEMS_A_CYCLE = 4096,       /* ...plus a few per cent of what starting the work-items takes */
    MOST_GROUPS_ACROSS = 65535, /* in y and z; the driver makes several launches of more */
};

/* Everything that a usual launch calls is inlined into one straight run of code, since the driver
 * leaves little of ours in the processor's caches. */
#define STRAIGHT __attribute__((flatten))

atomic_bool stamped_is_held_up;

/* A launch that has not ended when its queue fails is the one at fault, or one that never ran. */
static void settle(const struct command *command, struct thread *thread, const struct outcome *told)
{
    struct slots *slots = slots_of_queue(command->queue);
    struct slot *slot = command->data;
    struct ptx_stamps stamps = *slots_stamps(slots, slot);
    struct outcome outcome = *told;
    if (told->end == COMMAND_FAILED && !stamps.start) {
        outcome.status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    } else if (stamps.start && stamps.end &&
               (told->end != COMMAND_FAILED || slots_progress(slots) >= slot->mark)) {
        outcome.end = COMMAND_STAMPED_INSIDE;
        outcome.at[STAMP_START] = stamps.start;
        outcome.at[STAMP_END] = stamps.end > stamps.start ? stamps.end : stamps.start;
    }
    times_write(command, slot->group, thread, &outcome);
    slots_free(slots, slot);
}

const struct command_client stamped_client = {.settle = settle};

struct shape shape_of(const uint64_t *args)
{
    const size_t *global = call_as_pointer(args[clEnqueueNDRangeKernel_global_work_size]);
    const size_t *local = call_as_pointer(args[clEnqueueNDRangeKernel_local_work_size]);
    uint64_t dimensions = args[clEnqueueNDRangeKernel_work_dim];
    if (UNLIKELY(!global || dimensions - 1 >= 3 || global[0] > INT32_MAX))
        return (struct shape){0};
    struct shape shape = {global[0], local ? local[0] : 0};
    for (size_t i = 1; i < dimensions; i++) {
        shape.items *=
            global[i] <= MOST_GROUPS_ACROSS * (uint64_t)(local ? local[i] : 1) ? global[i] : 0;
        shape.group *= local ? local[i] : 0;
    }
    return shape;
}

/* The copy may have fewer registers, and so accept a work-group that the original refuses. */
bool stamped_is_possible(const struct stamped *stamped)
{
    const struct copy *copy = stamped->copy;
    const struct slots *slots = slots_of_queue(stamped->queue);
    return LIKELY(
        copy->state == COPY_BUILT && slots && slots->stamps && !stamped->kernel->has_exec_info &&
        (stamped->shape.group <= copy->limits[0] || stamped->shape.group <= copy->largest_group));
}

bool stamped_begin(struct stamped *stamped)
{
    struct slots *slots = slots_of_queue(stamped->queue);
    if (UNLIKELY(!(stamped->slot = slots_take(slots, stamped->mark))))
        return false;
    stamped->slot->group = stamped->group;
    struct ptx_argument ours =
        ptx_argument((uintptr_t)slots_stamps(slots, stamped->slot),
                     LEAST_CYCLES + stamped->shape.items / ITEMS_A_CYCLE,
                     ptx_is_wide(stamped->shape.items, stamped->shape.group));
    messages_mute(true);
    stamped->handle = copies_take(stamped->copy, stamped->kernel, &ours);
    return LIKELY(stamped->handle) || stamped_end(stamped, CL_INVALID_KERNEL_ARGS);
}

bool stamped_end(const struct stamped *stamped, cl_int status)
{
    messages_mute(false);
    if (LIKELY(stamped->handle))
        copies_give_back(stamped->handle);
    if (UNLIKELY(status != CL_SUCCESS))
        slots_free(slots_of_queue(stamped->queue), stamped->slot);
    return status == CL_SUCCESS;
}

static struct known_shape *place_of(struct copy *copy, struct shape shape, uint64_t *key)
{
    *key = (shape.items * 1031 + shape.group) * 0x9e3779b97f4a7c15U;
    return &copy->shapes[(*key >> 40) % COUNT_OF(copy->shapes)];
}

/* Threads that race may pair a shape with another's group, which only tells whether it is brief. */
void stamped_remember(struct copy *copy, struct shape shape, struct sample_group *group)
{
    uint64_t key;
    struct known_shape *known = place_of(copy, shape, &key);
    atomic_store_explicit(&known->group, group, memory_order_relaxed);
    atomic_store_explicit(&known->key, key, memory_order_relaxed);
}

STRAIGHT bool stamped_begin_usual(struct stamped *stamped, const uint64_t *args)
{
    struct queue *queue = stamped->queue =
        queues_find(call_as_pointer(args[clEnqueueNDRangeKernel_queue]));
    const struct slots *slots = queue ? slots_of_queue(queue) : NULL;
    if (!slots ||
        UNLIKELY(slots_are_due(slots) || !queue->in_order ||
                 (queue->hides_profiling && !queue->profiling_paused) || stamped_is_held_up))
        return false;
    /* Times that the program reads for itself must be the original's. */
    if ((args[clEnqueueNDRangeKernel_event] && !queue->hides_profiling) ||
        (args[clEnqueueNDRangeKernel_wait_list] && commands_may_tie(queue)))
        return false;
    stamped->kernel = kernels_find(call_as_pointer(args[clEnqueueNDRangeKernel_kernel]));
    if (UNLIKELY(!stamped->kernel || !(stamped->copy = copies_of(stamped->kernel, queue->loader))))
        return false;
    uint64_t key;
    stamped->shape = shape_of(args);
    const struct known_shape *known = place_of(stamped->copy, stamped->shape, &key);
    stamped->group = known->group;
    stamped->mark = commands_mark(queue);
    return LIKELY(stamped->shape.items && known->key == key && sampling_is_brief(stamped->group)) &&
           stamped_is_possible(stamped) && stamped_begin(stamped);
}

void stamped_put_in_flight(const struct stamped *stamped, uint64_t id, const cl_event *event,
                           struct thread *thread)
{
    commands_add(&(struct command){stamped->queue, &stamped_client, .id = id, .data = stamped->slot,
                                   .mark = stamped->mark,
                                   .entry = events_add(event, stamped->queue, stamped->mark)},
                 thread);
}
