#include "observe/timing/inside.h"

#include "observe/messages.h"
#include "observe/timing/jit.h"
#include "observe/timing/quiet.h"
#include "observe/timing/stamped.h"
#include "observe/timing/times.h"
#include "record/config.h"
#include "record/hook.h"
#include "record/own_time.h"

enum {
    FREQUENT_LAUNCHES = 8,
    BUILDS_SHARE = 6,           /* building copies may take one part in so many of the run... */
    BUILD_NS = 5 * 1000 * 1000, /* ...and with the driver's cache cold, takes about this... */
    BUILD_NS_A_BYTE = 500,      /* ...and this for the PTX */
};

/* A stamp keeps its warp on the GPU for longer, which delays the work-items that wait for its
 * place. On an H100 this many make two waves. */
enum { MOST_ITEMS = 500000 };
static const char too_wide[] = "that would slow its launches of over 500,000 work-items";

/* A copy that waits for a quiet moment, which may never come just before its own launch. */
static struct wish {
    struct copy *copy;
    struct queue *queue;
} wish; /* under LOCK_OBJECTS, with a use of each */
static atomic_bool is_prepared;

/* Times that the program reads for itself must be the original's. */
static struct copy *copy_of(const struct call *call, struct kernel *kernel)
{
    const struct queue *queue = call->command->queue;
    bool times_itself = call_role(call, ROLE_EVENT) && !queue->hides_profiling;
    return kernel && queue->in_order && !times_itself ? copies_of(kernel, queue->loader) : NULL;
}

static struct shape shape_of_launch(const struct call *call)
{
    return call->id == CALL_clEnqueueTask ? (struct shape){1, 1} : shape_of(call->args);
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
    if (!is_affordable(if_cold_ns) || !quiet_is_now(thread) || !jit_enter())
        return;
    uint64_t start = clock_ticks(), start_ns = clock_ns_since_origin();
    cl_context context = query_handle(
        ABOUT(queue->loader, clGetCommandQueueInfo, queue->object.handle), CL_QUEUE_CONTEXT);
    messages_mute(true);
    copies_build(copy, context, queue->device);
    if (copy->state == COPY_BUILT && !slots_of_queue(queue))
        slots_open(queue, context, copy->program);
    messages_mute(false);
    jit_leave();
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
    stamped_is_held_up = new.copy;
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
        if (!jit_enter()) /* the driver may compile only when it is asked for the binary */
            return;
        uint64_t start = clock_ticks();
        copies_write(copy, kernel, queue->device);
        jit_leave();
        own_time_since(call->thread, start);
    }
    if (!is_ready(copy, queue))
        make_ready(copy, queue, call->thread);
    if (!is_ready(copy, queue))
        drop_wish(swap_wish((struct wish){objects_use(copy), objects_use(queue)}));
}

static struct sample_group *group_of(const struct call *call, struct copy *copy, struct shape shape)
{
    struct sample_group *group = sampling_group(call, call->command->queue->device);
    stamped_remember(copy, shape, group);
    return group;
}

static bool launch_stamped(struct call *call, struct stamped *stamped)
{
    struct queue *queue = stamped->queue;
    if (slots_are_due(slots_of_queue(queue)) && queue->flight.count >= SLOTS_DUE_EVERY)
        commands_complete(
            queue, call->thread,
            (struct completion){slots_progress(slots_of_queue(queue)), .ticks = clock_ticks()});
    stamped->mark = call->command->mark;
    if (!stamped_begin(stamped))
        return false;
    uint64_t *kernel = &call->args[call_roles[call->id][ROLE_KERNEL]], original = *kernel;
    *kernel = (uintptr_t)stamped->handle->kernel;
    hook_proceed(call);
    *kernel = original;
    if (!stamped_end(stamped, call->status))
        return false;
    call->command->may_be_long = !sampling_is_brief(stamped->group);
    times_expect(call, &stamped_client, stamped->slot);
    return true;
}

bool inside_launch(struct call *call)
{
    struct queue *queue = call->command->queue;
    if (UNLIKELY(stamped_is_held_up) && !queue->flight.count)
        grant_wish(queue, call->thread);
    struct kernel *kernel = kernels_find(call_role_pointer(call, ROLE_KERNEL));
    struct copy *copy = copy_of(call, kernel);
    struct shape shape = copy ? shape_of_launch(call) : (struct shape){0};
    if (!shape.items)
        return false;
    if (shape.items > MOST_ITEMS && config.settings.timing != TIMING_INSIDE) {
        if (copy->launches >= FREQUENT_LAUNCHES && !atomic_exchange(&copy->is_passed_by, true))
            copies_note(copy, queue->device, too_wide);
        return false;
    }
    struct stamped stamped = {queue, kernel, copy, shape, .group = group_of(call, copy, shape)};
    if (!is_ready(copy, queue) &&
        (config.settings.timing == TIMING_INSIDE ||
         (copy->launches >= FREQUENT_LAUNCHES && sampling_is_brief(stamped.group))))
        want(copy, kernel, call);
    return stamped_is_possible(&stamped) && launch_stamped(call, &stamped);
}

void inside_consider(struct call *call)
{
    struct copy *copy = copy_of(call, kernels_find(call_role_pointer(call, ROLE_KERNEL)));
    if (!copy)
        return;
    if (copy->launches < FREQUENT_LAUNCHES && copy->launches++ == 0)
        jit_expect_exit();
    size_t group = shape_of_launch(call).group;
    if (group > copy->largest_group)
        copy->largest_group = group;
}

static bool wants(enum call_id id)
{
    return id == CALL_clReleaseCommandQueue && is_prepared;
}

static void settle_marker(const struct command *command __attribute__((unused)),
                          struct thread *thread __attribute__((unused)),
                          const struct outcome *outcome __attribute__((unused)))
{
}

static void close_slots(const struct command *marker)
{
    if (!marker->queue->flight.count)
        objects_drop(atomic_exchange(&marker->queue->object.attachment, NULL));
}

/* Launches without an event cannot be watched, so a queue that goes gets a marker behind them. */
static void see_off(struct queue *queue, struct thread *thread)
{
    static const struct command_client client = {settle_marker, close_slots};
    struct command marker = {queue, &client, .mark = commands_mark(queue), .is_watched = true};
    if (DRIVER(queue->loader, clEnqueueMarker)(queue->object.handle, &marker.event) == CL_SUCCESS)
        commands_add(&marker, thread);
}

static void around(struct call *call)
{
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    bool is_last = queue && queue->object.references == 1;
    if (is_last && stamped_is_held_up)
        drop_wish(swap_wish((struct wish){0}));
    if (is_last && slots_of_queue(queue) && queue->flight.count)
        see_off(queue, call->thread);
    hook_proceed(call);
}

HOOK(inside, .stage = STAGE_DRIVER, .has_shortcut = true, .wants = wants, .around = around);

void inside_prepare(void)
{
    kernels_follow_arguments();
    events_follow_user_events();
    jit_follow();
    is_prepared = true;
    hook_widen(&inside_hook);
}
