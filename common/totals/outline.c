#include "common/totals/outline.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/model/driver_message.h"
#include "common/model/stale.h"
#include "common/totals/bytes.h"
#include "common/totals/example.h"

#include <sys/param.h>

/* Each purpose has so many rows that tell places apart, and as many again that do not. */
enum { MOST_ROWS = 1024, LONGEST_NOTE = 8192 };

/* One queue, or one thread, cannot race with itself. So much of it is followed all the same, for a
 * program that goes on to use a second. */
enum { MOST_COMMANDS_ALONE = 4096, MOST_SETTINGS_ALONE = 1024 };

enum purpose { FOR_FAULTS, FOR_DEVICES, FOR_MESSAGES, PURPOSE_COUNT };

struct outline {
    struct digest *digest;
    struct objects *objects;
    struct accesses *accesses;
    struct stale stale;
    struct table landmarks[PURPOSE_COUNT], mishaps, leaks, met;
    const struct notebook *notebook;
    struct meetings *meetings;
    struct clashes *clashes;
    size_t most_meetings;
    bool is_known[OCLTRACE_MAX_FUNCTIONS];

    /* Of the call that is being added. */
    const struct ocltrace_call *call;
    uint64_t misuse_likeness;
};

static void drop_range(struct touch *touch)
{
    touch->offset = touch->size = touch->first_item = touch->width = touch->items = 0;
}

static uint64_t *count_meeting(void *context, const struct meeting *meeting)
{
    struct outline *outline = context;
    struct array *order = &outline->digest->meetings;
    struct meeting seen = *meeting;
    struct meeting *row =
        table_find_or_add(&outline->met, order, &seen.key, sizeof seen, outline->most_meetings);
    if (!row) {
        drop_range(&seen.key.earlier);
        drop_range(&seen.key.later);
        seen.key.stack = 0;
        seen.key.is_mixed = true;
        row = table_find_or_add(&outline->met, order, &seen.key, sizeof seen,
                                2 * outline->most_meetings);
    }
    if (!row)
        outline->digest->run.unkept_meetings++;
    else if (row->count++ == 0)
        *row = seen;
    return row ? &row->count : &outline->digest->run.unkept_meetings;
}

struct outline *outline_new(struct digest *digest, struct objects *objects,
                            const struct notebook *notebook, size_t most_meetings, uint64_t *epoch)
{
    unsigned pointer_bytes = notebook->pointer_bytes;
    struct outline *outline = HEAP_NEW(struct outline);
    outline->digest = digest;
    outline->objects = outline->stale.objects = objects;
    outline->accesses = accesses_new(objects, pointer_bytes);
    outline->stale.pointer_bytes = pointer_bytes;
    for (size_t i = 0; i < PURPOSE_COUNT; i++)
        outline->landmarks[i] = TABLE_OF(struct landmark, key);
    outline->mishaps = TABLE_OF(struct mishap, key);
    outline->leaks = TABLE_OF(struct leak, key);
    outline->met = TABLE_OF(struct meeting, key);
    outline->notebook = notebook;
    outline->most_meetings = most_meetings;
    outline->meetings =
        meetings_new(objects, outline->accesses, MOST_COMMANDS_ALONE, count_meeting, outline);
    outline->clashes =
        clashes_new(objects, outline->accesses, &digest->clashes, MOST_SETTINGS_ALONE, epoch);
    return outline;
}

static void free_landmark(void *landmark)
{
    array_clear(&((struct landmark *)landmark)->bytes);
    free(landmark);
}

void outline_free(struct outline *outline)
{
    for (size_t i = 0; i < PURPOSE_COUNT; i++)
        table_clear(&outline->landmarks[i], free_landmark);
    table_clear(&outline->mishaps, free);
    table_clear(&outline->leaks, free);
    array_clear(&outline->digest->landmarks);
    array_clear(&outline->digest->mishaps);
    array_clear(&outline->digest->leaks);
    table_clear(&outline->met, free);
    array_clear(&outline->digest->meetings);
    meetings_free(outline->meetings);
    clashes_free(outline->clashes);
    accesses_free(outline->accesses);
    free(outline);
}

void outline_created(struct outline *outline, const struct object *object,
                     const struct ocltrace_call *call)
{
    accesses_created(outline->accesses, object, call);
    meetings_created(outline->meetings, object, call);
}

void outline_released(struct outline *outline, const struct object *object)
{
    meetings_released(outline->meetings, object);
    clashes_released(outline->clashes, object);
}

void outline_forget(struct outline *outline, const struct object *object)
{
    accesses_forget(outline->accesses, object);
}

/* Returns NULL if there is no room. A new one has a count of 1. */
static struct landmark *count_landmark(struct outline *outline, enum purpose purpose,
                                       uint64_t key[3], const struct ocltrace_event *event)
{
    struct table *table = &outline->landmarks[purpose];
    struct array *order = &outline->digest->landmarks;
    struct landmark *landmark = table_find_or_add(table, order, key, sizeof *landmark, MOST_ROWS);
    key[2] = 0;
    if (!landmark &&
        !(landmark = table_find_or_add(table, order, key, sizeof *landmark, 2 * MOST_ROWS))) {
        outline->digest->run.unkept_faults += purpose == FOR_FAULTS;
        return NULL;
    }
    landmark->last_ns = event->kind == OCLTRACE_CALL ? event->call.start_ns : event->time_ns;
    if (landmark->count++ == 0) {
        landmark->thread = event->thread->number;
        landmark->start_ns = landmark->last_ns;
        landmark->end_ns = event->time_ns;
        landmark->memory_bytes = objects_held(outline->objects)->memory_bytes;
    }
    return landmark;
}

static void count_mishap(struct outline *outline, struct mishap seen, int64_t time_ns)
{
    struct array *order = &outline->digest->mishaps;
    struct mishap *mishap =
        table_find_or_add(&outline->mishaps, order, &seen.key, sizeof seen, MOST_ROWS);
    seen.key.stack = seen.key.kernel_id = 0;
    if (!mishap && !(mishap = table_find_or_add(&outline->mishaps, order, &seen.key, sizeof seen,
                                                2 * MOST_ROWS))) {
        outline->digest->run.unkept_faults++;
        return;
    }
    if (mishap->count++ == 0) {
        mishap->first_ns = time_ns;
        mishap->object_number = seen.object_number;
    }
    mishap->last_ns = time_ns;
}

static void note_stale_handle(const struct object *object, void *context)
{
    struct outline *outline = context;
    outline->misuse_likeness = TABLE_HASH(outline->misuse_likeness, object->type + 1U) | 1;
}

static void note_stale_argument(const struct object *kernel, const struct access *argument,
                                void *context)
{
    struct outline *outline = context;
    const struct ocltrace_call *call = outline->call;
    struct mishap seen = {{MISHAP_RELEASED_ARGUMENT, call->function->kind, kernel->id, call->stack,
                           0, argument->argument, argument->object.type},
                          .object_number = argument->object.number};
    count_mishap(outline, seen, call->start_ns);
}

static uint64_t id_of(struct outline *outline, const struct ocltrace_value *handle)
{
    const struct object *object = objects_look_up(outline->objects, handle->number);
    return object ? object->id : 0;
}

static bool chooses_devices(const struct ocltrace_function *function)
{
    return function->api_class == CLASS_DEVICE ||
           (function->action == ACTION_CREATE &&
            (function->api_class == CLASS_CONTEXT || function->api_class == CLASS_QUEUE));
}

/* All that the program asked for, and which context it got. */
static uint64_t hash_request(const struct ocltrace_call *call)
{
    uint64_t hash = call->function->api_class == CLASS_CONTEXT ? call->result.number : 0;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct ocltrace_value *value = &call->args[i];
        if (!call->function->params[i].out)
            hash = TABLE_HASH(hash, value->number, table_hash(value->numbers, value->count));
    }
    return hash;
}

/* Whether a failed query was only a question depends on what it asked, and on the room it gave. */
static uint64_t hash_query(const struct ocltrace_call *call)
{
    enum { WIDEST_ANSWER = 16 };
    if (!call->failed || call->function->action != ACTION_QUERY)
        return 0;
    uint64_t room = ocltrace_arg_by_name(call, "param_value_size")->number;
    return TABLE_HASH(ocltrace_arg_by_role(call, ROLE_QUERY)->number, MIN(room, WIDEST_ANSWER),
                      ocltrace_arg_by_role(call, ROLE_ANSWER)->pointee);
}

static struct landmark *mark_call(struct outline *outline, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    bool is_fault = call->failed || outline->misuse_likeness;
    uint64_t device = id_of(outline, ocltrace_arg_by_name(call, "device"));
    uint64_t key[] = {
        call->function->kind,
        TABLE_HASH((uint32_t)call->status, call->failed, outline->misuse_likeness, hash_query(call),
                   call->build != 0,
                   device ? device : id_of(outline, ocltrace_arg_by_role(call, ROLE_QUEUE))),
        TABLE_HASH(1, is_fault ? call->stack : 0,
                   id_of(outline, ocltrace_arg_by_role(call, ROLE_KERNEL)),
                   chooses_devices(call->function) ? hash_request(call) : 0),
    };
    struct landmark *landmark =
        count_landmark(outline, is_fault ? FOR_FAULTS : FOR_DEVICES, key, event);
    if (landmark && landmark->count == 1)
        example_encode(&landmark->bytes, call, outline->objects);
    return landmark;
}

bool outline_add_call(struct outline *outline, const struct ocltrace_event *event,
                      struct attempts *attempts)
{
    const struct ocltrace_call *call = outline->call = &event->call;
    if (!outline->is_known[call->function->kind])
        accesses_wants(outline->accesses, call->function);
    outline->is_known[call->function->kind] = true;
    outline->misuse_likeness = 0;
    stale_each_handle(&outline->stale, call, note_stale_handle, outline);
    stale_each_argument(outline->objects, outline->accesses, call, note_stale_argument, outline);
    accesses_update(outline->accesses, event);
    const struct notebook *notebook = outline->notebook;
    if (bare_handles_are_in(&notebook->bare_handles, call, notebook->pointer_bytes))
        outline->misuse_likeness = TABLE_HASH(outline->misuse_likeness, call->args[1].number) | 1;

    bool is_marked = call->failed || outline->misuse_likeness || chooses_devices(call->function) ||
                     !outline->digest->landmarks.count;
    struct landmark *landmark = is_marked ? mark_call(outline, event) : NULL;
    attempts_follow(attempts, call, landmark ? &landmark->excused : NULL);
    if (call->failed)
        return true;
    meetings_take_call(outline->meetings, call);
    bool is_followed =
        call->function->role_index[ROLE_KERNEL] >= 0 && clashes_take_call(outline->clashes, event);
    return is_marked || is_followed;
}

void outline_add_enqueue(struct outline *outline, const struct work *work)
{
    meetings_add(outline->meetings, outline->call, work);
}

void outline_add_note(struct outline *outline, const struct ocltrace_event *event,
                      struct cursor body)
{
    if (strcmp(event->note.name, "message") != 0 || cursor_left(&body) > LONGEST_NOTE)
        return;
    uint64_t key[] = {RECORD_NOTE, driver_message_likeness(ocltrace_text(&event->note, "text")), 0};
    struct landmark *landmark = count_landmark(outline, FOR_MESSAGES, key, event);
    if (landmark && landmark->count == 1)
        bytes_put(&landmark->bytes, body.at, cursor_left(&body));
}

void outline_add_work(struct outline *outline, const struct work *work)
{
    if (work->outcome != WORK_FAILED)
        return;
    struct mishap seen = {.key = {MISHAP_FAILED_COMMAND, work->function->kind, work->kernel_id,
                                  work->stack, .status = (uint32_t)work->status}};
    count_mishap(outline, seen, work->call_start_ns);
}

static void count_leak(struct object *object, void *context)
{
    struct outline *outline = context;
    if (!object_is_owned(object))
        return;
    uint64_t key[] = {object->creator->kind, object->type,
                      outline->leaks.count < MOST_ROWS ? object->stack : 0};
    struct leak *leak =
        table_find_or_add(&outline->leaks, &outline->digest->leaks, key, sizeof *leak, SIZE_MAX);
    leak_add(leak, object);
}

void outline_list_leaks(struct outline *outline)
{
    table_clear(&outline->leaks, free);
    array_clear(&outline->digest->leaks);
    objects_each_live(outline->objects, count_leak, outline);
}
