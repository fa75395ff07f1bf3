#include "model/loop/history.h"

#include "trace/string_hash.h"

/* Each of these tables forgets an entry when another takes its place. */
enum { TYPE_SLOTS = 127, EVENT_SLOTS = 251, THREAD_SLOTS = 256, QUEUE_SLOTS = 64 };

struct full_history {
    struct history public;
    size_t room;
    int64_t built_ns;
    GHashTable *types_by_key;
    struct {
        const char *name; /* a function's is not interned */
        struct command_type *type;
    } recent_types[TYPE_SLOTS];
    struct {
        uint64_t handle, ordinal;
    } events[EVENT_SLOTS];
    bool has_events;
    uint32_t last_types[THREAD_SLOTS];
};

KEY_FUNCTIONS(type, offsetof(struct command_type, number))

struct history *history_new(void)
{
    struct full_history *self = g_new0(struct full_history, 1);
    self->public.types = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(self->public.types, NULL);
    self->types_by_key = g_hash_table_new(hash_type, same_type);
    return &self->public;
}

void history_free(struct history *history)
{
    g_hash_table_unref(((struct full_history *)history)->types_by_key);
    g_ptr_array_unref(history->types);
    g_free(history->commands);
    g_free(history);
}

static struct command_type *obtain_type(struct full_history *self, const struct work *work)
{
    struct command_type key = {work->kernel ? work->kernel->name
                                            : string_intern(work->function->name),
                               work->kind, work->direction, .number = self->public.types->len};
    struct command_type *type = g_hash_table_lookup(self->types_by_key, &key);
    if (!type) {
        type = g_memdup2(&key, sizeof key);
        g_ptr_array_add(self->public.types, type);
        g_hash_table_add(self->types_by_key, type);
    }
    return type;
}

struct command_type *history_type(struct history *history, const struct work *work)
{
    struct full_history *self = (struct full_history *)history;
    const char *name = work_name(work);
    size_t slot = ((uintptr_t)name + work->direction) % TYPE_SLOTS;
    if (self->recent_types[slot].name != name ||
        self->recent_types[slot].type->direction != work->direction) {
        self->recent_types[slot].name = name;
        self->recent_types[slot].type = obtain_type(self, work);
    }
    return self->recent_types[slot].type;
}

/* Keeps the nearest, in order. */
static void add_wait(uint16_t *waits, uint16_t distance)
{
    for (size_t i = 0; i < HISTORY_WAITS && distance; i++) {
        if (!waits[i] || distance < waits[i]) {
            uint16_t further = waits[i];
            waits[i] = distance;
            distance = further;
        }
    }
}

static void follow_events(struct full_history *self, const struct ocltrace_call *call,
                          const struct work *work, struct past_command *command)
{
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    for (size_t i = 0; list->numbers && i < list->count; i++) {
        size_t slot = list->numbers[i] % EVENT_SLOTS;
        if (self->events[slot].handle == list->numbers[i] &&
            work->ordinal - self->events[slot].ordinal < HISTORY_MOST)
            add_wait(command->waits, (uint16_t)(work->ordinal - self->events[slot].ordinal));
    }
    if (work->has_own_event) {
        self->has_events = true;
        uint64_t handle = ocltrace_arg_by_role(call, ROLE_EVENT)->number;
        self->events[handle % EVENT_SLOTS].handle = handle;
        self->events[handle % EVENT_SLOTS].ordinal = work->ordinal;
    }
}

static uint32_t shape_of(uint32_t type, const struct work *work)
{
    const uint64_t *global = work->size.global;
    uint32_t code = work->kernel && work->kernel->build ? work->kernel->build->code : 0;
    uint64_t size = work->bytes + global[0] + 1021 * global[1] + 65521 * global[2];
    return history_mix(history_mix(code, type), (uint32_t)size);
}

void history_add(struct history *history, const struct ocltrace_call *call, const struct work *work)
{
    struct full_history *self = (struct full_history *)history;
    if (!history->count)
        history->first = work->ordinal;
    if (history->count == self->room) {
        self->room = MAX(2 * self->room, 16);
        history->commands = g_renew(struct past_command, history->commands, self->room);
    }
    struct command_type *like = history_type(history, work);
    uint32_t type = like->number, shape = shape_of(type, work);
    if (like->shape != shape) {
        like->varies = like->shape != 0;
        like->shape = shape;
    }
    uint32_t *last_type = &self->last_types[work->thread % THREAD_SLOTS];
    struct past_command *command = &history->commands[history->count++];
    *command = (struct past_command){
        .call_ns = work->call_start_ns,
        .end_ns = work->blocking ? work->call_end_ns : HISTORY_UNKNOWN,
        .bytes = work->bytes,
        .built_ns = self->built_ns,
        .marks = {type, shape,
                  *last_type && *last_type != type ? history_mix(history_mix(0, *last_type), type)
                                                   : 0},
        .thread = work->thread,
        .queue = (uint32_t)work->queue,
        .is_pending = true,
        .is_blocking = work->blocking,
    };
    *last_type = type;
    if (work->has_own_event || self->has_events)
        follow_events(self, call, work, command);
}

bool history_finish(struct history *history, const struct work *work)
{
    bool is_held = work->ordinal - history->first < history->count;
    struct past_command *command =
        is_held ? &history->commands[work->ordinal - history->first] : NULL;
    if (command)
        command->is_pending = false;
    uint32_t weight = history_weight(work);
    if (!weight)
        return is_held;
    struct command_type *type =
        command ? history->types->pdata[command->type] : history_type(history, work);
    type->weight += weight;
    type->ns += (double)weight * (double)work->duration_ns;
    type->doubt_ns += (double)weight * (double)work->doubt_ns;
    if (command) {
        command->weight = weight;
        command->start_ns = work->start_ns;
        command->end_ns = work->end_ns;
    }
    return is_held;
}

/* A short wait long after the enqueue says nothing of when the command ended. */
static void add_wait_call(struct history *history, const struct ocltrace_event *wait)
{
    struct past_command *last = history->count ? &history->commands[history->count - 1] : NULL;
    if (last && last->end_ns == HISTORY_UNKNOWN && last->thread == wait->thread->number &&
        wait->call.end_ns - wait->call.start_ns > wait->call.start_ns - last->call_ns)
        last->end_ns = wait->call.end_ns;
}

void history_add_call(struct history *history, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (call->function->action == ACTION_WAIT)
        add_wait_call(history, event);
    else if (call->function->api_class == CLASS_PROGRAM)
        ((struct full_history *)history)->built_ns += call->end_ns - call->start_ns;
}

void history_place(struct history *history)
{
    int64_t free_ns[QUEUE_SLOTS];
    for (size_t i = 0; i < QUEUE_SLOTS; i++)
        free_ns[i] = HISTORY_UNKNOWN;
    for (size_t i = 0; i < history->count; i++) {
        struct past_command *command = &history->commands[i];
        int64_t *queue_ns = &free_ns[command->queue % QUEUE_SLOTS];
        if (!command->weight)
            command->start_ns = MAX(command->call_ns, *queue_ns);
        *queue_ns = MAX(*queue_ns, command->end_ns);
    }
}

void history_drop(struct history *history, size_t count)
{
    history->first += count;
    history->count -= count;
    if (count)
        memmove(history->commands, history->commands + count,
                history->count * sizeof *history->commands);
}
