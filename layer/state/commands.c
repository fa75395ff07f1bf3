#include "state/commands.h"

#include "record/own_time.h"
#include "state/callback.h"

#include <stdlib.h>

enum {
    FEW = 8,          /* so few take less time to settle than is worth recording */
    CHECK_STEP = 512, /* commands between looks, so that a program which never waits stays small */
    PATIENCE = 64,    /* unfinished commands that a poll of an out-of-order queue looks past */
};

/* Several threads may settle at once, and none may wait for another, since each must be sure on
 * return that the outcome is in the trace. So all of them ask, the first to learn settles, and the
 * last to let go releases the event. */
struct pending {
    struct pending *older, *newer;
    struct command command;
    uint64_t sequence;
    unsigned users;
    bool is_over;
};

/* One thread's visit to a queue, whose lock it holds between its calls to the driver. */
struct visit {
    struct queue *queue;
    struct thread *thread;
    bool by_symbol;
    struct waits **implied; /* where the waits of settled commands go */
};

/* The queues that have had commands in flight since they were last found idle, each with a use. */
static struct queue *busy;
static atomic_size_t busy_count;

static _Atomic uint64_t doubts;

static void count(struct flight *flight, const struct command *command, int change)
{
    atomic_store_explicit(&flight->count, flight->count + (size_t)change, memory_order_release);
    if (command->event)
        atomic_store_explicit(&flight->events, flight->events + (size_t)change,
                              memory_order_relaxed);
}

/* The queue's loader may not be the one that this thread is inside. */
static struct visit enter(struct queue *queue, struct thread *thread, struct waits **implied)
{
    struct visit visit = {queue, thread, thread->by_symbol, implied};
    thread->by_symbol = queue->loader->way != WAY_LAYER;
    mutex_lock(&queue->flight.lock);
    return visit;
}

static void unlist(struct flight *flight)
{
    lock_take(LOCK_OBJECTS);
    *flight->busy_link = flight->next_busy;
    if (flight->next_busy)
        flight->next_busy->flight.busy_link = flight->busy_link;
    busy_count--;
    lock_drop(LOCK_OBJECTS);
    flight->check_at = 0;
    for (struct pending *spare; (spare = flight->spare); free(spare))
        flight->spare = spare->newer;
}

/* A queue that the program still has stays listed, or every wait would take the list's lock. */
static void leave(const struct visit *visit, bool tidies)
{
    struct queue *queue = visit->queue;
    struct flight *flight = &queue->flight;
    bool unlists = flight->check_at && !flight->oldest && (tidies || !queue->object.references);
    if (unlists)
        unlist(flight);
    mutex_unlock(&flight->lock);
    visit->thread->by_symbol = visit->by_symbol;
    if (unlists)
        objects_drop(queue);
}

/* The first command from `pending` on that is not settled and is within the mark, with a use. */
static struct pending *use_from(struct pending *pending, uint64_t mark)
{
    while (pending && pending->is_over)
        pending = pending->newer;
    if (!pending || pending->sequence > mark)
        return NULL;
    pending->users++;
    return pending;
}

void commands_drop_waits(struct waits *waits)
{
    for (size_t i = 0; waits && i < waits->count; i++)
        objects_drop(waits->at[i]);
    free(waits);
}

void commands_settle_riders(struct command_rider *riders, struct thread *thread, bool has_run)
{
    for (struct command_rider *rider; (rider = riders); rider->settle(rider, thread, has_run))
        riders = rider->next;
}

static void release(const struct command *command)
{
    if (command->event)
        DRIVER(command->queue->loader, clReleaseEvent)(command->event);
    if (command->client && command->client->forget)
        command->client->forget(command);
    objects_drop(command->entry);
    commands_drop_waits(command->waits);
}

/* It may unlock for a moment. */
static void let_go(struct flight *flight, struct pending *pending)
{
    if (--pending->users || !pending->is_over)
        return;
    *(pending->older ? &pending->older->newer : &flight->oldest) = pending->newer;
    *(pending->newer ? &pending->newer->older : &flight->newest) = pending->older;
    pending->newer = flight->spare;
    flight->spare = pending;
    struct command command = pending->command;
    if (command.entry)
        command.entry->pending = NULL;
    if (command.event || command.entry || command.waits ||
        (command.client && command.client->forget)) {
        mutex_unlock(&flight->lock);
        release(&command);
        mutex_lock(&flight->lock);
    }
}

static struct pending *step(struct flight *flight, struct pending *pending, uint64_t mark)
{
    struct pending *next = use_from(pending->newer, mark);
    let_go(flight, pending);
    return next;
}

static bool may_ask(const struct queue *queue, cl_event event)
{
    return event && !(queue->quirks.locks_in_callbacks && callback_is_inside(event));
}

static void settle(const struct visit *visit, struct pending *pending, cl_int status,
                   const struct completion *news)
{
    struct queue *queue = visit->queue;
    struct command *command = &pending->command;
    struct outcome outcome = {.seen_ticks = news->ticks};
    bool is_over = !command->event || news->is_last_chance;
    if (may_ask(queue, command->event)) {
        mutex_unlock(&queue->flight.lock);
        is_over = outcome_read(queue->loader, command->event, status, &outcome);
        if (queue->quirks.hides_aborts)
            outcome_reveal_abort(&outcome);
        mutex_lock(&queue->flight.lock);
    } else {
        outcome_assume(status, &outcome);
    }
    if (UNLIKELY(command->riders)) {
        commands_settle_riders(command->riders, visit->thread, outcome.end != COMMAND_FAILED);
        command->riders = NULL;
    }
    if (!is_over || pending->is_over)
        return;
    pending->is_over = true;
    count(&queue->flight, command, -1);
    if (command->client)
        command->client->settle(command, visit->thread, &outcome);
    if (command->waits && outcome.end != COMMAND_FAILED) {
        command->waits->next = *visit->implied;
        *visit->implied = command->waits;
        command->waits = NULL;
    }
}

/* `goal` is in use, or NULL. A command that fails may do so before those ahead of it are over. */
static void settle_through(const struct visit *visit, struct pending *goal,
                           const struct completion *news)
{
    struct flight *flight = &visit->queue->flight;
    uint64_t mark = news->status < 0 && !news->is_fatal ? 0 : news->mark;
    for (struct pending *at = use_from(flight->oldest, mark); at; at = step(flight, at, mark))
        if (!news->is_fatal || !at->command.event) /* one with an event is left to a poll */
            settle(visit, at, news->is_fatal ? news->status : CL_COMPLETE, news);
    if (goal && !goal->is_over)
        settle(visit, goal, news->status, news);
}

static void take_news(struct queue *queue, struct thread *thread, const struct completion *news,
                      struct waits **implied)
{
    if (!queue || !queue->flight.count || queue->loader->retired)
        return;
    struct visit visit = enter(queue, thread, implied);
    struct pending *goal = news->event      ? news->event->pending
                           : news->sequence ? queue->flight.newest
                                            : NULL;
    while (goal && !news->event && goal->sequence != news->sequence)
        goal = goal->sequence > news->sequence ? goal->older : NULL;
    if (goal)
        goal->users++;
    settle_through(&visit, goal, news);
    if (goal)
        let_go(&queue->flight, goal);
    leave(&visit, false);
}

static void follow_waits(struct thread *thread, struct waits *implied, uint64_t ticks)
{
    for (struct waits *waits; (waits = implied); commands_drop_waits(waits)) {
        implied = waits->next;
        for (size_t i = 0; i < waits->count; i++) {
            struct event *event = waits->at[i];
            take_news(event->queue, thread,
                      &(struct completion){event->mark, event, .ticks = ticks}, &implied);
        }
    }
}

static void poll_queue(struct queue *queue, struct thread *thread, size_t patience)
{
    struct flight *flight = &queue->flight;
    struct waits *implied = NULL;
    struct visit visit = enter(queue, thread, &implied);
    uint64_t mark = flight->added;
    patience = queue->loader->retired || !flight->events ? 0
               : queue->in_order && patience             ? 1
                                                         : patience;
    for (struct pending *at = use_from(flight->oldest, patience ? mark : 0); at;
         at = step(flight, at, patience ? mark : 0)) {
        if (!may_ask(queue, at->command.event))
            continue;
        mutex_unlock(&flight->lock);
        cl_int status = outcome_status(queue->loader, at->command.event);
        mutex_lock(&flight->lock);
        if (status > CL_COMPLETE)
            patience--;
        else
            settle_through(
                &visit, at,
                &(struct completion){at->command.mark, .status = status, .ticks = clock_ticks()});
    }
    leave(&visit, true);
    follow_waits(thread, implied, clock_ticks());
}

/* The busy queues, each with a use, and then a NULL. */
static struct queue **use_busy(void)
{
    if (!busy_count)
        return NULL;
    lock_take(LOCK_OBJECTS);
    struct queue **all = busy ? calloc(busy_count + 1, sizeof(void *)) : NULL, **at = all;
    for (struct queue *queue = busy; all && queue; queue = queue->flight.next_busy)
        *at++ = objects_use(queue);
    lock_drop(LOCK_OBJECTS);
    return all;
}

static void CL_CALLBACK on_over(cl_event handle, cl_int status, void *argument)
{
    struct event *event = argument;
    struct callback callback;
    callback_enter(&callback, event->queue->loader, handle);
    if (callback.thread)
        commands_complete(event->queue, callback.thread,
                          (struct completion){event->mark, event, .status = status,
                                              .ticks = clock_ticks(), .is_last_chance = true});
    objects_drop(event);
    callback_yield(&callback);
    callback_leave(&callback);
}

/* `pending` is in use. */
static void watch(struct queue *queue, struct pending *pending)
{
    struct command *command = &pending->command;
    command->is_watched = true;
    if (!command->event || !queue->has_callbacks ||
        (!command->entry && !(command->entry = events_new(queue, command->mark))))
        return;
    command->entry->pending = pending;
    struct event *event = objects_use(command->entry);
    mutex_unlock(&queue->flight.lock);
    if (DRIVER(queue->loader, clSetEventCallback)(command->event, CL_COMPLETE, on_over, event))
        objects_drop(event);
    mutex_lock(&queue->flight.lock);
}

/* In order, the newest event stands for all before it. */
static void watch_queue(struct queue *queue, struct thread *thread)
{
    struct flight *flight = &queue->flight;
    struct visit visit = enter(queue, thread, NULL);
    struct pending *at = queue->loader->retired ? NULL : flight->newest;
    while (at && at->older && !at->command.is_watched && !(queue->in_order && at->command.event))
        at = at->older;
    for (at = use_from(at, UINT64_MAX); at; at = step(flight, at, UINT64_MAX))
        if (!at->command.is_watched)
            watch(queue, at);
    leave(&visit, true);
}

void commands_watch(struct queue *queue, struct thread *thread)
{
    struct queue **all = queue ? NULL : use_busy();
    for (struct queue **at = all; at && *at; objects_drop(*at++))
        watch_queue(*at, thread);
    free(all);
    if (queue)
        watch_queue(queue, thread);
}

void commands_poll(struct queue *queue, struct thread *thread, enum poll_manner manner)
{
    struct queue **all = queue ? NULL : use_busy();
    for (struct queue **at = all; at && *at; objects_drop(*at++))
        commands_poll(*at, thread, manner);
    free(all);
    if (queue && (manner == POLL_ANYWAY || queue->quirks.answers_freely))
        poll_queue(queue, thread, manner == POLL_ANYWAY ? SIZE_MAX : PATIENCE);
    else if (queue && manner == POLL_OR_WATCH)
        watch_queue(queue, thread);
    else if (queue)
        poll_queue(queue, thread, 0); /* which only takes an idle one off the list */
}

void commands_complete(struct queue *queue, struct thread *thread, struct completion news)
{
    struct waits *implied = NULL;
    bool is_long = queue->flight.count > FEW;
    take_news(queue, thread, &news, &implied);
    follow_waits(thread, implied, news.ticks);
    if (is_long)
        own_time_since(thread, news.ticks);
    if (UNLIKELY(news.status < 0 || queue->has_unknown_ties)) {
        commands_poll(NULL, thread, POLL_OR_SKIP);
        doubts += queue->has_unknown_ties;
    }
}

uint64_t commands_doubts(void)
{
    return doubts;
}

static void list_as_busy(struct queue *queue)
{
    lock_take(LOCK_OBJECTS);
    queue->flight.busy_link = &busy;
    if ((queue->flight.next_busy = busy))
        busy->flight.busy_link = &queue->flight.next_busy;
    busy = objects_use(queue);
    busy_count++;
    lock_drop(LOCK_OBJECTS);
}

/* Returns whether it is time to look for finished commands. Out of order a look passes all that is
 * unfinished, so the looks thin out as that grows. */
static bool append(struct queue *queue, struct pending *pending)
{
    struct flight *flight = &queue->flight;
    *(flight->newest ? &flight->newest->newer : &flight->oldest) = pending;
    flight->newest = pending;
    atomic_store_explicit(&flight->added, pending->sequence, memory_order_relaxed);
    count(flight, &pending->command, 1);
    if (pending->command.entry)
        pending->command.entry->pending = pending;
    if (UNLIKELY(!flight->check_at))
        list_as_busy(queue);
    bool is_due = flight->check_at && flight->count >= flight->check_at;
    size_t next = (queue->in_order ? 1 : 2) * flight->count + CHECK_STEP;
    if (is_due || !flight->check_at || next < flight->check_at)
        flight->check_at = next;
    return is_due;
}

uint64_t commands_add(const struct command *command, struct thread *thread)
{
    struct queue *queue = command->queue;
    struct flight *flight = &queue->flight;
    mutex_lock(&flight->lock);
    struct pending *pending = flight->spare;
    if (LIKELY(pending)) {
        flight->spare = pending->newer;
    } else if (!(pending = malloc(sizeof *pending))) {
        mutex_unlock(&flight->lock);
        commands_settle_riders(command->riders, thread, false);
        release(command);
        return 0;
    }
    uint64_t sequence = flight->added + 1;
    *pending = (struct pending){flight->newest, NULL, *command, sequence, 0, false};
    bool is_due = append(queue, pending);
    if (UNLIKELY(command->is_watched)) {
        pending->users++;
        watch(queue, pending);
        let_go(flight, pending);
    }
    mutex_unlock(&flight->lock);
    if (LIKELY(!is_due))
        return sequence;
    uint64_t start = clock_ticks();
    if (queue->quirks.answers_freely)
        poll_queue(queue, thread, SIZE_MAX);
    else
        watch_queue(queue, thread);
    own_time_since(thread, start);
    return sequence;
}

bool commands_may_tie(const struct queue *queue)
{
    bool is_busy_elsewhere = busy_count > (queue->flight.count ? 1U : 0U);
    return !queue->in_order || is_busy_elsewhere || events_any_unset();
}

bool commands_hold(const struct event *event)
{
    mutex_lock(&event->queue->flight.lock);
    bool holds = event->pending && event->pending->command.event && !event->stands_for;
    mutex_unlock(&event->queue->flight.lock);
    return holds;
}

static void forget_queue(void *entry)
{
    struct flight *flight = &((struct queue *)entry)->flight;
    *flight = (struct flight){.added = flight->added};
}

static void forget_event(void *entry)
{
    ((struct event *)entry)->pending = NULL;
}

void commands_forget(void)
{
    objects_each(OBJECT_QUEUE, forget_queue);
    objects_each(OBJECT_EVENT, forget_event);
    busy = NULL;
    busy_count = 0;
}
