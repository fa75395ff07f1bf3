#include "state/events.h"

#include "record/hook.h"

static bool follows_user_events;
static atomic_int unset_count;

static void mark_set(struct event *event)
{
    if (event->is_unset && atomic_exchange(&event->is_unset, false))
        unset_count--;
}

static void clear(void *entry)
{
    struct event *event = entry;
    mark_set(event);
    objects_drop(event->queue);
}

struct event *events_new(struct queue *queue, uint64_t mark)
{
    struct event *event = objects_new(OBJECT_EVENT, sizeof *event, clear);
    if (event) {
        event->queue = objects_use(queue);
        event->mark = mark;
    }
    return event;
}

struct event *events_add(const cl_event *given, struct queue *queue, uint64_t mark)
{
    struct event *event = given && *given ? events_new(queue, mark) : NULL;
    if (event) {
        atomic_store_explicit(&event->object.uses, 2, memory_order_relaxed);
        objects_add(&event->object, *given);
    }
    return event;
}

/* The driver is the last resort, since an event may outlive its queue and the queue's address. */
struct queue *events_queue(struct loader *loader, cl_event handle)
{
    const struct event *event = objects_find(OBJECT_EVENT, handle);
    if (event || !handle)
        return event ? event->queue : NULL;
    return queues_find(query_handle(ABOUT(loader, clGetEventInfo, handle), CL_EVENT_COMMAND_QUEUE));
}

bool events_any_unset(void)
{
    return unset_count > 0;
}

static bool wants(enum call_id id)
{
    return follows_user_events && (id == CALL_clCreateUserEvent || id == CALL_clSetUserEventStatus);
}

static void around(struct call *call)
{
    bool sets = call->id == CALL_clSetUserEventStatus;
    struct event *event =
        sets ? objects_find_and_use(OBJECT_EVENT, POINTER(call, clSetUserEventStatus, event))
             : NULL;
    hook_proceed(call);
    if (event && call->status == CL_SUCCESS)
        mark_set(event);
    objects_drop(event);
    if (call->result && (event = events_new(NULL, 0))) {
        event->is_unset = true;
        unset_count++;
        objects_add(&event->object, call_as_pointer(call->result));
    }
}

HOOK(events, .stage = STAGE_PROGRAM, .wants = wants, .around = around);

void events_follow_user_events(void)
{
    follows_user_events = true;
    hook_widen(&events_hook);
}
