#include "model/ending/straggler.h"

#include "model/ending/waits.h"
#include "trace/containers.h"

enum { MOST_CANDIDATES = 256 };

struct search {
    struct inquiry *inquiry;
    bool has_user_events;
    uint64_t others_ns; /* that all the unfinished commands may need, since they share devices */
    size_t candidates;
};

static bool is_long(const struct inquiry *self, int64_t since_ns)
{
    return inquiry_since(self, since_ns) >= inquiry_patience(self, DEADLOCK_NS);
}

bool straggler_may_be_in_call(const struct inquiry *self, const struct walk *walk)
{
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (thread->in_call && is_long(self, thread->in_call_since_ns))
            return true;
    }
    return false;
}

/* When the wait last came nearer to its end. Older work of other queues may have had to go first.
 */
static int64_t last_move_ns(const struct inquiry *one, const struct backlog *backlog)
{
    int64_t ns = one->ending.since_ns;
    EACH_FIRST(const struct graph_node, oldest, backlog->nodes, 1)
        ns = MAX(ns, oldest->enqueued_ns);
    EACH_PTR(const struct graph_node, node, backlog->nodes)
        ns = MAX(ns, graph_moved_ns(node));
    struct span older = graph_long_life(one->walk->graph);
    return older.start_ns < ns ? MAX(ns, older.end_ns) : ns;
}

static bool have_all_run(const struct trail *trail, const GPtrArray *runnable)
{
    EACH_PTR(const struct graph_node, node, runnable)
        if (!trail_knows_time(trail, node))
            return false;
    return true;
}

/* Any other thread may set a user event at any time, unless none can. `ns` is the time that would
 * be allowed if this were the only thread. */
static uint64_t healthy_wait_ns(const struct search *search, const struct inquiry *one,
                                const struct backlog *backlog, uint64_t ns)
{
    const struct ending *ending = &one->ending;
    uint64_t unknown_ns = inquiry_patience(one, UNKNOWN_NS);
    if (ending->chain.is_abandoned)
        return inquiry_patience(one, DEADLOCK_NS);
    if (ending->callback.state == CALLBACK_RUNNING)
        return MAX(ns, unknown_ns);
    bool knows_cause = !one->trail.is_blind && (ending->suspects.count || ending->unflushed_queue);
    if (ending->chain.user_event || (one->poll && !knows_cause) ||
        (search->has_user_events && !(knows_cause && graph_is_whole(one->walk->graph))))
        return UINT64_MAX;
    ns = MAX(ns, search->others_ns);
    return knows_cause && (ending->unflushed_queue || have_all_run(&one->trail, backlog->runnable))
               ? ns
               : MAX(ns, unknown_ns);
}

/* The copy shares the trail, and changes nothing in it. */
static struct inquiry copy_of(const struct inquiry *self)
{
    struct inquiry one = {{self->ending.process, ENDING_STUCK, .is_live = self->ending.is_live},
                          self->trail,
                          self->walk,
                          .end_ns = self->end_ns};
    struct ending_callback callback = waits_running_callback(self);
    if (callback.running_ns >= inquiry_patience(self, UNKNOWN_NS))
        one.ending.callback = callback;
    return one;
}

static bool is_setting_event(const struct walk *walk)
{
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_function *function = ocltrace_thread(walk->events, i)->in_call;
        if (function && g_str_equal(function->name, "clSetUserEventStatus"))
            return true;
    }
    return false;
}

/* Only the end of the process shows that nobody will set the event. */
static void note_stranded(struct ending *whole, const struct inquiry *one)
{
    const struct ending *ending = &one->ending;
    if (!ending->is_live && !whole->stranded.function && ending->chain.user_event &&
        graph_is_whole(one->walk->graph) && ending->callback.state != CALLBACK_AWAITED &&
        !waits_may_be_resting(one) && !is_setting_event(one->walk))
        whole->stranded =
            (struct ending_stranded){ending->straggler, ending->function, ending->since_ns,
                                     ending->waited_ns, ending->chain};
}

static bool is_stuck(struct search *search, const struct ocltrace_thread *thread,
                     const struct trail_poll *poll)
{
    if (!is_long(search->inquiry, poll ? poll->since_ns : thread->in_call_since_ns) ||
        ++search->candidates > MOST_CANDIDATES)
        return false;
    struct inquiry one = copy_of(search->inquiry);
    if (poll)
        waits_take_poll(&one, poll);
    else
        waits_take_thread(&one, thread);
    if (!poll && one.ending.is_waiting && !thread->unfinished)
        return false;
    struct backlog backlog = waits_backlog_of_waiter(&one);
    one.ending.waited_ns = inquiry_since(&one, one.ending.since_ns);
    one.ending.running_ns = inquiry_since(&one, last_move_ns(&one, &backlog));
    one.ending.straggler = thread->number;
    uint64_t alone_ns = waits_find_root(&one, &backlog);
    bool is_overdue = one.ending.running_ns >= healthy_wait_ns(search, &one, &backlog, alone_ns);
    backlog_clear(&backlog);
    if (is_overdue)
        search->inquiry->ending = one.ending;
    else if (one.ending.running_ns >= alone_ns)
        note_stranded(&search->inquiry->ending, &one);
    return is_overdue;
}

void straggler_find(struct inquiry *self)
{
    const struct walk *walk = self->walk;
    if (trail_has_called(walk,
                         SYNC_WAITS_FOR_SEMAPHORE)) /* which even another process may signal */
        return;
    struct backlog all = waits_backlog_of(self, NULL);
    struct search search = {self, trail_has_called(walk, SYNC_MAKES_USER_EVENT),
                            .others_ns = waits_patience_with(self, all.runnable)};
    backlog_clear(&all);
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        const struct trail_poll *poll = g_hash_table_lookup(self->trail.polls, thread);
        if ((thread->in_call && is_stuck(&search, thread, NULL)) ||
            (poll && waits_keeps_polling(self, poll) && is_stuck(&search, thread, poll)))
            return;
    }
}
