#include "model/ending/ending.h"

#include "common/api/opencl.h"
#include "common/model/stale.h"
#include "model/ending/backlog.h"
#include "model/ending/trail.h"
#include "model/warnings.h"
#include "trace/containers.h"
#include "trace/events.h"
#include "trace/string_hash.h"

#include <signal.h>

/* How long nothing must have happened for a process to count as stuck. A live one gets twice as
 * long, since nobody has given up on it yet. */
#define SECOND UINT64_C(1000000000)
#define DEADLOCK_NS SECOND               /* with nothing on the way that could end the wait */
#define LONG_COMMAND_NS (5 * SECOND / 2) /* behind a command that may only be slow */
#define LONG_CALL_NS (10 * SECOND)
#define LONG_BUILD_NS (600 * SECOND)
enum { TIMES_LONGEST_WAIT = 2, TIMES_LONGEST_RUN = 10, MOST_UNKNOWN_RUNS = 100, LEAST_POLLS = 3 };

struct inquiry {
    struct ending ending;
    struct trail trail;
    const struct walk *walk;
    int64_t end_ns;
    const struct ocltrace_thread *thread; /* the one that the ending tells of, or NULL */
};

const char *ending_word(enum ending_kind kind)
{
    return kind == ENDING_STUCK ? "stuck" : kind == ENDING_CRASHED ? "crashed" : NULL;
}

/* A user event that is not set holds up any process, and so does a bug in its own code. */
bool ending_blames_fork(const struct ending *ending)
{
    return ending->is_forked && ending->kind != ENDING_PLAIN && ending->function &&
           !ending->chain.user_event && !ending->unflushed_queue && !ending->callback.state &&
           (ending->kind == ENDING_STUCK || !ending->suspects.count);
}

bool ending_may_tell(const struct ocltrace_function *function)
{
    return trail_may_tell(function);
}

static bool is_crash(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static uint64_t time_since(const struct inquiry *self, int64_t ns)
{
    return span_length((struct span){ns, self->end_ns});
}

static uint64_t patience(const struct inquiry *self, uint64_t ns)
{
    return self->ending.is_live ? 2 * ns : ns;
}

/* ---- Who waits ---- */

/* Of a process that exited, only the first thread: others are often left waiting on purpose. */
static const struct ocltrace_thread *longest_in_call(const struct walk *walk)
{
    const struct ocltrace_thread *longest = NULL;
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (thread->in_call && (!walk->process->exited || thread->number == 1) &&
            (!longest || thread->in_call_since_ns < longest->in_call_since_ns))
            longest = thread;
    }
    return longest;
}

static void find_waiter(struct inquiry *self)
{
    struct ending *ending = &self->ending;
    const struct trail *trail = &self->trail;
    const struct ocltrace_thread *thread = longest_in_call(self->walk);
    uint64_t polled_ns = span_length((struct span){trail->progress_ns, trail->poll.time_ns});
    if (trail->poll.count >= LEAST_POLLS && time_since(self, trail->poll.time_ns) < polled_ns &&
        (!thread || time_since(self, thread->in_call_since_ns) < SECOND)) {
        ending->function = string_intern("clGetEventInfo");
        ending->is_polling = ending->is_waiting = true;
        ending->since_ns = trail->progress_ns;
    } else if (thread) {
        self->thread = thread;
        ending->function = string_intern(thread->in_call->name);
        ending->since_ns = thread->in_call_since_ns;
        ending->is_waiting = thread->in_call->action == ACTION_WAIT ||
                             (thread->in_call->role_index[ROLE_BLOCKING] >= 0 &&
                              (thread->unfinished || !self->walk->process->seen_ns));
    } else if (trail->latest && !trail->latest->is_gated && !graph_is_finished(trail->latest)) {
        ending->function = trail->latest_function;
        ending->is_waiting = true;
        ending->since_ns = trail->latest->enqueued_ns;
    }
    ending->waited_ns = ending->function ? time_since(self, ending->since_ns) : 0;
    ending->running_ns = time_since(self, MAX(trail->progress_ns, ending->since_ns));
}

static struct backlog backlog_of(const struct inquiry *self, const struct ocltrace_call *call)
{
    g_autoptr(GPtrArray) targets = backlog_targets(self->walk, call);
    return backlog_new(self->walk->graph, targets, self->ending.kind == ENDING_CRASHED);
}

static struct backlog backlog_of_waiter(const struct inquiry *self)
{
    if (self->thread && self->ending.is_waiting)
        return backlog_of(self, self->thread->unfinished);
    const struct graph_node *node = self->ending.is_polling ? self->trail.poll.node
                                    : self->thread          ? NULL
                                                            : self->trail.latest;
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    if (node && !graph_is_finished(node))
        g_ptr_array_add(targets, (void *)node);
    return backlog_new(self->walk->graph, targets, self->ending.kind == ENDING_CRASHED);
}

/* A launch that has not returned may have started all the same. But it is the driver that aborts.
 */
static void add_launch_in_call(struct inquiry *self, const struct ocltrace_thread *thread)
{
    const struct ocltrace_call *call = thread->unfinished;
    const struct kernel *kernel = call ? catalog_kernel(self->walk->catalog, call->kernel) : NULL;
    if (!kernel || self->ending.process->signal == SIGABRT)
        return;
    struct backlog ahead = backlog_of(self, call);
    if (ahead.is_drained)
        backlog_add_suspect(&self->ending.suspects, trail_name(kernel, NULL));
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

static struct ending_callback running_callback(const struct inquiry *self)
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
                                            time_since(self, thread->in_callback_since_ns)};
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
static uint64_t patience_with(const struct inquiry *self, const GPtrArray *runnable)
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
    return MAX(patience(self, MAX(LONG_COMMAND_NS, unknown_ns)), usual_ns);
}

/* A command that has left CL_QUEUED was sent somehow. */
static uint64_t unflushed_queue(const struct inquiry *self, const struct backlog *backlog)
{
    const struct graph_node *oldest = backlog->nodes->len ? backlog->nodes->pdata[0] : NULL;
    if (!self->ending.is_polling || self->trail.poll.status != CL_QUEUED || !oldest ||
        backlog->user_event)
        return 0;
    return queue_if_unflushed(self, oldest);
}

/* Each of these fills in the root, and returns how long a wait behind it may be healthy. */
static uint64_t blame_user_event(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    ending->chain = backlog_chain(backlog, backlog->user_event);
    if (!ending->callback.state)
        ending->callback = callback_for(self, backlog->user_event);
    /* The program may set it once some other work is over. */
    struct backlog all = backlog_of(self, NULL);
    bool is_expected = ending->callback.state == CALLBACK_AWAITED && all.runnable->len;
    uint64_t ns = is_expected ? patience_with(self, all.runnable) : patience(self, DEADLOCK_NS);
    backlog_clear(&all);
    return MAX(ns, self->trail.longest_gate_ns * TIMES_LONGEST_WAIT);
}

static uint64_t blame_commands(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    if (self->thread)
        add_launch_in_call(self, self->thread);
    EACH_PTR(const struct graph_node, node, backlog->runnable)
        backlog_add_suspect(&ending->suspects, trail_name(node->kernel, node->name));
    if (ending->suspects.count == 1) {
        const uint64_t *longest =
            g_hash_table_lookup(self->trail.longest_runs, ending->suspects.names[0]);
        ending->longest_ns = longest ? *longest : 0;
    }
    if (backlog->runnable->len == 1)
        ending->chain = backlog_chain(backlog, backlog->runnable->pdata[0]);
    return patience_with(self, backlog->runnable);
}

/* A call on an event has no work of its own, though a driver may run waiting commands in it. */
static uint64_t patience_with_event_call(const struct inquiry *self)
{
    struct backlog all = backlog_of(self, NULL);
    uint64_t ns = patience_with(self, all.nodes);
    backlog_clear(&all);
    return ns;
}

static uint64_t find_root(struct inquiry *self, const struct backlog *backlog)
{
    struct ending *ending = &self->ending;
    if (self->trail.is_blind)
        return patience(self, 6 * LONG_CALL_NS);
    if (backlog->user_event && !backlog->has_running)
        return blame_user_event(self, backlog);
    if ((ending->unflushed_queue = unflushed_queue(self, backlog))) {
        ending->chain = backlog_chain(backlog, backlog->nodes->pdata[0]);
        return patience(self, DEADLOCK_NS);
    }
    uint64_t ns = blame_commands(self, backlog);
    bool builds = self->thread && (self->thread->in_call->api_class == CLASS_PROGRAM ||
                                   self->thread->in_call->api_class == CLASS_KERNEL);
    if (ending->suspects.count || ending->callback.state || (ending->is_forked && !builds))
        return ns;
    if (self->thread && !ending->is_waiting && self->thread->in_call->api_class == CLASS_EVENT)
        return patience_with_event_call(self);
    return MAX(ns, patience(self, builds ? LONG_BUILD_NS : LONG_CALL_NS));
}

static void judge_wait(struct inquiry *self)
{
    struct ending *ending = &self->ending;
    ending->callback = running_callback(self);
    struct backlog backlog = backlog_of_waiter(self);
    uint64_t healthy_ns = find_root(self, &backlog);
    backlog_clear(&backlog);
    if (ending->callback.state == CALLBACK_RUNNING && !ending->callback.function)
        healthy_ns = MAX(healthy_ns, patience(self, LONG_COMMAND_NS));
    if (ending->running_ns >= healthy_ns)
        ending->kind = ENDING_STUCK;
}

/* ---- Crashes ---- */

static void name_released(const struct object *object, void *ending)
{
    ((struct ending *)ending)->released = string_intern(object->name);
}

static void find_misuse(struct inquiry *self)
{
    const struct trail *trail = &self->trail;
    if (trail->is_blind || self->walk->catalog->unseen_types)
        return;
    if (trail->freed.user && !graph_is_finished(trail->freed.user)) {
        self->ending.freed = trail->freed.name;
        self->ending.freed_user = trail_name(trail->freed.user->kernel, trail->freed.user->name);
    }
    if (!self->thread || !self->thread->unfinished)
        return;
    struct ocltrace_call call = *self->thread->unfinished;
    call.start_ns = self->thread->in_call_since_ns;
    call.end_ns = INT64_MAX;
    struct stale stale = {.objects = self->walk->objects,
                          .pointer_bytes = self->walk->process->pointer_bytes};
    stale_each_handle(&stale, &call, name_released, &self->ending);
}

/* Only a kernel that runs on the host's processor can raise a signal. */
static void judge_signal(struct inquiry *self)
{
    struct backlog all = backlog_of(self, NULL);
    EACH_PTR(const struct graph_node, node, all.runnable)
        if (node->device && node->device->type & CL_DEVICE_TYPE_CPU)
            backlog_add_suspect(&self->ending.suspects, trail_name(node->kernel, node->name));
    backlog_clear(&all);
    for (size_t i = 0; i < ocltrace_thread_count(self->walk->events); i++)
        add_launch_in_call(self, ocltrace_thread(self->walk->events, i));
    self->ending.callback = running_callback(self);
    find_misuse(self);
}

/* In a queue, the crash came after the last command that succeeded, and before the first that never
 * started. */
static void judge_device_error(struct inquiry *self)
{
    const GPtrArray *casualties = self->trail.casualties;
    g_autoptr(GHashTable) last_sound = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) stopped = g_hash_table_new(NULL, NULL);
    EACH_PTR(struct casualty, each, casualties)
        if (each->has_succeeded && graph_is_in_order(self->walk->graph, each->node->queue))
            g_hash_table_insert(last_sound, (void *)(uintptr_t)each->node->queue, each);
    EACH_PTR(const struct casualty, each, casualties) {
        void *queue = (void *)(uintptr_t)each->node->queue;
        if (each->never_started && graph_is_in_order(self->walk->graph, each->node->queue))
            g_hash_table_add(stopped, queue);
        if (!each->has_succeeded && !each->never_started &&
            !g_hash_table_contains(last_sound, queue) && !g_hash_table_contains(stopped, queue))
            backlog_add_suspect(&self->ending.suspects,
                                trail_name(each->node->kernel, each->node->name));
        if (g_hash_table_lookup(last_sound, queue) == each)
            g_hash_table_remove(last_sound, queue);
    }
    if (!self->ending.suspects.count)
        return;
    self->ending.kind = ENDING_CRASHED;
    self->ending.device_error = self->trail.device_error;
    self->ending.device_error_function = self->trail.device_error_function;
    self->ending.since_ns = self->trail.device_error_ns;
}

/* ---- Which processes need a closer look ---- */

static bool uses_nvidia(const struct catalog *catalog)
{
    EACH_PTR(const struct platform, platform, catalog->platforms)
        if (trail_is_nvidia(platform))
            return true;
    return false;
}

/* From the threads' newest calls alone, so that a long healthy run is not read twice. */
static bool may_be_stuck(const struct inquiry *self, const struct walk *walk)
{
    const struct ocltrace_thread *thread = longest_in_call(walk);
    if (thread && !self->ending.is_live && !walk->process->exited)
        return true;
    if (walk->process->exited && !thread)
        return false;
    struct ocltrace_events *events = events_open_newest(walk->facts);
    int64_t progress_ns = 0;
    bool polls = false;
    for (const struct ocltrace_event *event; (event = ocltrace_next(events));) {
        progress_ns = trail_is_progress(event) ? MAX(progress_ns, event->time_ns) : progress_ns;
        polls |= trail_is_fruitless_poll(event);
    }
    ocltrace_events_close(events);
    return (thread || polls || warnings_has_setting(walk->process, SETTING_finish)) &&
           time_since(self, progress_ns) >= patience(self, DEADLOCK_NS);
}

static void look_closer(struct inquiry *self)
{
    struct consumer consumer;
    struct walk *walk = trail_read(&self->trail, &consumer, self->ending.process);
    self->walk = walk;
    judge_device_error(self);
    if (!self->ending.device_error) {
        find_waiter(self);
        if (self->ending.kind == ENDING_CRASHED)
            judge_signal(self);
        else if (self->ending.function)
            judge_wait(self);
    }
    walk_close(walk);
    trail_clear(&self->trail);
}

struct ending ending_of(const struct walk *walk, bool has_errors)
{
    const struct ocltrace_process *process = walk->process;
    struct inquiry self = {
        .ending = {process, is_crash(process->signal) ? ENDING_CRASHED : ENDING_PLAIN,
                   .is_live = !process->exited && !process->signal && ocltrace_is_running(process),
                   .is_forked = ocltrace_number(process->note, "forked_after_use")},
        .end_ns = process->exited ? process->exit_ns : process->seen_ns,
    };
    /* With calls missing, nothing shows that there was no progress, or what was in flight. */
    if (warnings_lacks_totals(process) || process->successor)
        return self.ending;
    if (self.ending.kind == ENDING_CRASHED || (has_errors && uses_nvidia(walk->catalog)) ||
        may_be_stuck(&self, walk))
        look_closer(&self);
    return self.ending;
}
