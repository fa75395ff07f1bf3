#include "model/ending/waits.h"

#include "common/api/opencl.h"
#include "model/ending/departure.h"
#include "trace/containers.h"
#include "trace/string_hash.h"

enum { TIMES_LONGEST_WAIT = 2, TIMES_LONGEST_RUN = 10, MOST_UNKNOWN_RUNS = 100, LEAST_POLLS = 3 };

/* ---- Who waits ---- */

/* Of a process that chose to end, only the first thread: others are often left waiting on purpose.
 */
const struct ocltrace_thread *waits_longest_in_call(const struct walk *walk)
{
    const struct ocltrace_thread *longest = NULL;
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (thread->in_call && (!departure_is_willing(walk->process) || thread->number == 1) &&
            (!longest || thread->in_call_since_ns < longest->in_call_since_ns))
            longest = thread;
    }
    return longest;
}

bool waits_keeps_polling(const struct inquiry *self, const struct trail_poll *poll)
{
    return poll->count >= LEAST_POLLS &&
           inquiry_since(self, poll->time_ns) <
               span_length((struct span){poll->since_ns, poll->time_ns});
}

void waits_take_thread(struct inquiry *self, const struct ocltrace_thread *thread)
{
    struct ending *ending = &self->ending;
    self->thread = thread;
    ending->function = string_intern(thread->in_call->name);
    ending->since_ns = thread->in_call_since_ns;
    ending->is_waiting = thread->in_call->action == ACTION_WAIT ||
                         (thread->in_call->role_index[ROLE_BLOCKING] >= 0 &&
                          (thread->unfinished || !self->walk->process->seen_ns));
}

void waits_take_poll(struct inquiry *self, const struct trail_poll *poll)
{
    self->poll = poll;
    self->ending.function = string_intern("clGetEventInfo");
    self->ending.is_polling = self->ending.is_waiting = true;
    self->ending.since_ns = poll->since_ns;
}

void waits_find_waiter(struct inquiry *self)
{
    struct ending *ending = &self->ending;
    const struct trail *trail = &self->trail;
    const struct ocltrace_thread *thread = waits_longest_in_call(self->walk);
    if (waits_keeps_polling(self, &trail->poll) &&
        (!thread || inquiry_since(self, thread->in_call_since_ns) < SECOND)) {
        waits_take_poll(self, &trail->poll);
    } else if (thread) {
        waits_take_thread(self, thread);
    } else if (trail->latest && !trail->latest->is_gated && !graph_is_finished(trail->latest)) {
        ending->function = trail->latest_function;
        ending->is_waiting = true;
        ending->since_ns = trail->latest->enqueued_ns;
    }
    ending->waited_ns = ending->function ? inquiry_since(self, ending->since_ns) : 0;
    ending->running_ns = inquiry_since(self, MAX(trail->progress_ns, ending->since_ns));
}

struct backlog waits_backlog_of(const struct inquiry *self, const struct ocltrace_call *call)
{
    g_autoptr(GPtrArray) targets = backlog_targets(self->walk, call);
    return backlog_new(self->walk->graph, targets, self->ending.kind == ENDING_CRASHED);
}

struct backlog waits_backlog_of_waiter(const struct inquiry *self)
{
    if (self->thread && self->ending.is_waiting)
        return waits_backlog_of(self, self->thread->unfinished);
    const struct graph_node *node = self->poll     ? self->poll->node
                                    : self->thread ? NULL
                                                   : self->trail.latest;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (node && !graph_is_finished(node))
        g_ptr_array_add(targets, (void *)node);
    return backlog_new(self->walk->graph, targets, self->ending.kind == ENDING_CRASHED);
}

/* A launch that has not returned may have started all the same. But it is the driver that aborts.
 */
void waits_add_launch_in_call(struct inquiry *self, const struct ocltrace_thread *thread)
{
    const struct ocltrace_call *call = thread->unfinished;
    const struct kernel *kernel = call ? catalog_kernel(self->walk->catalog, call->kernel) : NULL;
    if (!kernel || self->ending.process->signal == SIGABRT)
        return;
    struct backlog ahead = waits_backlog_of(self, call);
    if (ahead.is_drained)
        inquiry_add_suspect(self, trail_name(kernel, NULL),
                            self->ending.kind == ENDING_CRASHED
                                ? nulls_of_call(self->trail.nulls, self->walk, call)
                                : (struct null_argument){0});
    backlog_clear(&ahead);
}

/* ---- Callbacks ---- */

static const char *callback_owner(const struct trail_callback *set)
{
    return set->node && !set->node->user_event ? trail_name(set->node->kernel, set->node->name)
                                               : NULL;
}

static const struct trail_callback *nth_newest(const struct trail *trail, uint64_t age)
{
    return age < MIN(trail->callback_count, TRAIL_CALLBACKS)
               ? &trail->callbacks[(trail->callback_count - 1 - age) % TRAIL_CALLBACKS]
               : NULL;
}

struct ending_callback waits_running_callback(const struct inquiry *self)
{
    for (size_t i = 0; i < ocltrace_thread_count(self->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(self->walk->events, i);
        if (!thread->in_callback)
            continue;
        const struct trail_callback *set;
        for (uint64_t age = 0; (set = nth_newest(&self->trail, age)); age++)
            if (set->event == thread->in_callback)
                break;
        bool has_called =
            thread->in_call && thread->in_call_since_ns >= thread->in_callback_since_ns;
        return (struct ending_callback){CALLBACK_RUNNING, set ? callback_owner(set) : NULL,
                                        has_called ? string_intern(thread->in_call->name) : NULL,
                                        .running_ns =
                                            inquiry_since(self, thread->in_callback_since_ns)};
    }
    return (struct ending_callback){0};
}

/* The command's queue, if it may be holding it back. PoCL starts commands at once. */
static uint64_t queue_if_unflushed(const struct inquiry *self, const struct graph_node *node)
{
    if (!node->device || trail_is_pocl(node->device->platform))
        return 0;
    const uint64_t *flushed_ns =
        g_hash_table_lookup(self->trail.flushed_ns, (void *)(uintptr_t)node->queue);
    return flushed_ns && (int64_t)*flushed_ns >= node->enqueued_ns ? 0 : node->queue;
}

/* A wait for a command flushes its queue. A wait for a user event alone flushes nothing. */
static struct ending_callback awaited_callback(const struct inquiry *self,
                                               const struct trail_callback *set)
{
    bool may_be_held = !self->ending.chain.length && !set->node->is_gated;
    return (struct ending_callback){CALLBACK_AWAITED, .of = callback_owner(set),
                                    .unflushed_queue =
                                        may_be_held ? queue_if_unflushed(self, set->node) : 0};
}

/* A callback is what usually sets a user event. One counts if it was set after the event was made.
 */
static struct ending_callback callback_for(const struct inquiry *self,
                                           const struct graph_node *user_event)
{
    struct ending_callback found = {0};
    const struct trail_callback *set;
    for (uint64_t age = 0; (set = nth_newest(&self->trail, age)); age++) {
        if (!callback_owner(set))
            continue;
        if (!graph_is_finished(set->node))
            return awaited_callback(self, set);
        if (!found.state && set->time_ns >= user_event->enqueued_ns)
            found = (struct ending_callback){CALLBACK_RETURNED, .of = callback_owner(set)};
    }
    return found;
}

/* ---- Hangs ---- */

/* Long enough for each command that may be running to take several times what it ever has. */
uint64_t waits_patience_with(const struct inquiry *self, const GPtrArray *runnable)
{
    double known_ns = 0;
    size_t unknown = 0;
    EACH_PTR(const struct graph_node, node, runnable) {
        const uint64_t *longest =
            g_hash_table_lookup(self->trail.longest_runs, trail_name(node->kernel, node->name));
        known_ns += longest ? (double)*longest : 0;
        unknown += !longest;
    }
    uint64_t unknown_ns = MIN(unknown, MOST_UNKNOWN_RUNS) * (LONG_COMMAND_NS / 10);
    uint64_t usual_ns = MAX((uint64_t)MIN(known_ns * TIMES_LONGEST_RUN, 1e18),
                            self->trail.longest_wait_ns * TIMES_LONGEST_WAIT);
    return MAX(inquiry_patience(self, MAX(LONG_COMMAND_NS, unknown_ns)), usual_ns);
}

/* A command that has left CL_QUEUED was sent somehow. */
static uint64_t unflushed_queue(const struct inquiry *self, const struct backlog *backlog)
{
    const struct graph_node *oldest = backlog->nodes->len ? backlog->nodes->pdata[0] : NULL;
    if (!self->poll || self->poll->status != CL_QUEUED || !oldest || backlog->user_event)
        return 0;
    return queue_if_unflushed(self, oldest);
}

/* Each of these fills in the root, and returns how long a wait behind it may be healthy. */
static uint64_t blame_user_event(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    ending->chain = backlog_chain(backlog, backlog->user_event);
    ending->chain.is_abandoned =
        graph_is_whole(self->walk->graph) && graph_is_abandoned(backlog->user_event);
    if (!ending->callback.state)
        ending->callback = callback_for(self, backlog->user_event);
    /* The program may set it once some other work is over. */
    struct backlog all = waits_backlog_of(self, NULL);
    bool is_expected = ending->callback.state == CALLBACK_AWAITED && all.runnable->len;
    uint64_t ns =
        is_expected ? waits_patience_with(self, all.runnable) : inquiry_patience(self, DEADLOCK_NS);
    backlog_clear(&all);
    return MAX(ns, self->trail.longest_gate_ns * TIMES_LONGEST_WAIT);
}

static uint64_t blame_commands(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    if (self->thread)
        waits_add_launch_in_call(self, self->thread);
    /* A callback that does not return and a fork are causes of their own. */
    bool may_be_slow = !ending->callback.state && !ending->is_forked;
    const char *in_call = ending->suspects.names[0];
    if (may_be_slow && in_call && !g_hash_table_contains(self->trail.longest_runs, in_call))
        ending->untried = in_call;
    EACH_PTR(const struct graph_node, node, backlog->runnable) {
        const char *name = trail_name(node->kernel, node->name);
        backlog_add_suspect(&ending->suspects, name);
        inquiry_note_debut(self, node);
        if (may_be_slow && !ending->untried && node->runs_kernels &&
            !trail_knows_time(&self->trail, node))
            ending->untried = name;
    }
    if (ending->suspects.count == 1) {
        const uint64_t *longest =
            g_hash_table_lookup(self->trail.longest_runs, ending->suspects.names[0]);
        ending->longest_ns = longest ? *longest : 0;
    }
    if (backlog->runnable->len == 1)
        ending->chain = backlog_chain(backlog, backlog->runnable->pdata[0]);
    return waits_patience_with(self, backlog->runnable);
}

/* A call on an event has no work of its own, though a driver may run waiting commands in it. */
static uint64_t patience_with_event_call(const struct inquiry *self)
{
    struct backlog all = waits_backlog_of(self, NULL);
    uint64_t ns = waits_patience_with(self, all.nodes);
    backlog_clear(&all);
    return ns;
}

uint64_t waits_find_root(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    if (self->trail.is_blind)
        return inquiry_patience(self, 6 * LONG_CALL_NS);
    if (backlog->user_event && !backlog->has_running)
        return blame_user_event(self, backlog);
    if ((ending->unflushed_queue = unflushed_queue(self, backlog))) {
        ending->chain = backlog_chain(backlog, backlog->nodes->pdata[0]);
        return inquiry_patience(self, DEADLOCK_NS);
    }
    uint64_t ns = blame_commands(self, backlog);
    bool builds = self->thread && (self->thread->in_call->api_class == CLASS_PROGRAM ||
                                   self->thread->in_call->api_class == CLASS_KERNEL);
    if (ending->suspects.count || ending->callback.state || (ending->is_forked && !builds))
        return ns;
    if (self->thread && !ending->is_waiting && self->thread->in_call->api_class == CLASS_EVENT)
        return patience_with_event_call(self);
    return MAX(ns, inquiry_patience(self, builds ? LONG_BUILD_NS : LONG_CALL_NS));
}

/* That shows if another thread has set such events before. */
bool waits_may_be_resting(const struct inquiry *self)
{
    const struct ocltrace_thread *setter = self->trail.gate_setter;
    const struct ocltrace_thread *waiter = self->poll ? self->poll->thread : self->thread;
    return self->ending.chain.user_event && !self->ending.chain.is_abandoned &&
           !self->ending.callback.state && waiter && waiter->number > 1 && setter &&
           setter != waiter;
}

void waits_judge(struct inquiry *self)
{
    struct ending *ending = &self->ending;
    ending->callback = waits_running_callback(self);
    struct backlog backlog = waits_backlog_of_waiter(self);
    uint64_t healthy_ns = waits_find_root(self, &backlog);
    backlog_clear(&backlog);
    if (ending->callback.state == CALLBACK_RUNNING && !ending->callback.function)
        healthy_ns = MAX(healthy_ns, inquiry_patience(self, LONG_COMMAND_NS));
    bool awaits_work = waits_may_be_resting(self) && !self->trail.gate_setter->in_call;
    if (ending->running_ns >= healthy_ns && !awaits_work)
        ending->kind = ENDING_STUCK;
    ending->may_yet_finish = ending->untried && ending->is_live &&
                             ending->running_ns < inquiry_patience(self, UNKNOWN_NS);
}
