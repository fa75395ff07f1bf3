#include "common/model/meetings.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/model/precedence.h"

#include <sys/param.h>

enum { MOST_OF_A_STORAGE = 32, MOST_VISITS = 1 << 16, MOST_RECENT = 1 << 10 };

struct visit {
    struct touch touch;
    struct position position;
    uint64_t queue;
    int64_t time_ns;
};

struct storage {
    uint64_t key;
    struct array visits; /* oldest first */
};

struct meetings {
    struct accesses *accesses;
    struct precedence *precedence;
    meetings_observer *observer;
    void *context;
    uint64_t alone_left;
    struct table storages;
    size_t visit_count;

    /* The latest meetings, in a ring. */
    struct recent {
        int64_t time_ns;
        uint64_t *count;
    } recent[MOST_RECENT];
    size_t recent_end;
};

struct meetings *meetings_new(struct objects *objects, struct accesses *accesses,
                              uint64_t most_alone, meetings_observer *observer, void *context)
{
    struct meetings *self = HEAP_NEW(struct meetings);
    self->accesses = accesses;
    self->precedence = precedence_new(objects);
    self->observer = observer;
    self->context = context;
    self->alone_left = most_alone;
    self->storages = TABLE_OF(struct storage, key);
    return self;
}

static void free_storage(void *storage)
{
    array_clear(&((struct storage *)storage)->visits);
    free(storage);
}

static void forget_visits(struct meetings *self)
{
    table_clear(&self->storages, free_storage);
    self->visit_count = 0;
}

void meetings_free(struct meetings *self)
{
    forget_visits(self);
    precedence_free(self->precedence);
    free(self);
}

static uint64_t key_of(enum object_type type, uint64_t number)
{
    return number * OBJECT_TYPE_COUNT + type;
}

static struct array *visits_of(struct meetings *self, struct memory_id id)
{
    uint64_t key = key_of(id.type, id.number);
    struct storage *storage = table_find(&self->storages, &key);
    if (!storage) {
        storage = heap_copy(&(struct storage){.key = key}, sizeof *storage);
        table_add(&self->storages, storage);
    }
    return &storage->visits;
}

static bool ends_before(const struct touch *a, const struct touch *b)
{
    return a->size && a->offset <= b->offset && a->size <= b->offset - a->offset;
}

static void meet(struct meetings *self, const struct visit *old, const struct visit *new,
                 struct memory_id storage, uint64_t stack)
{
    if (!((old->touch.flags | new->touch.flags) & TOUCH_WRITES) ||
        ends_before(&old->touch, &new->touch) || ends_before(&new->touch, &old->touch))
        return;
    struct meeting meeting = {{old->touch, new->touch, old->queue == new->queue, .stack = stack},
                              1,
                              storage.type,
                              storage.number,
                              {old->queue, new->queue},
                              {old->time_ns, new->time_ns}};
    uint64_t *count = self->observer(self->context, &meeting);
    if (count)
        self->recent[self->recent_end++ % MOST_RECENT] = (struct recent){new->time_ns, count};
}

static bool repeats(const struct touch *old, const struct touch *new)
{
    return old->function == new->function && old->kernel_id == new->kernel_id &&
           old->argument == new->argument && old->offset == new->offset && old->size == new->size &&
           old->first_item == new->first_item && old->width <= new->width;
}

static bool is_like(const struct visit *a, const struct visit *b, uint64_t queue)
{
    return (a->queue == queue) == (b->queue == queue) &&
           memcmp(&a->touch, &b->touch, sizeof a->touch) == 0;
}

/* Whatever meets a command meets its later repetition too, so that takes its place. */
static void take_visit(struct meetings *self, const struct visit *new, struct memory_id storage,
                       uint64_t stack)
{
    struct array *visits = visits_of(self, storage);
    self->visit_count -= visits->count;
    struct visit met = {0}; /* like ones in a row count once */
    for (size_t i = visits->count; i-- > 0;) {
        const struct visit *old = &ARRAY_AT(visits, struct visit, i);
        bool is_ordered = precedence_follows(self->precedence, old->position);
        if (!is_ordered && !is_like(old, &met, new->queue)) {
            meet(self, old, new, storage, stack);
            met = *old;
        }
        if ((is_ordered && repeats(&old->touch, &new->touch)) ||
            (!i && visits->count == MOST_OF_A_STORAGE))
            array_remove(visits, sizeof *old, i);
    }
    ARRAY_ADD(visits, struct visit) = *new;
    self->visit_count += visits->count;
}

/* An unmap does not say which bytes it concerns, and a migration changes none. */
static bool touches_bytes(const struct work *work, const struct access *access)
{
    enum api_action action = work->function->action;
    if (access->object.type == OBJECT_PIPE || action == ACTION_UNMAP || action == ACTION_MIGRATE)
        return false;
    return work->kind == WORK_KERNEL ||
           (work->kind == WORK_TRANSFER &&
            (action != ACTION_MAP || objects_is_memory(access->object.type)));
}

/* What all the touches of a command have in common. */
static struct touch touch_of(const struct ocltrace_call *call, const struct work *work)
{
    struct touch touch = {work->function->kind, .kernel_id = work->kernel_id};
    if (work->kind != WORK_KERNEL)
        return touch;
    touch.first_item = ocltrace_arg_by_role(call, ROLE_GLOBAL_OFFSET)->number;
    touch.width = work->size.dimensions ? work->size.global[0] : 1;
    touch.items = 1;
    for (unsigned i = 0; i < work->size.dimensions; i++)
        touch.items *= work->size.global[i];
    return touch;
}

static void aim(struct touch *touch, const struct work *work, const struct access *access)
{
    bool is_whole = access->size && (access->is_exact || work->bytes == access->size);
    touch->argument = access->argument;
    touch->type = access->object.type;
    touch->offset = access->offset;
    touch->size = access->size;
    touch->flags = (access->reads ? TOUCH_READS : 0U) | (access->writes ? TOUCH_WRITES : 0U) |
                   (work->kind == WORK_KERNEL ? TOUCH_LAUNCH
                    : is_whole                ? TOUCH_WHOLE
                                              : 0U);
}

void meetings_add(struct meetings *self, const struct ocltrace_call *call, const struct work *work)
{
    bool is_left_out = !self->alone_left && precedence_can_skip(self->precedence, work);
    if (self->visit_count > (is_left_out ? 0 : MOST_VISITS))
        forget_visits(self);
    if (is_left_out)
        return;
    self->alone_left -= self->alone_left > 0;
    struct visit visit = {touch_of(call, work), precedence_add(self->precedence, call, work),
                          work->queue, work->call_start_ns};
    const struct array *accesses = accesses_of(self->accesses, call);
    for (size_t i = 0; i < accesses->count; i++) {
        const struct access *access = &ARRAY_AT(accesses, struct access, i);
        if (!touches_bytes(work, access))
            continue;
        aim(&visit.touch, work, access);
        take_visit(self, &visit, access->storage, work->stack);
    }
}

/* A callback may run, and enqueue, before the call that sets it returns and so comes to be read. */
void meetings_take_call(struct meetings *self, const struct ocltrace_call *call)
{
    if (precedence_take_call(self->precedence, call) != SYNC_SETS_CALLBACK)
        return;
    for (struct recent *newest;
         (newest = &self->recent[(self->recent_end - 1) % MOST_RECENT])->count &&
         newest->time_ns >= call->start_ns;
         self->recent_end--) {
        --*newest->count;
        newest->count = NULL;
    }
}

void meetings_created(struct meetings *self, const struct object *object,
                      const struct ocltrace_call *call)
{
    precedence_created(self->precedence, object, call);
}

void meetings_released(struct meetings *self, const struct object *object)
{
    precedence_released(self->precedence, object);
    uint64_t key = key_of(object->type, object->number);
    struct storage *storage =
        object->type == OBJECT_EVENT ? NULL : table_take(&self->storages, &key);
    if (storage) {
        self->visit_count -= storage->visits.count;
        free_storage(storage);
    }
}
