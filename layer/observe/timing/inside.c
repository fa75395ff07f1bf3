#include "observe/timing/inside.h"

#include "observe/messages.h"
#include "observe/timing/copies.h"
#include "observe/timing/quiet.h"
#include "observe/timing/slots.h"
#include "observe/timing/times.h"
#include "record/config.h"
#include "record/hook.h"
#include "record/own_time.h"

enum {
    FREQUENT_LAUNCHES = 8,
    BUILDS_SHARE = 6,           /* building copies may take one part in so many of the run... */
    BUILD_NS = 5 * 1000 * 1000, /* ...and with the driver's cache cold, takes about this... */
    BUILD_NS_A_BYTE = 500,      /* ...and this for the PTX */
    PROGRESS_EVERY = 256,       /* launches between looks at how far the device has got */
    NARROW_ITEMS = 1024,
    WIDE_ITEMS = 1 << 20,
    WIDE_PERIOD = 8,
    LEAST_CYCLES = 1024,        /* about half a microsecond... */
    ITEMS_A_CYCLE = 4096,       /* ...plus a few per cent of what starting the work-items takes */
    MOST_GROUPS_ACROSS = 65535, /* in y and z; the driver makes several launches of more */
};

/* A copy that waits for a quiet moment, which may never come just before its own launch. */
static struct wish {
    struct copy *copy;
    struct queue *queue;
} wish; /* under LOCK_OBJECTS, with a use of each */
static atomic_bool has_wish, is_prepared;

struct shape {
    uint64_t items; /* 0 for a launch that no copy can take */
    size_t group;   /* 0 if the driver chooses */
};

static struct shape shape_of(const struct call *call)
{
    const size_t *global = POINTER(call, clEnqueueNDRangeKernel, global_work_size);
    const size_t *local = POINTER(call, clEnqueueNDRangeKernel, local_work_size);
    uint64_t dimensions = ARG(call, clEnqueueNDRangeKernel, work_dim);
    struct shape shape = {global && dimensions - 1 < 3, local != NULL};
    for (size_t i = 0; shape.items && i < dimensions; i++) {
        uint64_t most =
            (i ? MOST_GROUPS_ACROSS : INT32_MAX) * (uint64_t)(local && i ? local[i] : 1);
        shape.items *= global[i] <= most ? global[i] : 0;
        shape.group *= local ? local[i] : 0;
    }
    return shape;
}

/* Times that the program reads for itself must be the original's. */
static struct copy *copy_of(const struct call *call, struct kernel *kernel)
{
    const struct queue *queue = call->command->queue;
    bool times_itself = ARG(call, clEnqueueNDRangeKernel, event) && !queue->hides_profiling;
    return kernel && queue->in_order && !times_itself ? copies_of(kernel, queue->loader) : NULL;
}

static bool is_ready(const struct copy *copy, const struct queue *queue)
{
    return copy->state == COPY_REFUSED || (copy->state == COPY_BUILT && slots_of_queue(queue));
}

/* How long copies take tells whether the driver has them in its cache. */
static _Atomic uint64_t spent_ns, cold_ns = BUILD_NS;

static bool is_affordable(uint64_t if_cold_ns)
{
    uint64_t likely_ns =
        (uint64_t)((double)if_cold_ns * (double)(spent_ns + BUILD_NS) / (double)cold_ns);
    return config.settings.timing == TIMING_INSIDE ||
           (spent_ns + likely_ns) * BUILDS_SHARE <= clock_ns_since_origin() + likely_ns;
}

static void make_ready(struct copy *copy, struct queue *queue, struct thread *thread)
{
    uint64_t if_cold_ns =
        copy->state == COPY_BUILT ? 0 : BUILD_NS + copy->ptx_size * BUILD_NS_A_BYTE;
    if (!is_affordable(if_cold_ns) || !quiet_is_now(thread))
        return;
    uint64_t start = clock_ticks(), start_ns = clock_ns_since_origin();
    cl_context context = query_handle(
        ABOUT(queue->loader, clGetCommandQueueInfo, queue->object.handle), CL_QUEUE_CONTEXT);
    messages_mute(true);
    copies_build(copy, context, queue->device);
    if (copy->state == COPY_BUILT && !slots_of_queue(queue))
        slots_open(queue, context, copy->program);
    messages_mute(false);
    spent_ns += clock_ns_since_origin() - start_ns;
    cold_ns += if_cold_ns;
    own_time_since(thread, start);
}

/* Returns the wish that it replaces. */
static struct wish swap_wish(struct wish new)
{
    lock_take(LOCK_OBJECTS);
    struct wish old = wish;
    wish = new;
    has_wish = new.copy;
    lock_drop(LOCK_OBJECTS);
    return old;
}

static void drop_wish(struct wish old)
{
    objects_drop(old.copy);
    objects_drop(old.queue);
}

/* It is tried once, on a queue that has just been waited for. */
static OUT_OF_LINE void grant_wish(struct queue *queue, struct thread *thread)
{
    struct wish old = swap_wish((struct wish){0});
    if (old.queue == queue)
        make_ready(old.copy, queue, thread);
    drop_wish(old);
}

static void want(struct copy *copy, const struct kernel *kernel, const struct call *call)
{
    struct queue *queue = call->command->queue;
    if (copy->state == COPY_NONE) {
        uint64_t start = clock_ticks();
        copies_write(copy, kernel, queue->device);
        own_time_since(call->thread, start);
    }
    if (!is_ready(copy, queue))
        make_ready(copy, queue, call->thread);
    if (!is_ready(copy, queue))
        drop_wish(swap_wish((struct wish){objects_use(copy), objects_use(queue)}));
}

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

/* What the driver says of a copy is not for the program: the original will be tried instead. */
static bool launch(struct call *call, struct copy_handle *handle)
{
    uint64_t *kernel = &ARG(call, clEnqueueNDRangeKernel, kernel), original = *kernel;
    *kernel = (uintptr_t)handle->kernel;
    messages_mute(true);
    hook_proceed(call);
    messages_mute(false);
    *kernel = original;
    copies_give_back(handle);
    return call->status == CL_SUCCESS;
}

/* Stamps slow a launch of many work-groups by a few per cent. That matters only while the device is
 * behind, and then a sample of the launches is enough. */
static uint32_t period_of(const struct slots *slots, struct shape shape)
{
    return shape.items >= WIDE_ITEMS && config.settings.timing != TIMING_INSIDE &&
                   slots_are_behind(slots)
               ? WIDE_PERIOD
               : 1;
}

static struct sample_group *group_of(const struct call *call, struct copy *copy, struct shape shape)
{
    uint64_t size = shape.items * 1031 + shape.group;
    if (UNLIKELY(atomic_load_explicit(&copy->latest_size, memory_order_relaxed) != size ||
                 shape.items >= WIDE_ITEMS)) {
        struct sample_group *group = sampling_group(call, call->command->queue->device);
        atomic_store_explicit(&copy->latest_group, group, memory_order_relaxed);
        atomic_store_explicit(&copy->latest_size, size, memory_order_relaxed);
        return group;
    }
    return atomic_load_explicit(&copy->latest_group, memory_order_relaxed);
}

static bool launch_stamped(struct call *call, struct copy *copy, const struct kernel *kernel,
                           struct shape shape, struct sample_group *group)
{
    static const struct command_client client = {.settle = settle};
    struct queue *queue = call->command->queue;
    struct slots *slots = slots_of_queue(queue);
    if (UNLIKELY(slots->taken % PROGRESS_EVERY == 0) && queue->flight.count >= PROGRESS_EVERY)
        commands_complete(queue, call->thread,
                          (struct completion){slots_progress(slots), .ticks = clock_ticks()});
    struct slot *slot = slots_take(slots, call->command->mark);
    if (!slot)
        return false;
    uint64_t cycles = LEAST_CYCLES + shape.items / ITEMS_A_CYCLE;
    struct ptx_argument ours = {(uintptr_t)slots_stamps(slots, slot),
                                cycles < UINT32_MAX ? (uint32_t)cycles : UINT32_MAX,
                                shape.items > NARROW_ITEMS};
    struct copy_handle *handle = copies_take(copy, kernel, &ours);
    if (!handle || !launch(call, handle)) {
        slots_free(slots, slot);
        return false;
    }
    slot->group = group;
    call->command->may_be_long = !sampling_is_brief(group);
    times_expect(call, &client, slot);
    return true;
}

static bool launch_or_skip(struct call *call, struct copy *copy, const struct kernel *kernel,
                           struct shape shape)
{
    struct sample_group *group = group_of(call, copy, shape);
    uint32_t period = period_of(slots_of_queue(call->command->queue), shape);
    if (LIKELY(period == 1) || !sampling_is_brief(group))
        return launch_stamped(call, copy, kernel, shape, group);
    struct sample sample = sampling_draw(period);
    if (!sample.timed)
        hook_proceed(call);
    else if (!launch_stamped(call, copy, kernel, shape, group))
        return false;
    if (call->status == CL_SUCCESS)
        sampling_add_extras(call, group, sample);
    return true;
}

bool inside_launch(struct call *call)
{
    struct queue *queue = call->command->queue;
    if (UNLIKELY(has_wish) && !queue->flight.count)
        grant_wish(queue, call->thread);
    struct kernel *kernel = kernels_find(POINTER(call, clEnqueueNDRangeKernel, kernel));
    struct copy *copy = copy_of(call, kernel);
    struct shape shape = copy ? shape_of(call) : (struct shape){0};
    if (!shape.items)
        return false;
    if (UNLIKELY(!is_ready(copy, queue)) &&
        (config.settings.timing == TIMING_INSIDE ||
         (copy->launches >= FREQUENT_LAUNCHES && sampling_is_brief(group_of(call, copy, shape)))))
        want(copy, kernel, call);
    /* The copy may have fewer registers, and so accept a work-group that the original refuses. */
    const struct slots *slots = slots_of_queue(queue);
    return copy->state == COPY_BUILT &&
           (shape.group <= copy->limits[0] || shape.group <= copy->largest_group) && slots &&
           slots->stamps && !kernel->has_exec_info && launch_or_skip(call, copy, kernel, shape);
}

void inside_consider(struct call *call)
{
    struct copy *copy = copy_of(call, kernels_find(POINTER(call, clEnqueueNDRangeKernel, kernel)));
    if (!copy)
        return;
    if (copy->launches < FREQUENT_LAUNCHES)
        copy->launches++;
    size_t group = shape_of(call).group;
    if (group > copy->largest_group)
        copy->largest_group = group;
}

static bool wants(enum call_id id)
{
    return id == CALL_clReleaseCommandQueue && is_prepared;
}

/* Launches without an event cannot be watched, so a queue that goes gets a marker behind them. */
static void around(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    struct command marker = {queue, .is_watched = true};
    bool is_last = queue && queue->object.references == 1;
    if (is_last && has_wish)
        drop_wish(swap_wish((struct wish){0}));
    if (is_last && slots_of_queue(queue) && queue->flight.count) {
        marker.mark = commands_mark(queue);
        if (DRIVER(queue->loader, clEnqueueMarker)(queue->object.handle, &marker.event) ==
            CL_SUCCESS)
            commands_add(&marker, call->thread);
    }
    hook_proceed(call);
}

HOOK(inside, .stage = STAGE_DRIVER, .wants = wants, .around = around);

void inside_prepare(void)
{
    kernels_follow_arguments();
    events_follow_user_events();
    is_prepared = true;
    hook_widen(&inside_hook);
}
