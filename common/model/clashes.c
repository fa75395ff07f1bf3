#include "common/model/clashes.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/format/word.h"

#include <sys/param.h>

enum { MOST_ARGUMENTS = 256, MOST_LOSSES = 256, MOST_LAUNCHERS = 64, MOST_ROWS = 1024 };

struct setting {
    unsigned thread, index;
    uint64_t value; /* a hash */
    int64_t end_ns;
    uint64_t launches; /* of its kernel, before it */
};

struct shared {
    uint64_t number;       /* of the kernel object */
    struct array settings; /* by index */
    struct array losses;   /* of struct setting: overwritten, and their thread has yet to launch */
    uint64_t launches;
    uint64_t launchers; /* a bit for each thread, modulo MOST_LAUNCHERS */
    struct clash *latest;
    unsigned latest_thread;
    uint64_t turns;      /* how often that has changed */
    uint64_t alone_left; /* of that thread's settings in a row */
};

struct clashes {
    struct objects *objects;
    const struct accesses *accesses;
    struct array *rows;
    struct table index, kernels;
    uint64_t most_alone, *wakings;
};

struct clashes *clashes_new(struct objects *objects, struct accesses *accesses, struct array *rows,
                            uint64_t most_alone, uint64_t *wakings)
{
    struct clashes *self = HEAP_NEW(struct clashes);
    *self = (struct clashes){objects,
                             accesses,
                             rows,
                             TABLE_OF(struct clash, key),
                             TABLE_OF(struct shared, number),
                             .most_alone = most_alone};
    self->wakings = wakings;
    return self;
}

static void free_shared(void *memory)
{
    struct shared *shared = memory;
    if (!shared)
        return;
    array_clear(&shared->settings);
    array_clear(&shared->losses);
    free(shared);
}

void clashes_free(struct clashes *self)
{
    table_clear(&self->kernels, free_shared);
    table_clear(&self->index, free);
    array_clear(self->rows);
    free(self);
}

/* The value comes last: bytes, or an address. Local memory has only a size. */
static uint64_t hash_value(const struct ocltrace_call *call)
{
    const struct ocltrace_value *value = &call->args[call->function->param_count - 1];
    uint64_t hash = TABLE_HASH(call->args[2].number);
    for (size_t i = 0; value->bytes && i < value->count; i += sizeof(uint64_t)) {
        uint64_t word = word_at(value->bytes + i, MIN(sizeof word, value->count - i));
        hash = TABLE_HASH(hash, word);
    }
    return hash;
}

static void take_setting(struct shared *shared, struct setting new)
{
    while (shared->settings.count <= new.index)
        ARRAY_ADD(&shared->settings, struct setting) = (struct setting){0};
    for (size_t i = shared->losses.count; i-- > 0;) {
        const struct setting *loss = &ARRAY_AT(&shared->losses, struct setting, i);
        if (loss->thread == new.thread && loss->index == new.index)
            array_remove(&shared->losses, sizeof *loss, i);
    }
    struct setting *old = &ARRAY_AT(&shared->settings, struct setting, new.index);
    if (old->thread && old->thread != new.thread && old->launches == shared->launches &&
        shared->losses.count < MOST_LOSSES)
        ARRAY_ADD(&shared->losses, struct setting) = *old;
    *old = new;
    shared->alone_left -= shared->alone_left > 0;
}

/* Once there are many rows, further kernels and places share one. */
static void count(struct clashes *self, struct shared *shared, const struct object *kernel,
                  const struct ocltrace_call *call, const struct setting *loss)
{
    const struct setting *now = &ARRAY_AT(&shared->settings, struct setting, loss->index);
    uint64_t key[] = {kernel->id, call->stack}, rest[] = {0, 0};
    struct clash *row = table_find_or_add(&self->index, self->rows, key, sizeof *row, MOST_ROWS);
    if (!row)
        row = table_find_or_add(&self->index, self->rows, rest, sizeof *row, SIZE_MAX);
    if (!row->count)
        *row = (struct clash){{row->key.kernel_id, row->key.stack},
                              .kernel_number = kernel->number,
                              .argument = loss->index,
                              .loser = loss->thread,
                              .winner = now->thread,
                              .set_ns = loss->end_ns,
                              .lost_ns = now->end_ns,
                              .launched_ns = call->start_ns};
    row->count++;
    shared->latest = row;
}

static void take_launch(struct clashes *self, struct shared *shared, const struct object *kernel,
                        const struct ocltrace_event *event)
{
    unsigned thread = event->thread->number;
    bool is_counted = false;
    for (size_t i = shared->losses.count; i-- > 0;) {
        const struct setting *loss = &ARRAY_AT(&shared->losses, struct setting, i);
        const struct setting *now = &ARRAY_AT(&shared->settings, struct setting, loss->index);
        if (loss->thread != thread)
            continue;
        if (!is_counted && now->value != loss->value && now->end_ns <= event->call.start_ns) {
            count(self, shared, kernel, &event->call, loss);
            is_counted = true;
        }
        array_remove(&shared->losses, sizeof *loss, i);
    }
    shared->launches++;
    shared->launchers |= UINT64_C(1) << thread % MOST_LAUNCHERS;
    if (shared->latest && (shared->launchers & (shared->launchers - 1)))
        shared->latest->has_launchers = true;
}

/* One thread often sets a kernel up, and another then has it to itself. */
static bool rests(const struct shared *shared)
{
    return !shared->alone_left && shared->turns <= 2;
}

static struct shared *shared_of(struct clashes *self, const struct object *kernel, unsigned thread)
{
    struct shared *shared = table_find(&self->kernels, &kernel->number);
    if (!shared) {
        shared = heap_copy(&(struct shared){.number = kernel->number}, sizeof *shared);
        table_add(&self->kernels, shared);
    }
    if (shared->latest_thread == thread)
        return shared;
    if (shared->turns && rests(shared)) {
        shared->settings.count = shared->losses.count = 0;
        ++*self->wakings;
    }
    shared->latest_thread = thread;
    shared->turns++;
    shared->alone_left = self->most_alone;
    return shared;
}

bool clashes_take_call(struct clashes *self, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    enum api_action action = call->function->action;
    bool launches = action == ACTION_LAUNCH || action == ACTION_RECORD;
    if (!launches && (!accesses_sets_argument(self->accesses, call->function) ||
                      call->args[1].number >= MOST_ARGUMENTS))
        return false;
    const struct object *kernel =
        objects_look_up(self->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (!kernel || kernel->type != OBJECT_KERNEL || !kernel->references)
        return false;
    struct shared *shared = shared_of(self, kernel, event->thread->number);
    if (launches)
        take_launch(self, shared, kernel, event);
    else if (!rests(shared))
        take_setting(shared, (struct setting){event->thread->number, (unsigned)call->args[1].number,
                                              hash_value(call), call->end_ns, shared->launches});
    return !rests(shared);
}

void clashes_released(struct clashes *self, const struct object *object)
{
    if (object->type == OBJECT_KERNEL)
        free_shared(table_take(&self->kernels, &object->number));
}
