#include "model/walk.h"

#include "common/model/enqueues.h"
#include "common/model/flight.h"
#include "common/model/sync_calls.h"
#include "model/stored_totals.h"
#include "model/warnings.h"
#include "trace/events.h"

enum { EVENTS_A_STEP = 1 << 16 };

struct walker {
    struct walk walk;
    struct pool *pool;
    const struct consumer *consumers, *consumers_end;
    struct enqueues *enqueues;
    struct flight *flight;
    struct landmarks landmarks;
    int64_t now_ns;
    uint64_t commands;
    const struct holdings *held;
    const struct kernel *kernel; /* this and the device are the latest command's */
    const struct device *device;
    struct {
        const struct consumer **event, **enqueued, **finished, **ended; /* each ends with NULL */
    } listeners;
    bool makes_work[OCLTRACE_MAX_FUNCTIONS];
    bool only_sets_argument[OCLTRACE_MAX_FUNCTIONS]; /* and so concerns no consumer */
    unsigned scalar_kind; /* of those, the one that also sets values which are no memory, or 0 */
};

/* Calls a function of every consumer that has it. The arguments may refer to `each`. */
#define TELL_EACH(walker, function, ...)                                                     \
    for (const struct consumer *each = (walker)->consumers, *last = (walker)->consumers_end; \
         each < last; each++)                                                                \
        if (each->function)                                                                  \
    each->function(__VA_ARGS__)

/* The same for what happens at every call. It goes through only the consumers that listen. */
#define TELL_LISTENERS(walker, function, ...)                                                  \
    for (const struct consumer **at = (walker)->listeners.function, *each; (each = *at); at++) \
    each->function(__VA_ARGS__)

#define FIND_LISTENERS(walker, function, count)                                                    \
    for (const struct consumer *each = (walker)->consumers,                                        \
                               **at = (walker)->listeners.function =                               \
                                   pool_keep((walker)->pool, g_new0(void *, (count) + 1), g_free); \
         each < (walker)->consumers_end; each++)                                                   \
        if (each->function)                                                                        \
    *at++ = each

static void object_created(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct walker *walker = context;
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
    bool is_enqueue = work_is_enqueue(function);
    bool wanted = is_enqueue || function->action == ACTION_RECORD || objects_wants(function);
    wanted |= walker->walk.graph && graph_wants(walker->walk.graph, function);
    for (const struct consumer *each = walker->consumers; each < walker->consumers_end; each++) {
        bool is_chosen = each->chooses && each->chooses(each->context, function);
        wanted |= is_chosen || each->wants_all || (each->wants && each->wants(function));
        walker->makes_work[function->kind] |=
            is_enqueue && (is_chosen || !each->chooses || walker->walk.graph);
    }
    bool sets_argument = walker->walk.accesses && accesses_wants(walker->walk.accesses, function);
    walker->only_sets_argument[function->kind] = sets_argument && !wanted;
    if (sets_argument && !wanted && g_str_equal(function->name, "clSetKernelArg"))
        walker->scalar_kind = function->kind;
    return wanted || sets_argument;
}

static void work_ended(void *context, const struct work *work, const struct ocltrace_event *times)
{
    struct walker *walker = context;
    TELL_LISTENERS(walker, ended, each->context, &walker->walk, work, times);
}

static void work_finished(void *context, const struct work *work)
{
    struct walker *walker = context;
    TELL_LISTENERS(walker, finished, each->context, &walker->walk, work);
}

G_GNUC_NO_INLINE static void take_enqueue(struct walker *walker, const struct ocltrace_event *event)
{
    struct work work;
    enqueues_describe(walker->enqueues, event, &work);
    work.ordinal = walker->commands++;
    if (!walker->kernel || walker->kernel->id != work.kernel_id)
        walker->kernel = catalog_kernel(walker->walk.catalog, work.kernel_id);
    if (!walker->device || walker->device->id != work.device_id)
        walker->device = catalog_device(walker->walk.catalog, work.device_id);
    work.kernel = walker->kernel;
    work.device = walker->device;
    if (work.device) {
        work.root_id = work.device->root->id;
        work.timer_resolution = work.device->timer_resolution;
        work.timed_by = work.device->timed_by;
    }
    if (walker->walk.graph)
        graph_add(walker->walk.graph, &event->call, &work);
    walker->walk.call = &event->call;
    TELL_LISTENERS(walker, enqueued, each->context, &walker->walk, &work);
    flight_add(walker->flight, &work);
}

/* Returns whether the note was data. */
G_GNUC_NO_INLINE static bool take_data(struct walker *walker, const struct ocltrace_event *event)
{
    struct data data;
    if (!data_parse(event, &data))
        return false;
    TELL_EACH(walker, data, each->context, &walker->walk, &data);
    return true;
}

static inline void take_event(struct walker *walker, const struct ocltrace_event *event)
{
    if (event->kind == OCLTRACE_NOTE && take_data(walker, event))
        return;
    walker->now_ns = event->time_ns;
    if (event->kind == OCLTRACE_CALL)
        objects_update(walker->walk.objects, event);
    const struct landmark *landmark = walker->walk.landmark;
    walker->walk.memory_bytes = landmark ? landmark->memory_bytes : walker->held->memory_bytes;
    TELL_LISTENERS(walker, event, each->context, &walker->walk, event);

    if (event->kind == OCLTRACE_TIMES)
        flight_end(walker->flight, event);
    if (event->kind != OCLTRACE_CALL || event->call.failed || landmark)
        return;
    if (walker->makes_work[event->call.function->kind])
        take_enqueue(walker, event);
    else if (event->call.function->action == ACTION_RECORD)
        enqueues_record(walker->enqueues, &event->call,
                        catalog_kernel(walker->walk.catalog, event->call.kernel));
}

static size_t count_notes(const void *facts, const char *name)
{
    return ocltrace_note_count(facts, name);
}

static const struct ocltrace_note *note_at(const void *facts, const char *name, size_t index)
{
    return ocltrace_note(facts, name, index);
}

static const struct ocltrace_note *note_by_id(const void *facts, const char *name, uint64_t id)
{
    return ocltrace_note_by_id(facts, name, id);
}

struct objects_notes walk_notes_of(const struct ocltrace_facts *facts)
{
    return (struct objects_notes){facts, count_notes, note_at, note_by_id};
}

static struct catalog *catalog_for(const struct walker *walker)
{
    const struct walk *walk = &walker->walk;
    bool skips_builds = walker->consumers < walker->consumers_end;
    for (const struct consumer *each = walker->consumers; each < walker->consumers_end; each++)
        skips_builds &= each->skips_builds;
    return skips_builds   ? catalog_of_kernels(walk->facts)
           : walk->totals ? stored_totals_catalog(walk->totals, walk->facts)
                          : catalog_new(walk->facts);
}

static bool sets_up_queue(const struct ocltrace_function *function, void *context G_GNUC_UNUSED)
{
    return sync_sets_up_queue(function);
}

/* This skims the calls, which costs far less than following them. It comes before the walk's own
 * reading, so that each thread is held only once. */
static bool has_choices(const struct walk *walk)
{
    struct ocltrace_events *events = ocltrace_events_open(walk->facts, sets_up_queue, NULL);
    bool has = walk->process->skipped_calls; /* among which its queues may have been made */
    unsigned count = 0;
    for (const struct ocltrace_event *event; !has && (event = ocltrace_next(events));)
        if (event->kind == OCLTRACE_CALL && !event->call.failed)
            has = ++count > 1 || sync_names_out_of_order(&event->call);
    ocltrace_events_close(events);
    return has;
}

/* `start` has the facts, which the walk takes over, and the members that concern the totals. */
static struct walk *open_walk(struct walk start, const struct consumer *consumers, size_t count)
{
    struct pool *pool = pool_new();
    struct walker *walker = POOL_NEW(pool, walker, start, pool, consumers,
                                     .consumers_end = count ? consumers + count : consumers);
    struct walk *walk = &walker->walk;
    const struct ocltrace_process *process = walk->process = ocltrace_facts_process(walk->facts);
    struct objects_observer observer = {object_created, object_released, object_forgotten, walker};

    FIND_LISTENERS(walker, event, count);
    FIND_LISTENERS(walker, enqueued, count);
    FIND_LISTENERS(walker, finished, count);
    FIND_LISTENERS(walker, ended, count);
    POOL_KEEP(pool, walk->facts, ocltrace_facts_close);
    walk->catalog = catalog_for(walker);
    POOL_KEEP(pool, walk->catalog, catalog_unref);
    walk->objects = objects_create(walk_notes_of(walk->facts), &observer);
    walker->held = objects_held(walk->objects);
    walker->enqueues = POOL_KEEP(pool, enqueues_new(walk->objects), enqueues_free);
    struct flight_observer flight_observer = {NULL, work_finished, walker};
    walker->landmarks = (struct landmarks){walk->totals, walk->facts, .objects = walk->objects};
    for (const struct consumer *each = consumers; each < walker->consumers_end; each++) {
        if (each->ended)
            flight_observer.ended = work_ended;
        if (!walk->accesses && each->wants_accesses)
            walk->accesses = accesses_new(walk->objects, process->pointer_bytes);
        if (each->wants_choices && !walk->totals)
            walk->has_choices = has_choices(walk);
        if (!walk->graph && !walk->totals && each->wants_graph && each->wants_graph(walk->facts))
            walk->graph = graph_new(walk->objects);
    }
    walker->flight = flight_new(process, flight_observer);
    walk->events = walk->totals ? events_open_at_end(walk->facts)
                                : ocltrace_events_open(walk->facts, is_wanted, walker);
    ocltrace_events_want_own_time(walk->events);
    for (const struct consumer *each = consumers; each < walker->consumers_end; each++)
        if (each->data)
            data_want(walk->events);
    TELL_EACH(walker, begin, each->context, walk);
    return walk;
}

struct walk *walk_open(const struct ocltrace_process *process, const struct consumer *consumers,
                       size_t count)
{
    return open_walk((struct walk){.facts = ocltrace_facts_open(process)}, consumers, count);
}

bool walk_lacks_calls(const struct walk *walk)
{
    const struct ocltrace_process *process = walk->process;
    return walk->totals ? warnings_lacks_totals(process) || walk->totals->run.unread_records
                        : warnings_lacks_calls(process);
}

bool walk_advance(struct walk *walk, size_t most)
{
    struct walker *walker = (struct walker *)walk;
    catalog_update(walk->catalog, walk->facts);
    if (walker->scalar_kind)
        events_skip_scalars(walk->events, walker->scalar_kind);
    for (; most > 0; most--) {
        const struct ocltrace_event *event =
            walk->totals ? landmarks_next(&walker->landmarks) : ocltrace_next(walk->events);
        walk->landmark = walker->landmarks.current;
        if (!event) {
            flight_flush(walker->flight);
            return false;
        }
        if (event->kind == OCLTRACE_CALL &&
            walker->only_sets_argument[event->call.function->kind] && !event->call.failed) {
            accesses_update(walk->accesses, event);
            events_tally_latest(walk->events);
            continue;
        }
        take_event(walker, event);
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
    flight_free(walker->flight);
    TELL_EACH(walker, end, each->context, walk);

    landmarks_clear(&walker->landmarks);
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

/* Those that read anything but this. */
static GArray *consumers_but(const struct consumer *consumers, size_t count,
                             enum consumer_reads reads)
{
    GArray *chosen = g_array_new(FALSE, FALSE, sizeof *consumers);
    for (size_t i = 0; i < count; i++)
        if (consumers[i].reads != reads)
            g_array_append_val(chosen, consumers[i]);
    return chosen;
}

/* Walks the process's totals if it needs them. Returns the walk of its records that is still to be
 * done, or NULL. */
static struct walk *begin_process(const struct ocltrace_process *process,
                                  const struct consumer *all, size_t count, const GArray *of_totals,
                                  const GArray *of_records)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct digest *totals = of_totals->len ? stored_totals_if_needed(facts) : NULL;
    if (!totals)
        return open_walk((struct walk){.facts = facts}, all, count);
    struct walk *walk = open_walk((struct walk){.facts = facts, .totals = totals},
                                  (void *)of_totals->data, of_totals->len);
    walk_advance(walk, SIZE_MAX);
    walk_close(walk);
    digest_free(totals);
    if (!of_records->len)
        return NULL;
    return open_walk((struct walk){.facts = ocltrace_facts_open(process), .follows_totals = true},
                     (void *)of_records->data, of_records->len);
}

void walk_trace(struct ocltrace *trace, const struct consumer *consumers, size_t count,
                void (*progress)(double done))
{
    g_autoptr(GArray) of_totals = consumers_but(consumers, count, READS_RECORDS);
    g_autoptr(GArray) of_records = consumers_but(consumers, count, READS_TOTALS);
    size_t total = ocltrace_process_count(trace);
    for (size_t i = 0; i < total; i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        struct walk *walk = catalog_is_own_process(process)
                                ? NULL
                                : begin_process(process, consumers, count, of_totals, of_records);
        if (!walk)
            continue;
        do {
            if (progress)
                progress(((double)i + share_read(walk)) / (double)total);
        } while (walk_advance(walk, EVENTS_A_STEP));
        walk_close(walk);
    }
}
