#include "common/model/flight.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/containers/wide.h"
#include "common/model/device_clock.h"
#include "common/model/padding.h"

#include <sys/queue.h>

enum { MOST_HELD = 64, RECENT_SHAPES = 61 };

/* A work with zeros for its id, its ordinal and its call's times. It is shared by count. */
struct shape {
    size_t references;
    struct work work;
};

/* There can be a million, so like ones share all else that is known of them. */
struct pending {
    uint64_t id, ordinal;
    TAILQ_ENTRY(pending) link;
    int64_t call_start_ns, call_end_ns;
    struct shape *shape;
};

struct clock {
    uint64_t root_id;
    struct device_clock clock;
};

/* A finished command that waits for its device's clock to be better known. */
struct held {
    struct work work;
    struct ocltrace_times times;
    int64_t seen_ns;
    const struct device_clock *clock;
};

struct flight {
    const struct ocltrace_process *process;
    struct flight_observer observer;
    struct table pending_by_id, clocks;
    TAILQ_HEAD(, pending) pending; /* oldest first */
    TAILQ_HEAD(, pending) spares;  /* for the next, which spares the allocator */
    struct shape *recent_shapes[RECENT_SHAPES];
    struct clock *recent_clock;
    struct array held;
    int64_t last_enqueue_ns;
};

struct flight *flight_new(const struct ocltrace_process *process, struct flight_observer observer)
{
    struct flight *flight = HEAP_NEW(struct flight);
    flight->process = process;
    flight->observer = observer;
    flight->last_enqueue_ns = INT64_MIN;
    flight->pending_by_id = TABLE_OF(struct pending, id);
    flight->clocks = TABLE_OF(struct clock, root_id);
    TAILQ_INIT(&flight->pending);
    TAILQ_INIT(&flight->spares);
    return flight;
}

static void finish(struct flight *flight, const struct work *work)
{
    flight->observer.finished(flight->observer.context, work);
    if (work->replayed)
        work_launches_unref(work->replayed);
}

static void release_shape(struct shape *shape)
{
    if (shape && --shape->references == 0)
        free(shape);
}

static inline void describe_unfinished(const struct pending *pending, struct work *work)
{
    WIDE_COPY(work, &pending->shape->work);
    work->id = pending->id;
    work->ordinal = pending->ordinal;
    work->call_start_ns = pending->call_start_ns;
    work->call_end_ns = pending->call_end_ns;
    work->outcome = WORK_UNFINISHED;
}

/* One that has been taken from the table. */
static inline void withdraw(struct flight *flight, struct pending *pending, struct work *work)
{
    describe_unfinished(pending, work);
    TAILQ_REMOVE(&flight->pending, pending, link);
    release_shape(pending->shape);
    TAILQ_INSERT_HEAD(&flight->spares, pending, link);
}

static void give_up(struct flight *flight, struct pending *pending)
{
    struct work work;
    withdraw(flight, table_take(&flight->pending_by_id, &pending->id), &work);
    finish(flight, &work);
}

/* Padding that differs would only keep two shapes from being shared. */
static struct shape *share_shape(struct flight *flight, struct work *work)
{
    work->id = work->ordinal = 0;
    work->call_start_ns = work->call_end_ns = 0;
    uint64_t mix = 7 * work->kernel_id + (uintptr_t)work->function + work->queue + work->bytes;
    struct shape **recent = &flight->recent_shapes[mix % RECENT_SHAPES];
    if (!*recent || memcmp((void *)&(*recent)->work, (void *)work, sizeof *work) != 0) {
        release_shape(*recent);
        *recent = heap_resize(NULL, sizeof **recent);
        (*recent)->references = 1;
        WIDE_COPY(&(*recent)->work, work);
    }
    (*recent)->references++;
    return *recent;
}

void flight_add(struct flight *flight, struct work *work)
{
    work->follows_pause = work->call_start_ns - PADDING_PAUSE_NS > flight->last_enqueue_ns;
    flight->last_enqueue_ns = work->call_start_ns;
    if (!work->id) {
        work->outcome = WORK_UNWATCHED;
        finish(flight, work);
        return;
    }
    struct pending *pending = table_find(&flight->pending_by_id, &work->id);
    if (pending || flight->pending_by_id.count >= WORK_MOST_PENDING)
        give_up(flight, pending ? pending : TAILQ_FIRST(&flight->pending));
    pending = TAILQ_FIRST(&flight->spares);
    if (pending)
        TAILQ_REMOVE(&flight->spares, pending, link);
    else
        pending = heap_resize(NULL, sizeof *pending);
    *pending = (struct pending){work->id, work->ordinal, .call_start_ns = work->call_start_ns,
                                work->call_end_ns};
    pending->shape = share_shape(flight, work);
    TAILQ_INSERT_TAIL(&flight->pending, pending, link);
    table_add(&flight->pending_by_id, pending);
}

static struct device_clock *clock_of(struct flight *flight, uint64_t root_id)
{
    struct clock *clock = flight->recent_clock;
    if (!clock || clock->root_id != root_id)
        clock = table_find(&flight->clocks, &root_id);
    if (!clock) {
        clock = heap_copy(&(struct clock){.root_id = root_id}, sizeof *clock);
        table_add(&flight->clocks, clock);
    }
    flight->recent_clock = clock;
    return &clock->clock;
}

static struct work placed_again(const struct flight *flight, const struct held *held)
{
    struct device_clock clock = *held->clock;
    struct work work = held->work;
    device_clock_place(&clock, flight->process, &held->times, held->seen_ns, &work);
    return work;
}

/* Those of one clock, or with NULL of all. */
static void finish_held(struct flight *flight, const struct device_clock *clock)
{
    for (size_t i = 0; i < flight->held.count;) {
        const struct held *held = &ARRAY_AT(&flight->held, struct held, i);
        if (clock && held->clock != clock) {
            i++;
            continue;
        }
        struct work work = placed_again(flight, held);
        finish(flight, &work);
        array_remove(&flight->held, sizeof *held, i);
    }
}

void flight_flush(struct flight *flight)
{
    finish_held(flight, NULL);
}

static enum work_outcome judge(const struct flight *flight, struct device_clock *clock,
                               const struct ocltrace_event *event, struct work *work)
{
    if (event->times.outcome == OCLTRACE_FAILED) {
        work->status = event->times.status;
        return WORK_FAILED;
    }
    if (event->times.outcome != OCLTRACE_STAMPED)
        return WORK_UNTIMED;
    if (event->times.is_inside)
        work->timed_by = TIMED_INSIDE;
    if (work->timed_by == TIMED_BY_PADDED_EVENT)
        padding_estimate(work, &event->times, clock->last_end);
    bool is_timed = device_clock_place(clock, flight->process, &event->times, event->time_ns, work);
    return is_timed ? WORK_TIMED : WORK_UNTIMED;
}

bool flight_end(struct flight *flight, const struct ocltrace_event *times)
{
    struct pending *pending = table_take(&flight->pending_by_id, &times->times.command);
    if (!pending)
        return false;
    struct work work;
    withdraw(flight, pending, &work);
    struct device_clock *clock = clock_of(flight, work.root_id);
    work.outcome = judge(flight, clock, times, &work);
    if (flight->observer.ended)
        flight->observer.ended(flight->observer.context, &work, times);
    /* A first enqueue is often a slow one, and tells little about when its command was queued. */
    if (work.outcome == WORK_TIMED && !clock->is_sharp && flight->held.count < MOST_HELD) {
        ARRAY_ADD(&flight->held, struct held) =
            (struct held){work, times->times, times->time_ns, clock};
        return true;
    }
    if (work.outcome == WORK_TIMED && flight->held.count)
        finish_held(flight, clock);
    finish(flight, &work);
    return true;
}

void flight_peek(const struct flight *flight, void (*visit)(void *context, const struct work *work),
                 void *context)
{
    for (size_t i = 0; i < flight->held.count; i++) {
        struct work work = placed_again(flight, &ARRAY_AT(&flight->held, struct held, i));
        visit(context, &work);
    }
    for (const struct pending *pending = TAILQ_FIRST(&flight->pending); pending;
         pending = TAILQ_NEXT(pending, link)) {
        struct work work;
        describe_unfinished(pending, &work);
        visit(context, &work);
    }
}

void flight_free(struct flight *flight)
{
    flight_flush(flight);
    while (flight->pending_by_id.count)
        give_up(flight, TAILQ_FIRST(&flight->pending));
    for (struct pending *spare = TAILQ_FIRST(&flight->spares), *next; spare; spare = next) {
        next = TAILQ_NEXT(spare, link);
        free(spare);
    }
    for (size_t i = 0; i < RECENT_SHAPES; i++)
        release_shape(flight->recent_shapes[i]);
    table_clear(&flight->pending_by_id, NULL);
    table_clear(&flight->clocks, free);
    array_clear(&flight->held);
    free(flight);
}
