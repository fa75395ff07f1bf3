#include "state/enqueues.h"

#include "common/api/vendors.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/completions.h"
#include "state/labels.h"
#include "state/refusals.h"

#include <stdlib.h>

static bool is_following;

/* What a driver that may use the event without making it is to find in its place, or NULL. */
static cl_event decoy_for(const struct call *call)
{
    static uint64_t room[256];
    bool is_svm = call->id == CALL_clEnqueueSVMMemcpy || call->id == CALL_clEnqueueSVMMap ||
                  call->id == CALL_clEnqueueSVMUnmap;
    return UNLIKELY(is_svm) && call->command->queue &&
                   call->command->queue->quirks.trusts_svm_events
               ? (cl_event)room
               : NULL;
}

cl_event enqueues_borrow_event(struct call *call)
{
    uint64_t *slot = &call->args[call_roles[call->id][ROLE_EVENT]];
    cl_event *programs = call_as_pointer(*slot), decoy = decoy_for(call), ours = decoy;
    /* For clEnqueueMarker alone, passing no event is an error, which must stay one. */
    if (decoy || (!programs && call->id != CALL_clEnqueueMarker))
        *slot = (uintptr_t)&ours;
    hook_proceed(call);
    *slot = (uintptr_t)programs;
    if (call->status != CL_SUCCESS || (decoy && ours == decoy))
        return NULL;
    if (decoy && programs)
        *programs = ours;
    if (programs && *programs && DRIVER(call_loader(call), clRetainEvent)(*programs) == CL_SUCCESS)
        return *programs;
    return ours;
}

/* Whether waiting for the event tells more than the queue's own order does. */
static bool is_informative(const struct event *event, const struct queue *queue)
{
    if (!event || !event->queue)
        return event && event->is_unset;
    return event->queue->flight.count && (event->queue != queue || !queue->in_order);
}

/* While a call blocks, a callback may release the events that it waits for. */
static struct waits *gather_waits(const struct call *call, const struct queue *queue)
{
    struct waits *waits = NULL;
    bool blocks = call_role(call, ROLE_BLOCKING);
    for (size_t i = 0, count = call_wait_count(call); i < count; i++) {
        struct event *event =
            (blocks ? objects_find_and_use : objects_find)(OBJECT_EVENT, call_waited(call, i));
        if (is_informative(event, queue) &&
            (waits || (waits = calloc(1, sizeof *waits + (count - i) * sizeof(void *)))))
            waits->at[waits->count++] = objects_use(event);
        if (blocks)
            objects_drop(event);
    }
    return waits;
}

static bool is_barrier(enum call_id id)
{
    return id == CALL_clEnqueueBarrier || id == CALL_clEnqueueBarrierWithWaitList ||
           id == CALL_clEnqueueWaitForEvents;
}

/* Out of order, a command comes after the last barrier, and only a bare marker or barrier after
 * all. */
static void find_ties(const struct call *call, struct command *command)
{
    struct queue *queue = command->queue;
    if (call_role(call, ROLE_WAIT_LIST) && commands_may_tie(queue))
        command->waits = gather_waits(call, queue);
    if (UNLIKELY(call->id == CALL_clEnqueueWaitSemaphoresKHR))
        queue->has_unknown_ties = true;
    if (LIKELY(queue->in_order))
        return;

    if (call_wait_count(call) || !call_only_orders(call->id))
        command->mark = queue->barrier < command->mark ? queue->barrier : command->mark;
    /* With no event at all, nothing short of clFinish would ever settle it. But the data must hear
     * of a read's end before the program can use that memory again. */
    bool is_blind =
        command->waits && !command->event && !call_role(call, ROLE_EVENT) && !config.settings.data;
    if (is_blind || (call_wait_count(call) && is_barrier(call->id)))
        queue->has_unknown_ties = true;
    if (is_blind) {
        commands_drop_waits(command->waits);
        command->waits = NULL;
    }
}

/* Only now, so that no thread can settle a command before its call is in the trace. */
static void put_in_flight(struct call *call, void *data)
{
    struct command *command = data;
    struct queue *queue = command->queue;
    if (UNLIKELY(call->status == VENDORS_NVIDIA_FAULT) && queue)
        commands_complete(queue, call->thread,
                          (struct completion){command->mark, .status = call->status,
                                              .ticks = call->end, .is_fatal = true});
    if (!queue || call->status != CL_SUCCESS)
        return;
    uint64_t sequence = 0;
    command->is_watched = completions_must_watch(queue);
    if (command->client || command->waits || command->riders)
        sequence = commands_add(command, call->thread);
    else
        objects_drop(command->entry);
    if (UNLIKELY(!queue->in_order) && is_barrier(call->id) && !call_wait_count(call))
        queue->barrier = sequence == command->mark + 1 ? sequence : command->mark;
    if (call_role(call, ROLE_BLOCKING))
        commands_complete(
            queue, call->thread,
            (struct completion){command->mark, .sequence = sequence, .ticks = call->end});
}

static void drop_queue(struct call *call __attribute__((unused)), void *data)
{
    objects_drop(*(struct queue **)data);
}

static void follow(struct call *call)
{
    struct command *command = call->command = hook_defer(call, put_in_flight, sizeof *command);
    struct queue *queue = queues_find(call_role_pointer(call, ROLE_QUEUE));
    *command = (struct command){queue, .mark = queue ? commands_mark(queue) : 0};
    /* A callback may release the queue while the call blocks. */
    if (call_role(call, ROLE_BLOCKING))
        *(struct queue **)hook_defer(call, drop_queue, sizeof(void *)) = objects_use(queue);
    hook_proceed(call);
    if (UNLIKELY(call->status != CL_SUCCESS)) {
        refusals_note(call);
        return;
    }
    if (UNLIKELY(!queue) && (queue = command->queue = queues_of_command(call)))
        command->mark = commands_mark(queue);
    labels_add(call, queue);
    if (!queue) {
        if (command->event)
            DRIVER(call_loader(call), clReleaseEvent)(command->event);
        return;
    }
    find_ties(call, command);
    command->entry = events_add(call_role_pointer(call, ROLE_EVENT), queue, command->mark);
}

static void around(struct call *call)
{
    if (LIKELY(is_following)) {
        follow(call);
        return;
    }
    hook_proceed(call);
    if (call->status == CL_SUCCESS)
        labels_add(call, queues_of_command(call));
    else
        refusals_note(call);
}

HOOK(enqueues, .stage = STAGE_PROGRAM, .has_shortcut = true, .wants = call_enqueues,
     .around = around, .enter_child = commands_forget);

void enqueues_follow(void)
{
    is_following = true;
    objects_follow(OBJECT_EVENT);
    completions_follow();
}
