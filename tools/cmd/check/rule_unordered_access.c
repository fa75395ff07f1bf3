/* Commands that touch the same memory, where one writes and the calls do nothing to order them. */
#include "cmd/check/conflict.h"
#include "cmd/check/rule.h"
#include "common/containers/table.h"
#include "model/source/sources.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_OF_A_STORAGE = 32, MOST_TOUCHES = 1 << 16, MOST_HELD = 256 };

/* A kernel's source is read only once its launch meets another command. */
struct touch {
    const struct graph_node *node;
    struct access access;
    const struct kernel *kernel;
    struct launch_extent extent;
    bool is_launch, is_whole;
    int64_t time_ns;
};

struct storage {
    uint64_t key;
    GArray *touches; /* oldest first */
};

struct races {

    bool has_choices;
    struct table storages;
    size_t touch_count;
    GArray *newest; /* the touches of that call */
    GQueue held;    /* of struct meeting, oldest first; see take_call() */
    struct sources sources;
};

struct meeting {
    enum conflict conflict;
    struct touch writer, other;
    struct footprint written, touched;
    uint64_t stack; /* of the later command, as is the time */
    int64_t time_ns;
};

static uint64_t key_of(enum object_type type, uint64_t number)
{
    return number * OBJECT_TYPE_COUNT + type;
}

static void clear_touch(void *touch)
{
    graph_unref(((struct touch *)touch)->node);
}

static void free_storage(void *storage)
{
    g_array_unref(((struct storage *)storage)->touches);
    g_free(storage);
}

static void begin(struct inspection *in)
{
    struct races *races = in->state;
    races->has_choices = in->walk->graph && graph_has_choices(in->walk->facts);
    races->newest = g_array_new(FALSE, FALSE, sizeof(struct touch));
    races->storages = TABLE_OF(struct storage, key);
}

static GArray *touches_of(struct races *races, struct memory_id id)
{
    uint64_t key = key_of(id.type, id.number);
    struct storage *storage = table_find(&races->storages, &key);
    if (!storage) {
        storage = NEW(storage, key, g_array_new(FALSE, FALSE, sizeof(struct touch)));
        g_array_set_clear_func(storage->touches, clear_touch);
        table_add(&races->storages, storage);
    }
    return storage->touches;
}

static struct footprint footprint_of(struct inspection *in, const struct touch *touch)
{
    struct races *races = in->state;
    if (!touch->is_launch)
        return conflict_transfer(&touch->access, touch->is_whole);
    return conflict_launch(&touch->access,
                           sources_parameters(&races->sources, in->walk->process, touch->kernel),
                           touch->extent);
}

static void meet(struct inspection *in, const struct touch *writer, const struct touch *other,
                 struct meeting *worst)
{
    if (!writer->access.writes)
        return;
    struct footprint written = footprint_of(in, writer), touched = footprint_of(in, other);
    enum conflict conflict = conflict_between(&written, &touched);
    if (conflict > worst->conflict)
        *worst = (struct meeting){conflict, *writer, *other, written, .touched = touched};
}

static bool repeats(const struct touch *old, const struct touch *new)
{
    return old->node->name == new->node->name && old->access.argument == new->access.argument &&
           old->access.offset == new->access.offset && old->access.size == new->access.size &&
           old->extent.offset == new->extent.offset && old->extent.width <= new->extent.width;
}

static void compare(struct inspection *in, const struct touch *touch, struct meeting *worst)
{
    const GArray *touches = touches_of(in->state, touch->access.storage);
    EACH_VAL(const struct touch, old, touches) {
        if (graph_is_ordered(old->node, touch->node))
            continue;
        meet(in, old, touch, worst);
        meet(in, touch, old, worst);
    }
}

/* Whatever races with a command races with its later repetition too. */
static void remember(struct races *races, struct touch touch)
{
    GArray *touches = touches_of(races, touch.access.storage);
    struct touch *only = touches->len == 1 ? (struct touch *)touches->data : NULL;
    graph_ref(touch.node);
    if (only && repeats(only, &touch) && graph_is_ordered(only->node, touch.node)) {
        clear_touch(only);
        *only = touch;
        return;
    }
    races->touch_count -= touches->len;
    for (guint i = touches->len; i-- > 0;) {
        const struct touch *old = &g_array_index(touches, struct touch, i);
        if ((repeats(old, &touch) && graph_is_ordered(old->node, touch.node)) ||
            (!i && touches->len == MOST_OF_A_STORAGE))
            g_array_remove_index(touches, i);
    }
    g_array_append_val(touches, touch);
    races->touch_count += touches->len;
}

static void quote(GString *text, const struct touch *touch, const struct footprint *footprint)
{
    const struct memory_id *id = &touch->access.storage;
    const char *verb = footprint->writes      ? "writes"
                       : footprint->may_write ? "may write"
                       : footprint->uses      ? "reads"
                                              : "may read";
    g_string_append_printf(text, "%.6f %s on queue#%" PRIu64 " %s %s#%" PRIu64,
                           (double)touch->time_ns / 1e9, touch->node->name, touch->node->queue,
                           verb, object_type_words[id->type], id->number);
    if (touch->is_launch)
        g_string_append_printf(text, " (argument %u)", touch->access.argument);
    if (footprint->bounds.end != UINT64_MAX)
        g_string_append_printf(text, ", within bytes %" PRIu64 " to %" PRIu64,
                               footprint->bounds.start, footprint->bounds.end - 1);
    g_string_append_c(text, '\n');
}

static void count(struct inspection *in, const struct meeting *meeting)
{
    const struct touch *writer = &meeting->writer, *other = &meeting->other;
    struct occurrence_key key = {string_intern(writer->node->name),
                                 string_intern(other->node->name),
                                 {meeting->conflict, writer->node->queue == other->node->queue}};
    struct occurrence *seen = rule_count(in, key, meeting->stack, meeting->time_ns);
    if (!seen->is_new)
        return;
    bool is_writer_first = writer->time_ns <= other->time_ns;
    quote(seen->evidence, is_writer_first ? writer : other,
          is_writer_first ? &meeting->written : &meeting->touched);
    quote(seen->evidence, is_writer_first ? other : writer,
          is_writer_first ? &meeting->touched : &meeting->written);
    seen->advice = words_intern(
        "%sPut the first one's event in the second one's wait list, or %s.",
        meeting->conflict == CONFLICT_PROVED
            ? ""
            : "The trace does not show which bytes each touches, so this is no fault if they keep "
              "apart. ",
        key.numbers[1] ? "a barrier between them" : "finish the first one's queue in between");
}

static void drop(struct meeting *meeting)
{
    graph_unref(meeting->writer.node);
    graph_unref(meeting->other.node);
    g_free(meeting);
}

static void count_held(struct inspection *in, guint left)
{
    for (GQueue *held = &((struct races *)in->state)->held; held->length > left;) {
        count(in, held->head->data);
        drop(g_queue_pop_head(held));
    }
}

static void hold(struct inspection *in, struct meeting meeting, const struct work *work)
{
    meeting.stack = work->stack;
    meeting.time_ns = work->call_start_ns;
    graph_ref(meeting.writer.node);
    graph_ref(meeting.other.node);
    g_queue_push_tail(&((struct races *)in->state)->held, g_memdup2(&meeting, sizeof meeting));
    count_held(in, MOST_HELD);
}

static struct touch touch_of(struct inspection *in, const struct work *work,
                             const struct access *access)
{
    const struct ocltrace_call *call = in->walk->call;
    struct touch touch = {graph_unfinished(in->walk->graph)->tail->data, *access, work->kernel,
                          .is_launch = work->kind == WORK_KERNEL, .time_ns = work->call_start_ns};
    if (!touch.is_launch) {
        touch.is_whole = access->size && (access->is_exact || work->bytes == access->size);
        return touch;
    }
    touch.extent = (struct launch_extent){ocltrace_arg_by_role(call, ROLE_GLOBAL_OFFSET)->number,
                                          work->size.dimensions ? work->size.global[0] : 1, 1};
    for (unsigned i = 0; i < work->size.dimensions; i++)
        touch.extent.items *= work->size.global[i];
    return touch;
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

static void enqueued(struct inspection *in, const struct work *work)
{
    struct races *races = in->state;
    if (!races->has_choices)
        return;
    if (!rule_sees_every_call(in)) {
        rule_cannot_judge(in, "Races between commands are not judged, since calls are missing.");
        return;
    }
    if (in->walk->catalog->unseen_types >> OBJECT_EVENT & 1) {
        rule_cannot_judge(in, "Races between commands are not judged, since a function that is not "
                              "recorded may have ordered them.");
        return;
    }
    if (races->touch_count > MOST_TOUCHES) {
        table_clear(&races->storages, free_storage);
        races->touch_count = 0;
    }
    const struct array *accesses = accesses_of(in->walk->accesses, in->walk->call);
    struct meeting worst;
    worst.conflict = CONFLICT_NONE; /* the rest is set with any other */
    g_array_set_size(races->newest, 0);
    for (size_t i = 0; i < accesses->count; i++) {
        const struct access *access = &ARRAY_AT(accesses, struct access, i);
        if (!touches_bytes(work, access))
            continue;
        struct touch touch = touch_of(in, work, access);
        compare(in, &touch, &worst);
        g_array_append_val(races->newest, touch);
    }
    if (worst.conflict)
        hold(in, worst, work);
    EACH_VAL(const struct touch, touch, races->newest)
        remember(races, *touch);
}

/* A callback may run, and enqueue, before the call that sets it returns and so comes to be read. */
static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    struct races *races = in->state;
    const struct ocltrace_call *call = &event->call;
    for (struct meeting *newest; (newest = g_queue_peek_tail(&races->held)) &&
                                 newest->time_ns >= call->start_ns &&
                                 g_str_equal(call->function->name, "clSetEventCallback");)
        drop(g_queue_pop_tail(&races->held));
}

static void released(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call G_GNUC_UNUSED)
{
    struct races *races = in->state;
    uint64_t key = key_of(object->type, object->number);
    struct storage *storage = races->touch_count ? table_take(&races->storages, &key) : NULL;
    if (storage) {
        races->touch_count -= storage->touches->len;
        free_storage(storage);
    }
}

static void end(struct inspection *in)
{
    struct races *races = in->state;
    count_held(in, 0);
    table_clear(&races->storages, free_storage);
    g_array_unref(races->newest);
    sources_clear(&races->sources);
}

static bool wants(const struct ocltrace_function *function)
{
    return g_str_equal(function->name, "clSetEventCallback");
}

static void describe(struct report *report, const struct occurrence *seen)
{
    enum conflict conflict = (enum conflict)seen->key.numbers[0];
    const char *message = words_intern(
        "%s %s memory that %s uses %s, with nothing to order them, %s.", seen->key.subject,
        conflict == CONFLICT_PROVED ? "writes" : "may write",
        seen->key.subject == seen->key.detail ? words_intern("another %s", seen->key.detail)
                                              : seen->key.detail,
        seen->key.numbers[1] ? "on the same out-of-order queue" : "on another queue",
        rule_when(seen));
    if (conflict == CONFLICT_POSSIBLE)
        rule_find_harmless(report, seen, "%s", message);
    else
        rule_find(report, seen, conflict == CONFLICT_PROVED ? FINDING_FAULT : FINDING_WARNING, "%s",
                  message);
}

RULE(.id = "unordered-access", .state_size = sizeof(struct races), .begin = begin, .wants = wants,
     .call = take_call, .enqueued = enqueued, .released = released, .end = end,
     .describe = describe)
