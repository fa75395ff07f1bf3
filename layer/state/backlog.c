#include "state/backlog.h"

#include "os/locks.h"
#include "record/table.h"
#include "state/callback.h"
#include "state/stamps.h"

#include <stdlib.h>

enum {
    SWEEP_STEP = 512,
    PATIENCE = 64, /* unfinished commands that a sweep of an out-of-order queue looks past */
};

/* Several threads may sweep at once, and none may wait for another, since each must be sure on
 * return that the times are in the trace. So all of them ask, the first to learn writes, and the
 * last to let go releases the event. */
struct pending {
    struct backlog *owner; /* for ever, so it is read without the lock */
    struct pending *older, *newer;
    struct backlog_entry entry; /* a spare one has no event */
    unsigned users;
    bool over, watched;
};

/* What last held the event at some address, and may since have moved on to another. */
struct holder {
    struct pending *_Atomic pending;
};

static struct backlog *_Atomic all;
static struct table holders;

void backlog_init(struct backlog *backlog)
{
    pthread_mutex_init(&backlog->lock, NULL);
    backlog->sweep_at = SWEEP_STEP;
    backlog->next = all;
    all = backlog;
}

static size_t count_of(const struct backlog *backlog)
{
    return atomic_load_explicit(&backlog->count, memory_order_acquire);
}

static void set_count(struct backlog *backlog, size_t count)
{
    atomic_store_explicit(&backlog->count, count, memory_order_release);
}

static struct pending *use_from(struct pending *pending)
{
    while (pending && pending->over)
        pending = pending->newer;
    if (pending)
        pending->users++;
    return pending;
}

/* Returns the event if it is now the caller's to release. */
static cl_event let_go(struct backlog *backlog, struct pending *pending)
{
    if (--pending->users || !pending->over)
        return NULL;
    *(pending->older ? &pending->older->newer : &backlog->oldest) = pending->newer;
    *(pending->newer ? &pending->newer->older : &backlog->newest) = pending->older;
    pending->newer = backlog->spare;
    backlog->spare = pending;
    cl_event event = pending->entry.event;
    pending->entry.event = NULL;
    return event;
}

static void unlock_and_release(struct backlog *backlog, cl_event event)
{
    pthread_mutex_unlock(&backlog->lock);
    if (event)
        DRIVER(backlog->loader, clReleaseEvent)(event);
}

static struct holder *holder_of(cl_event event)
{
    struct holder *holder = table_find(&holders, (uintptr_t)event);
    if (LIKELY(holder))
        return holder;
    lock_take(LOCK_OBJECTS);
    holder = table_obtain(&holders, (uintptr_t)event, sizeof *holder);
    lock_drop(LOCK_OBJECTS);
    return holder;
}

static void fill(struct holder *holder, struct pending *pending)
{
    if (holder)
        atomic_store_explicit(&holder->pending, pending, memory_order_release);
}

static struct pending *last_to_hold(cl_event event)
{
    struct holder *holder = event ? table_find(&holders, (uintptr_t)event) : NULL;
    return holder ? holder->pending : NULL;
}

static struct pending *find_unsettled(const struct backlog *backlog, cl_event event)
{
    struct pending *pending = last_to_hold(event);
    bool holds = pending && pending->owner == backlog && pending->entry.event == event;
    return holds && !pending->over ? pending : NULL;
}

static void settle(struct backlog *backlog, struct thread *thread, struct pending *pending,
                   const struct stamps *stamps)
{
    pending->over = true;
    stamps_write(&thread->stream, pending->entry.command, stamps);
    if (pending->entry.group)
        sampling_learn(pending->entry.group, stamps_duration(stamps));
    set_count(backlog, count_of(backlog) - 1);
}

static bool is_locked(const struct backlog *backlog, const struct thread *thread, cl_event event)
{
    const struct event_frame *frame = thread->calling_back;
    while (frame && frame->event != event)
        frame = frame->outer;
    return frame && backlog->locks_in_callbacks;
}

static bool read_stamps(const struct backlog *backlog, const struct thread *thread,
                        const struct backlog_entry *entry, struct completion seen,
                        struct stamps *stamps)
{
    static const cl_int complete = CL_COMPLETE;
    struct loader *loader = backlog->loader;
    bool is_seen = entry->event == seen.event;
    if (is_locked(backlog, thread, entry->event)) {
        *stamps = stamps_unread(seen.status);
        return is_seen && seen.last_chance;
    }
    if (seen.ticks && (is_seen || entry->command <= seen.last_command))
        return stamps_read_finished(loader, entry->event, seen.ticks, stamps) ||
               stamps_read(loader, entry->event, &complete, stamps);
    return stamps_read(loader, entry->event, is_seen ? &seen.status : NULL, stamps);
}

/* Only an enqueue raises `sweep_at`, or frequent short walks could put off the whole one for good.
 */
static size_t next_sweep(const struct backlog *backlog)
{
    return (backlog->in_order ? 1 : 2) * count_of(backlog) + SWEEP_STEP;
}

/* Goes from the oldest command to the one that the program has seen, since only older ones can be
 * among its dependencies, or straight to that one if it has none. Without one, it goes on until
 * `patience` of them prove unfinished. */
static void walk(struct backlog *backlog, struct thread *thread, struct completion seen,
                 size_t patience)
{
    pthread_mutex_lock(&backlog->lock);
    bool in_order = backlog->in_order;
    struct pending *goal = find_unsettled(backlog, seen.event);
    bool alone = goal && !in_order && !goal->entry.has_wait_list && !backlog->has_barriers;
    patience = goal ? SIZE_MAX : in_order ? 1 : patience;
    cl_event finished = NULL;
    struct pending *pending = use_from(alone ? goal : backlog->oldest);
    for (struct pending *next; pending; pending = next) {
        unlock_and_release(backlog, finished);
        struct stamps stamps;
        bool over = read_stamps(backlog, thread, &pending->entry, seen, &stamps);
        pthread_mutex_lock(&backlog->lock);
        if (over && !pending->over)
            settle(backlog, thread, pending, &stamps);
        patience -= !over && pending->entry.command > seen.last_command;
        next = patience && pending->entry.event != seen.event ? use_from(pending->newer) : NULL;
        finished = let_go(backlog, pending);
    }
    size_t due = next_sweep(backlog);
    if (due < backlog->sweep_at)
        backlog->sweep_at = due;
    unlock_and_release(backlog, finished);
}

/* The backlog's loader may not be the one that this thread is inside. */
static void sweep(struct backlog *backlog, struct thread *thread, struct completion seen,
                  size_t patience)
{
    if (!count_of(backlog) || backlog->loader->retired)
        return;
    bool by_symbol = thread->by_symbol;
    thread->by_symbol = backlog->loader->way != WAY_LAYER;
    walk(backlog, thread, seen, patience);
    thread->by_symbol = by_symbol;
}

static void sweep_others(const struct backlog *swept, struct thread *thread)
{
    for (struct backlog *backlog = all; backlog; backlog = backlog->next)
        if (backlog != swept)
            sweep(backlog, thread, (struct completion){0}, PATIENCE);
}

void backlog_sweep(struct backlog *backlog, struct thread *thread, struct completion seen)
{
    sweep(backlog, thread, seen, PATIENCE);
    if (atomic_load_explicit(&backlog->waits_on_others, memory_order_relaxed))
        sweep_others(backlog, thread);
}

void backlog_sweep_all(struct thread *thread)
{
    sweep_others(NULL, thread);
}

static struct pending *take_spare(struct backlog *backlog)
{
    struct pending *pending = backlog->spare;
    if (LIKELY(pending))
        backlog->spare = pending->newer;
    else if ((pending = calloc(1, sizeof *pending)))
        pending->owner = backlog;
    return pending;
}

void backlog_add(struct backlog *backlog, struct thread *thread, struct backlog_entry entry)
{
    struct holder *holder = entry.findable ? holder_of(entry.event) : NULL;
    pthread_mutex_lock(&backlog->lock);
    struct pending *pending = take_spare(backlog);
    if (!pending) {
        unlock_and_release(backlog, entry.event);
        return;
    }
    pending->older = backlog->newest;
    pending->newer = NULL;
    pending->entry = entry;
    pending->over = pending->watched = false;
    *(backlog->newest ? &backlog->newest->newer : &backlog->oldest) = pending;
    backlog->newest = pending;
    fill(holder, pending);
    set_count(backlog, count_of(backlog) + 1);
    bool due = count_of(backlog) >= backlog->sweep_at;
    if (UNLIKELY(due))
        backlog->sweep_at = next_sweep(backlog);
    pthread_mutex_unlock(&backlog->lock);
    if (UNLIKELY(due))
        sweep(backlog, thread, (struct completion){0}, SIZE_MAX);
}

static void CL_CALLBACK on_over(cl_event event, cl_int status, void *argument)
{
    struct backlog *backlog = argument;
    struct event_frame frame;
    struct callback callback = callback_enter(backlog->loader);
    callback_is_for(callback, event, &frame);
    if (callback.thread)
        sweep(backlog, callback.thread,
              (struct completion){.event = event, .status = status, .last_chance = true}, PATIENCE);
    callback_yield(callback);
    callback_leave(callback);
}

static void watch(struct backlog *backlog, struct pending *pending)
{
    clSetEventCallback_call *set_callback = DRIVER(backlog->loader, clSetEventCallback);
    fill(holder_of(pending->entry.event), pending);
    set_callback(pending->entry.event, CL_COMPLETE, on_over, backlog);
}

/* In order, the newest stands for all. */
static struct pending *first_to_watch(const struct backlog *backlog)
{
    struct pending *pending = backlog->newest;
    while (!backlog->in_order && pending && !pending->watched && pending->older)
        pending = pending->older;
    return pending;
}

void backlog_watch(struct backlog *backlog)
{
    if (!count_of(backlog) || !backlog->has_callbacks)
        return;
    pthread_mutex_lock(&backlog->lock);
    cl_event finished = NULL;
    struct pending *pending = use_from(first_to_watch(backlog));
    for (struct pending *next; pending; pending = next) {
        bool watched = pending->watched;
        pending->watched = true;
        unlock_and_release(backlog, finished);
        if (!watched)
            watch(backlog, pending);
        pthread_mutex_lock(&backlog->lock);
        next = use_from(pending->newer);
        finished = let_go(backlog, pending);
    }
    unlock_and_release(backlog, finished);
}

void backlog_watch_all(void)
{
    for (struct backlog *backlog = all; backlog; backlog = backlog->next)
        backlog_watch(backlog);
}

struct backlog *backlog_holding(cl_event event)
{
    const struct pending *pending = last_to_hold(event);
    if (!pending)
        return NULL;
    struct backlog *backlog = pending->owner;
    pthread_mutex_lock(&backlog->lock);
    bool holds = pending->entry.event == event;
    pthread_mutex_unlock(&backlog->lock);
    return holds ? backlog : NULL;
}

bool backlog_any(void)
{
    const struct backlog *backlog = all;
    while (backlog && !count_of(backlog))
        backlog = backlog->next;
    return backlog;
}

void backlog_forget_all(void)
{
    holders.slots = NULL;
    for (struct backlog *backlog = all; backlog; backlog = backlog->next) {
        pthread_mutex_init(&backlog->lock, NULL);
        backlog->oldest = backlog->newest = backlog->spare = NULL;
        set_count(backlog, 0);
    }
}
