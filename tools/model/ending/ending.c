#include "model/ending/ending.h"

#include "common/api/opencl.h"
#include "common/model/stale.h"
#include "model/ending/departure.h"
#include "model/ending/straggler.h"
#include "model/ending/waits.h"
#include "model/warnings.h"
#include "trace/containers.h"
#include "trace/events.h"
#include "trace/process.h"
#include "trace/string_hash.h"

#include <signal.h>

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

static void suspect(struct inquiry *self, const struct graph_node *node)
{
    inquiry_add_suspect(self, trail_name(node->kernel, node->name),
                        nulls_of_command(self->trail.nulls, node));
    inquiry_note_debut(self, node);
}

/* Only a kernel that runs on the host's processor can raise a signal. */
static void judge_signal(struct inquiry *self)
{
    struct backlog all = waits_backlog_of(self, NULL);
    EACH_PTR(const struct graph_node, node, all.runnable)
        if (node->device && node->device->type & CL_DEVICE_TYPE_CPU)
            suspect(self, node);
    backlog_clear(&all);
    for (size_t i = 0; i < ocltrace_thread_count(self->walk->events); i++)
        waits_add_launch_in_call(self, ocltrace_thread(self->walk->events, i));
    self->ending.callback = waits_running_callback(self);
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
            suspect(self, each->node);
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

/* The polls of one thread since its own latest progress. */
struct poller {
    int64_t progress_ns;
    bool polls;
};

/* From the threads' newest calls alone, so that a long healthy run is not read twice. */
static bool may_be_stuck(const struct inquiry *self, const struct walk *walk)
{
    const struct ocltrace_thread *thread = waits_longest_in_call(walk);
    if ((thread && !self->ending.is_live && !walk->process->exited) ||
        straggler_may_be_in_call(self, walk))
        return true;
    if (walk->process->exited)
        return false;
    struct ocltrace_events *events = events_open_newest(walk->facts);
    g_autoptr(GHashTable) pollers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    int64_t progress_ns = 0;
    for (const struct ocltrace_event *event; (event = ocltrace_next(events));) {
        struct poller *poller = g_hash_table_lookup(pollers, event->thread);
        if (!poller)
            g_hash_table_insert(pollers, (void *)event->thread, poller = g_new0(struct poller, 1));
        if (trail_is_progress(event))
            progress_ns = MAX(progress_ns, event->time_ns);
        if (trail_is_progress(event) && event->kind == OCLTRACE_CALL)
            *poller = (struct poller){event->time_ns, false};
        poller->polls |= trail_is_fruitless_poll(event);
    }
    ocltrace_events_close(events);
    if (!warnings_has_setting(walk->process, SETTING_finish))
        progress_ns = self->end_ns;
    GHashTableIter each;
    g_hash_table_iter_init(&each, pollers);
    for (struct poller *poller; g_hash_table_iter_next(&each, NULL, (void **)&poller);)
        if (poller->polls)
            progress_ns = MIN(progress_ns, poller->progress_ns);
    return inquiry_since(self, progress_ns) >= inquiry_patience(self, DEADLOCK_NS);
}

static void look_closer(struct inquiry *self, const struct walk *first, bool may_have_crashed)
{
    struct consumer consumer;
    struct walk *walk = trail_read(&self->trail, &consumer, first, may_have_crashed);
    self->walk = walk;
    if (may_have_crashed)
        judge_device_error(self);
    if (!self->ending.device_error) {
        waits_find_waiter(self);
        if (self->ending.kind == ENDING_CRASHED)
            judge_signal(self);
        else if (self->ending.function)
            waits_judge(self);
        if (self->ending.kind == ENDING_PLAIN && ocltrace_thread_count(walk->events) > 1)
            straggler_find(self);
    }
    walk_close(walk);
    trail_clear(&self->trail);
}

struct ending ending_of(const struct walk *walk, bool has_errors)
{
    const struct ocltrace_process *process = walk->process;
    struct inquiry self = {
        .ending = {process,
                   is_crash(process->signal) && !process->successor ? ENDING_CRASHED : ENDING_PLAIN,
                   .is_live = !departure_is_willing(process) && !process->signal &&
                              process_is_alive(process),
                   .is_forked = ocltrace_number(process->note, "forked_after_use")},
        .end_ns = process->exited ? process->exit_ns : process->seen_ns,
    };
    /* With calls missing, nothing shows that there was no progress, or what was in flight. */
    if (warnings_lacks_totals(process) || process->successor)
        return self.ending;
    bool may_have_crashed =
        self.ending.kind == ENDING_CRASHED || (has_errors && uses_nvidia(walk->catalog));
    if (may_have_crashed || may_be_stuck(&self, walk))
        look_closer(&self, walk, may_have_crashed);
    return self.ending;
}
