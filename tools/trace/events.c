/* Merges a process's threads into one sequence of events. */
#include "trace/events.h"

#include "common/format/record.h"
#include "trace/thread.h"

/* All the threads' windows together, until they reach their smallest size. */
enum { WINDOW_BUDGET = 16 << 20, MOST_AWAKE = 256 };

/* Analyses index tables by a thread's number, so a trace may not choose a huge one. */
enum { HIGHEST_KEPT_NUMBER = 1 << 16 };

struct ocltrace_events {
    struct reading reading;
    ocltrace_wanted *wanted;
    void *context;
    bool asked[OCLTRACE_MAX_FUNCTIONS];
    uint64_t generation;    /* of the trace, when its threads were last woken */
    GPtrArray *threads;     /* of struct thread */
    unsigned known_streams; /* when the threads were last woken */
    unsigned renumbered;
    GPtrArray *heap;        /* the threads that have an event, earliest first */
    bool top_was_delivered; /* it moves on at the next call, since the event points into it */
};

static bool is_before(const struct thread *a, const struct thread *b)
{
    return a->order != b->order ? a->order < b->order : a->public.number < b->public.number;
}

static void sift_down(GPtrArray *heap, guint parent)
{
    gpointer *items = heap->pdata;
    for (guint child; (child = 2 * parent + 1) < heap->len; parent = child) {
        if (child + 1 < heap->len && is_before(items[child + 1], items[child]))
            child++;
        if (!is_before(items[child], items[parent]))
            return;
        gpointer earlier = items[child];
        items[child] = items[parent];
        items[parent] = earlier;
    }
}

static void ask_about_functions(struct ocltrace_events *events)
{
    struct reading *reading = &events->reading;
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = reading->facts->functions[kind];
        if (!function || events->asked[kind])
            continue;
        events->asked[kind] = true;
        reading->wanted[kind] = !events->wanted || events->wanted(function, events->context);
        reading->skippable[kind] = !reading->wanted[kind] && !call_must_return_handle(function);
        reading->skips_any |= reading->skippable[kind];
        reading->sorts_by_start[kind] = record_sorts_by_start(function);
    }
}

static gboolean add_thread(gpointer number G_GNUC_UNUSED, gpointer stream, gpointer context)
{
    struct ocltrace_events *events = context;
    if (((struct stream *)stream)->index >= events->known_streams) {
        gint share = WINDOW_BUDGET / g_tree_nnodes(events->reading.facts->process->streams);
        size_t window_size = (size_t)CLAMP(share, WINDOW_SMALLEST, WINDOW_LARGEST);
        struct thread *thread = thread_new(stream, window_size, &events->reading);
        if (thread->public.number > HIGHEST_KEPT_NUMBER)
            thread->public.number = HIGHEST_KEPT_NUMBER + ++events->renumbered;
        g_ptr_array_add(events->threads, thread);
    }
    return false;
}

/* Puts in the heap each thread that has an event and is not there yet. */
G_GNUC_NO_INLINE static void wake_threads(struct ocltrace_events *events)
{
    struct ocltrace_facts *facts = events->reading.facts;
    facts_catch_up(facts);
    events->generation = facts->generation;
    ask_about_functions(events);
    g_tree_foreach(facts->process->streams, add_thread, events);
    events->known_streams = events->threads->len;

    for (guint i = 0; i < events->threads->len; i++) {
        struct thread *thread = events->threads->pdata[i];
        if (thread->has_event)
            continue;
        /* A program may have had thousands of threads, one after another. */
        thread->has_event = (i >= MOST_AWAKE && thread_doze(thread, &events->reading)) ||
                            thread_advance(thread, &events->reading);
        if (thread->has_event)
            g_ptr_array_add(events->heap, thread);
    }
    for (guint i = events->heap->len / 2; i-- > 0;)
        sift_down(events->heap, i);
}

static struct ocltrace_events *open_events(struct ocltrace_facts *facts, ocltrace_wanted *wanted,
                                           void *context, bool starts_at_end)
{
    struct ocltrace_events *events = g_new0(struct ocltrace_events, 1);
    events->reading.facts = facts;
    events->reading.spill = g_byte_array_new();
    events->wanted = wanted;
    events->context = context;
    events->threads = g_ptr_array_new_with_free_func((GDestroyNotify)thread_free);
    events->heap = g_ptr_array_new();
    events->reading.starts_at_end = starts_at_end;
    wake_threads(events);
    return events;
}

struct ocltrace_events *ocltrace_events_open(struct ocltrace_facts *facts, ocltrace_wanted *wanted,
                                             void *context)
{
    return open_events(facts, wanted, context, false);
}

static bool wants_nothing(const struct ocltrace_function *function, void *context)
{
    (void)function, (void)context;
    return false;
}

struct ocltrace_events *events_open_newest(struct ocltrace_facts *facts)
{
    return open_events(facts, NULL, NULL, true);
}

struct ocltrace_events *events_open_at_end(struct ocltrace_facts *facts)
{
    struct ocltrace_events *events = open_events(facts, wants_nothing, NULL, true);
    while (ocltrace_next(events))
        continue;
    return events;
}

void ocltrace_events_close(struct ocltrace_events *events)
{
    if (!events)
        return;
    g_ptr_array_unref(events->heap);
    g_ptr_array_unref(events->threads);
    g_free(events->reading.note);
    call_space_clear(&events->reading.space);
    g_byte_array_unref(events->reading.spill);
    g_free(events);
}

void events_want_data(struct ocltrace_events *events)
{
    events->reading.wants_data = true;
}

void events_skip_scalars(struct ocltrace_events *events, unsigned kind)
{
    events->reading.scalar_kind = kind;
    events->reading.skips_any = true;
}

void ocltrace_events_want_own_time(struct ocltrace_events *events)
{
    events->reading.wants_own_time = true;
}

static inline void advance_top(struct ocltrace_events *events)
{
    struct thread *top = events->heap->pdata[0];
    top->has_event = thread_advance(top, &events->reading);
    if (!top->has_event)
        g_ptr_array_remove_index_fast(events->heap, 0);
    if (events->heap->len > 1)
        sift_down(events->heap, 0);
}

const struct ocltrace_event *ocltrace_next(struct ocltrace_events *events)
{
    if (events->generation != events->reading.facts->process->source->set->generation) {
        if (events->top_was_delivered) {
            ((struct thread *)events->heap->pdata[0])->has_event = false;
            g_ptr_array_remove_index_fast(events->heap, 0);
        }
        wake_threads(events);
    } else if (events->top_was_delivered) {
        advance_top(events);
    }
    while (events->heap->len && !thread_deliver(events->heap->pdata[0], &events->reading))
        advance_top(events);
    events->top_was_delivered = events->heap->len > 0;
    return events->top_was_delivered ? &events->reading.event : NULL;
}

struct ocltrace_tally ocltrace_tally(const struct ocltrace_events *events, unsigned kind)
{
    if (kind >= OCLTRACE_MAX_FUNCTIONS)
        return (struct ocltrace_tally){0};
    const struct ocltrace_process *process = &events->reading.facts->process->public;
    const struct durations *tally = &events->reading.tallies[kind];
    return (struct ocltrace_tally){tally->count,
                                   ocltrace_duration_ns(process, durations_total(tally)),
                                   ocltrace_duration_ns(process, tally->longest)};
}

void events_tally_latest(struct ocltrace_events *events)
{
    struct reading *reading = &events->reading;
    durations_add(&reading->tallies[reading->event.call.function->kind], reading->call_ticks);
}

uint64_t events_unmeasured(const struct ocltrace_events *events, unsigned kind)
{
    return events->reading.tallies[kind].unmeasured;
}

uint64_t ocltrace_vanished_calls(const struct ocltrace_events *events)
{
    const struct process *process = events->reading.facts->process;
    uint64_t rest = process_may_lack_calls(process) ? process->state.closed_calls : 0;
    for (guint i = 0; i < events->threads->len; i++) {
        const struct thread *thread = events->threads->pdata[i];
        const struct chunk *last =
            g_tree_lookup(thread->stream->chunks, &thread->window.chunk.header.sequence);
        uint64_t closed =
            last && !last->header.closed ? last->header.calls_before : thread->calls_passed;
        rest -= MIN(closed, rest);
    }
    return rest;
}

size_t ocltrace_thread_count(const struct ocltrace_events *events)
{
    return events->threads->len;
}

const struct ocltrace_thread *ocltrace_thread(const struct ocltrace_events *events, size_t index)
{
    return index < events->threads->len ? events->threads->pdata[index] : NULL;
}
