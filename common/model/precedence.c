#include "common/model/precedence.h"

#include "common/api/opencl.h"
#include "common/containers/heap.h"
#include "common/containers/table.h"

#include <sys/param.h>
#include <sys/queue.h>

enum { CHAINS = 32, MOST_EVENTS = 1 << 13 };

/* Commands and user events are numbered as they are made, and each command joins a chain whose
 * members are all ordered before it. So all that comes before one is told by a number for each. */
struct clock {
    uint64_t latest[CHAINS];
    uint64_t user_event; /* the newest that comes before */
};

struct queue {
    uint64_t number;
    bool is_out_of_order;
    struct clock all, after_barrier; /* what comes after all its commands, and after that one */
};

struct event {
    uint64_t handle;
    struct events *list;
    TAILQ_ENTRY(event) link;
    struct clock clock;
};

struct events {
    TAILQ_HEAD(, event) all; /* oldest first */
    size_t count;
};

struct precedence {
    struct objects *objects;
    struct table queues, by_handle;
    struct events unset, others; /* the user events that are not set, and all other events */
    struct clock host, ends;     /* after all that the host has seen finish, and after all */
    struct clock newest;
    uint64_t count;
    uint64_t only_queue; /* that has been given commands, unless `has_choices` */
    unsigned chain_count;
    bool is_newest_in_doubt, has_semaphores, has_choices;
    bool is_known[OCLTRACE_MAX_FUNCTIONS];
    enum sync_effect effects[OCLTRACE_MAX_FUNCTIONS];
};

struct precedence *precedence_new(struct objects *objects)
{
    struct precedence *self = HEAP_NEW(struct precedence);
    self->objects = objects;
    self->queues = TABLE_OF(struct queue, number);
    self->by_handle = TABLE_OF(struct event, handle);
    TAILQ_INIT(&self->unset.all);
    TAILQ_INIT(&self->others.all);
    return self;
}

void precedence_free(struct precedence *self)
{
    table_clear(&self->queues, free);
    table_clear(&self->by_handle, free);
    free(self);
}

static void merge(const struct precedence *self, struct clock *into, const struct clock *from)
{
    for (unsigned i = 0; i < self->chain_count; i++)
        into->latest[i] = MAX(into->latest[i], from->latest[i]);
    into->user_event = MAX(into->user_event, from->user_event);
}

static enum sync_effect effect_of(struct precedence *self, const struct ocltrace_function *function)
{
    if (!self->is_known[function->kind]) {
        self->is_known[function->kind] = true;
        self->effects[function->kind] = sync_effect_of(function);
    }
    return self->effects[function->kind];
}

/* ---- Events ---- */

static void forget_event(struct precedence *self, uint64_t handle)
{
    struct event *event = table_take(&self->by_handle, &handle);
    if (!event)
        return;
    TAILQ_REMOVE(&event->list->all, event, link);
    event->list->count--;
    free(event);
}

static void add_event(struct precedence *self, struct events *list, uint64_t handle,
                      const struct clock *clock)
{
    forget_event(self, handle);
    struct event *event = heap_resize(NULL, sizeof *event);
    event->handle = handle;
    event->list = list;
    event->clock = *clock;
    TAILQ_INSERT_TAIL(&list->all, event, link);
    list->count++;
    table_add(&self->by_handle, event);
    /* A later wait for the oldest would go unnoticed, so the host is taken to have seen it end. */
    if (self->others.count > MOST_EVENTS) {
        merge(self, &self->host, &TAILQ_FIRST(&self->others.all)->clock);
        forget_event(self, TAILQ_FIRST(&self->others.all)->handle);
    }
}

static void merge_event(struct precedence *self, struct clock *into, uint64_t handle)
{
    const struct event *event = table_find(&self->by_handle, &handle);
    if (event)
        merge(self, into, &event->clock);
}

static void merge_wait_list(struct precedence *self, struct clock *into,
                            const struct ocltrace_value *list)
{
    for (size_t i = 0; list->numbers && i < list->count; i++)
        merge_event(self, into, list->numbers[i]);
}

/* ---- Queues ---- */

/* A queue whose creation was not seen is taken to be in order. */
static struct queue *queue_of(struct precedence *self, uint64_t number)
{
    struct queue *queue = table_find(&self->queues, &number);
    if (!queue) {
        queue = HEAP_NEW(struct queue);
        queue->number = number;
        table_add(&self->queues, queue);
    }
    return queue;
}

static void set_order(struct precedence *self, struct queue *queue,
                      const struct ocltrace_call *call, bool is_out_of_order)
{
    if (!sync_names_out_of_order(call))
        return;
    queue->is_out_of_order = is_out_of_order;
    self->has_choices |= is_out_of_order && queue->number == self->only_queue;
    queue->after_barrier = queue->all;
}

void precedence_created(struct precedence *self, const struct object *object,
                        const struct ocltrace_call *call)
{
    if (object->type == OBJECT_QUEUE)
        set_order(self, queue_of(self, object->number), call, true);
    if (object->type != OBJECT_EVENT || effect_of(self, call->function) != SYNC_MAKES_USER_EVENT)
        return;
    struct clock clock = self->host;
    clock.user_event = ++self->count;
    add_event(self, &self->unset, object->handle, &clock);
}

void precedence_released(struct precedence *self, const struct object *object)
{
    if (object->type == OBJECT_QUEUE)
        free(table_take(&self->queues, &object->number));
    else if (object->type == OBJECT_EVENT)
        forget_event(self, object->handle);
}

/* ---- Commands ---- */

/* With no chain free, it joins the one that has rested longest, and so seems to come after that. */
static unsigned join_chain(struct precedence *self, struct clock *clock)
{
    uint64_t *ends = self->ends.latest;
    unsigned chain = 0;
    for (unsigned i = 0; i < CHAINS; i++) {
        bool is_before = clock->latest[i] == ends[i];
        if (is_before || ends[i] < ends[chain])
            chain = i;
        if (is_before)
            break;
    }
    ends[chain] = clock->latest[chain] = ++self->count;
    self->chain_count = MAX(self->chain_count, chain + 1);
    return chain;
}

struct position precedence_add(struct precedence *self, const struct ocltrace_call *call,
                               const struct work *work)
{
    enum sync_effect effect = effect_of(self, call->function);
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    struct queue *queue = queue_of(self, work->queue);
    self->has_choices |=
        queue->is_out_of_order || (self->only_queue && self->only_queue != work->queue);
    self->only_queue = work->queue;
    struct clock *clock = &self->newest;
    *clock = sync_follows_queue(effect, queue->is_out_of_order, list) ? queue->all
                                                                      : queue->after_barrier;
    merge(self, clock, &self->host);
    merge_wait_list(self, clock, list);
    unsigned chain = join_chain(self, clock);

    merge(self, &queue->all, clock);
    if (effect == SYNC_BARRIER)
        queue->after_barrier = *clock;
    if (work->blocking)
        merge(self, &self->host, clock);
    if (work->has_own_event)
        add_event(self, &self->others, ocltrace_arg_by_role(call, ROLE_EVENT)->number, clock);
    const struct event *unset = TAILQ_FIRST(&self->unset.all);
    self->has_semaphores |= effect == SYNC_WAITS_FOR_SEMAPHORE;
    self->is_newest_in_doubt =
        self->has_semaphores || (unset && unset->clock.user_event <= clock->user_event);
    return (struct position){self->count, chain, self->is_newest_in_doubt};
}

/* ---- What the host learns ---- */

static void take_queue_call(struct precedence *self, const struct ocltrace_call *call,
                            enum sync_effect effect)
{
    const struct object *object =
        objects_get(self->objects, OBJECT_QUEUE, ocltrace_arg(call, 0)->number);
    struct queue *queue = object ? queue_of(self, object->number) : NULL;
    if (queue && effect == SYNC_FINISHES)
        merge(self, &self->host, &queue->all);
    else if (queue)
        set_order(self, queue, call, ocltrace_arg_by_name(call, "enable")->number);
}

enum sync_effect precedence_take_call(struct precedence *self, const struct ocltrace_call *call)
{
    enum sync_effect effect = effect_of(self, call->function);
    if (effect == SYNC_NONE)
        return effect;
    uint64_t first = ocltrace_arg(call, 0)->number;
    /* The trace does not show when a callback runs, so it is taken to run at once. */
    bool sees_end = effect == SYNC_ASKS_TIMES || effect == SYNC_SETS_CALLBACK ||
                    effect == SYNC_SETS_EVENT ||
                    (effect == SYNC_POLLS && sync_polled_status(call, CL_QUEUED) <= CL_COMPLETE);
    if (sees_end)
        merge_event(self, &self->host, first);
    if (effect == SYNC_SETS_EVENT) /* the host's clock now covers it */
        forget_event(self, first);
    else if (effect == SYNC_WAITS)
        merge_wait_list(self, &self->host, ocltrace_arg_by_role(call, ROLE_WAIT_LIST));
    else if (effect == SYNC_FINISHES || effect == SYNC_SETS_QUEUE)
        take_queue_call(self, call, effect);
    return effect;
}

bool precedence_follows(const struct precedence *self, struct position earlier)
{
    return self->newest.latest[earlier.chain] >= earlier.number || earlier.is_in_doubt ||
           self->is_newest_in_doubt;
}

bool precedence_can_skip(struct precedence *self, const struct work *work)
{
    return !self->has_choices && work->queue == self->only_queue && !self->unset.count &&
           effect_of(self, work->function) != SYNC_WAITS_FOR_SEMAPHORE;
}
