#include "model/walk.h"

#include "model/device_clock.h"
#include "model/enqueues.h"
#include "model/image_size.h"

enum {
    MOST_HELD = 64,
    RECENT_SHAPES = 61,
    EVENTS_A_STEP = 1 << 16,
};

/* A command in flight. There can be a million, so like ones share all else that is known of them.
 */
struct pending {
    GList link;
    uint64_t id;
    int64_t call_start_ns, call_end_ns;
    struct work *shape; /* counted, with those three as zeros */
};

/* A finished command that waits for its device's clock to be better known. */
struct held {
    struct work work;
    struct ocltrace_times times;
    int64_t seen_ns;
    const struct device_clock *clock;
};

struct walker {
    struct walk walk;
    struct pool *pool;
    const struct consumer *consumers, *consumers_end;
    struct enqueues *enqueues;
    GHashTable *pending_by_id;
    GQueue pending; /* of struct pending, oldest first */
    struct work *recent_shapes[RECENT_SHAPES];
    GHashTable *clocks; /* by root device */
    GArray *held;
    int64_t now_ns;
    bool makes_work[OCLTRACE_MAX_FUNCTIONS];
};

/* Calls a function of every consumer that has it. The arguments may refer to `each`. */
#define TELL_EACH(walker, function, ...)                                                    \
    for (const struct consumer *each = (walker)->consumers; each < (walker)->consumers_end; \
         each++)                                                                            \
        if (each->function)                                                                 \
    each->function(__VA_ARGS__)

static bool holds_memory(const struct object *object)
{
    return object->type == OBJECT_BUFFER || object->type == OBJECT_IMAGE ||
           object->type >= OBJECT_SVM;
}

static void object_created(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct walker *walker = context;
    if (object->type == OBJECT_IMAGE && call)
        object->size = image_size_of(call);
    if (holds_memory(object))
        walker->walk.memory_bytes += object->size;
    enqueues_created(walker->enqueues, object, call);
    if (walker->walk.accesses)
        accesses_created(walker->walk.accesses, object, call);
    if (walker->walk.graph)
        graph_created(walker->walk.graph, object, call);
    TELL_EACH(walker, observer.created, object, call, each->observer.context);
}

static void object_released(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct walker *walker = context;
    if (holds_memory(object))
        walker->walk.memory_bytes -= MIN(object->size, walker->walk.memory_bytes);
    if (walker->walk.graph)
        graph_released(walker->walk.graph, object);
    TELL_EACH(walker, observer.released, object, call, each->observer.context);
}

static void object_forgotten(struct object *object, void *context)
{
    struct walker *walker = context;
    enqueues_forget(walker->enqueues, object);
    if (walker->walk.accesses)
        accesses_forget(walker->walk.accesses, object);
    TELL_EACH(walker, observer.forgotten, object, each->observer.context);
}

static bool is_wanted(const struct ocltrace_function *function, void *context)
{
    struct walker *walker = context;
    bool is_enqueue = g_str_has_prefix(function->name, WORK_FUNCTION_PREFIX);
    bool wanted = is_enqueue || function->action == ACTION_RECORD || objects_wants(function);
    wanted |= walker->walk.accesses && accesses_wants(walker->walk.accesses, function);
    wanted |= walker->walk.graph && graph_wants(walker->walk.graph, function);
    for (const struct consumer *each = walker->consumers; each < walker->consumers_end; each++) {
        bool is_chosen = each->chooses && each->chooses(each->context, function);
        wanted |= is_chosen || each->wants_all || (each->wants && each->wants(function));
        walker->makes_work[function->kind] |=
            is_enqueue && (is_chosen || !each->chooses || walker->walk.graph);
    }
    return wanted;
}

static void finish(struct walker *walker, const struct work *work)
{
    TELL_EACH(walker, finished, each->context, &walker->walk, work);
    if (work->replayed)
        g_array_unref(work->replayed);
}

static struct work withdraw(struct walker *walker, struct pending *pending)
{
    struct work work = *pending->shape;
    work.id = pending->id;
    work.call_start_ns = pending->call_start_ns;
    work.call_end_ns = pending->call_end_ns;
    g_hash_table_remove(walker->pending_by_id, &pending->id);
    g_queue_unlink(&walker->pending, &pending->link);
    g_rc_box_release(pending->shape);
    g_free(pending);
    return work;
}

static void give_up_oldest(struct walker *walker)
{
    struct work work = withdraw(walker, walker->pending.head->data);
    work.outcome = WORK_UNFINISHED;
    finish(walker, &work);
}

/* Padding that differs would only keep two shapes from being shared. */
static struct work *share_shape(struct walker *walker, struct work *work)
{
    work->id = 0;
    work->call_start_ns = work->call_end_ns = 0;
    uintptr_t mix = (uintptr_t)work->kernel + (uintptr_t)work->function + work->queue + work->bytes;
    struct work **recent = &walker->recent_shapes[mix % RECENT_SHAPES];
    if (*recent && memcmp((void *)*recent, (void *)work, sizeof *work) != 0)
        g_clear_pointer(recent, g_rc_box_release);
    if (!*recent)
        *recent = g_rc_box_dup(sizeof *work, work);
    return g_rc_box_acquire(*recent);
}

static void await_times(struct walker *walker, struct work *work)
{
    if (walker->pending.length >= WORK_MOST_PENDING)
        give_up_oldest(walker);
    struct pending *pending = g_new(struct pending, 1);
    *pending =
        (struct pending){{.data = pending}, work->id, work->call_start_ns, work->call_end_ns, NULL};
    pending->shape = share_shape(walker, work);
    g_queue_push_tail_link(&walker->pending, &pending->link);
    g_hash_table_replace(walker->pending_by_id, &pending->id, pending);
}

static void take_enqueue(struct walker *walker, const struct ocltrace_event *event)
{
    struct work work;
    enqueues_describe(walker->enqueues, event, &work);
    if (walker->walk.graph)
        graph_add(walker->walk.graph, &event->call, &work);
    TELL_EACH(walker, enqueued, each->context, &walker->walk, &work);
    if (work.id) {
        await_times(walker, &work);
    } else {
        work.outcome = WORK_UNWATCHED;
        finish(walker, &work);
    }
}

static struct device_clock *clock_of(struct walker *walker, const struct device *device)
{
    void *root = device ? (void *)device->root : NULL;
    struct device_clock *clock = g_hash_table_lookup(walker->clocks, root);
    if (!clock) {
        clock = POOL_NEW(walker->pool, device_clock, 0);
        g_hash_table_insert(walker->clocks, root, clock);
    }
    return clock;
}

/* Those of one clock, or with NULL of all. */
static void finish_held(struct walker *walker, const struct device_clock *clock)
{
    for (guint i = 0; i < walker->held->len;) {
        struct held *held = &g_array_index(walker->held, struct held, i);
        if (clock && held->clock != clock) {
            i++;
            continue;
        }
        struct device_clock copy = *held->clock;
        device_clock_place(&copy, walker->walk.process, &held->times, held->seen_ns, &held->work);
        finish(walker, &held->work);
        g_array_remove_index(walker->held, i);
    }
}

static enum work_outcome judge(const struct walker *walker, struct device_clock *clock,
                               const struct ocltrace_event *event, struct work *work)
{
    if (event->times.outcome == OCLTRACE_FAILED) {
        work->status = event->times.status;
        return WORK_FAILED;
    }
    bool is_timed =
        event->times.outcome == OCLTRACE_STAMPED &&
        device_clock_place(clock, walker->walk.process, &event->times, event->time_ns, work);
    return is_timed ? WORK_TIMED : WORK_UNTIMED;
}

static void take_times(struct walker *walker, const struct ocltrace_event *event)
{
    struct pending *pending = g_hash_table_lookup(walker->pending_by_id, &event->times.command);
    if (!pending)
        return;
    struct work work = withdraw(walker, pending);
    struct device_clock *clock = clock_of(walker, work.device);
    work.outcome = judge(walker, clock, event, &work);
    TELL_EACH(walker, ended, each->context, &walker->walk, &work, event);

    /* A first enqueue is often a slow one, and tells little about when its command was queued. */
    if (work.outcome == WORK_TIMED && !clock->is_sharp && walker->held->len < MOST_HELD) {
        struct held held = {work, event->times, event->time_ns, clock};
        g_array_append_val(walker->held, held);
        return;
    }
    if (work.outcome == WORK_TIMED)
        finish_held(walker, clock);
    finish(walker, &work);
}

static void take_event(struct walker *walker, const struct ocltrace_event *event)
{
    walker->now_ns = event->time_ns;
    objects_update(walker->walk.objects, event);
    TELL_EACH(walker, event, each->context, &walker->walk, event);

    if (event->kind == OCLTRACE_TIMES)
        take_times(walker, event);
    if (event->kind != OCLTRACE_CALL || event->call.failed)
        return;
    if (walker->makes_work[event->call.function->kind])
        take_enqueue(walker, event);
    else if (event->call.function->action == ACTION_RECORD)
        enqueues_record(walker->enqueues, &event->call);
}

struct walk *walk_open(const struct ocltrace_process *process, const struct consumer *consumers,
                       size_t count)
{
    struct pool *pool = pool_new();
    struct walker *walker =
        POOL_NEW(pool, walker, .walk.process = process, .pool = pool, .consumers = consumers,
                 .consumers_end = count ? consumers + count : consumers,
                 .pending_by_id = pool_table(pool, number_hash, g_int64_equal),
                 .clocks = pool_table(pool, NULL, NULL), .held = POOL_ARRAY(pool, struct held));
    struct walk *walk = &walker->walk;
    struct objects_observer observer = {object_created, object_released, object_forgotten, walker};

    walk->facts = POOL_KEEP(pool, ocltrace_facts_open(process), ocltrace_facts_close);
    walk->catalog = POOL_KEEP(pool, catalog_new(walk->facts), catalog_unref);
    walk->objects = objects_new(walk->facts, &observer);
    walker->enqueues = enqueues_new(pool, walk->catalog, walk->objects);
    for (const struct consumer *each = consumers; each < walker->consumers_end; each++) {
        if (!walk->accesses && each->wants_accesses)
            walk->accesses = accesses_new(walk->objects, process->pointer_bytes);
        if (!walk->graph && each->wants_graph && each->wants_graph(process))
            walk->graph = graph_new(walk->objects);
    }
    walk->events = ocltrace_events_open(walk->facts, is_wanted, walker);
    TELL_EACH(walker, begin, each->context, walk);
    return walk;
}

bool walk_advance(struct walk *walk, size_t most)
{
    catalog_update(walk->catalog, walk->facts);
    for (; most > 0; most--) {
        const struct ocltrace_event *event = ocltrace_next(walk->events);
        if (!event) {
            finish_held((struct walker *)walk, NULL);
            return false;
        }
        take_event((struct walker *)walk, event);
        if (walk->accesses)
            accesses_update(walk->accesses, event);
        if (walk->graph)
            graph_update(walk->graph, event);
    }
    return true;
}

void walk_close(struct walk *walk)
{
    struct walker *walker = (struct walker *)walk;
    finish_held(walker, NULL);
    while (walker->pending.head)
        give_up_oldest(walker);
    TELL_EACH(walker, end, each->context, walk);

    for (size_t i = 0; i < RECENT_SHAPES; i++)
        g_clear_pointer(&walker->recent_shapes[i], g_rc_box_release);
    objects_free(walk->objects);
    g_clear_pointer(&walk->accesses, accesses_free);
    g_clear_pointer(&walk->graph, graph_free);
    ocltrace_events_close(walk->events);
    pool_free(walker->pool);
}

static double share_read(const struct walk *walk)
{
    int64_t exit_ns = walk->process->exit_ns, now_ns = ((const struct walker *)walk)->now_ns;
    return walk->process->exited && exit_ns > 0 ? MIN((double)now_ns / (double)exit_ns, 1) : 0;
}

void walk_trace(struct ocltrace *trace, const struct consumer *consumers, size_t count,
                void (*progress)(double done))
{
    size_t total = ocltrace_process_count(trace);
    for (size_t i = 0; i < total; i++) {
        if (catalog_is_own_process(ocltrace_process(trace, i)))
            continue;
        struct walk *walk = walk_open(ocltrace_process(trace, i), consumers, count);
        do {
            if (progress)
                progress(((double)i + share_read(walk)) / (double)total);
        } while (walk_advance(walk, EVENTS_A_STEP));
        walk_close(walk);
    }
}
