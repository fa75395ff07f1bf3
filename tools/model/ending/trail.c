#include "model/ending/trail.h"

#include "common/api/opencl.h"
#include "common/api/vendors.h"
#include "model/warnings.h"
#include "trace/containers.h"
#include "trace/number_hash.h"
#include "trace/process.h"
#include "trace/string_hash.h"

const char *trail_name(const struct kernel *kernel, const char *otherwise)
{
    if (!kernel || !kernel->has_namesake)
        return kernel ? kernel->name : string_intern(otherwise);
    g_autofree char *name = g_strconcat(kernel->name, " @", catalog_code_word(kernel->build), NULL);
    return string_intern(name);
}

bool trail_is_nvidia(const struct platform *platform)
{
    return platform && g_str_equal(platform->name, VENDORS_NVIDIA);
}

bool trail_is_pocl(const struct platform *platform)
{
    return platform && g_str_equal(platform->name, VENDORS_POCL);
}

bool trail_may_tell(const struct ocltrace_function *function)
{
    return function->action == ACTION_WAIT || work_is_enqueue(function);
}

bool trail_has_called(const struct walk *walk, enum sync_effect effect)
{
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = ocltrace_function(walk->facts, kind);
        if (function && sync_effect_of(function) == effect)
            return true;
    }
    return false;
}

static bool waits(const struct ocltrace_call *call)
{
    return call->function->action == ACTION_WAIT ||
           ocltrace_arg_by_role(call, ROLE_BLOCKING)->number;
}

bool trail_is_progress(const struct ocltrace_event *event)
{
    if (event->kind != OCLTRACE_CALL)
        return event->kind == OCLTRACE_TIMES;
    const struct ocltrace_function *function = event->call.function;
    return function->action != ACTION_QUERY && function->action != ACTION_RETAIN &&
           function->action != ACTION_RELEASE && !g_str_equal(function->name, "clFlush") &&
           !g_str_has_prefix(function->name, "clEnqueueMarker");
}

bool trail_is_fruitless_poll(const struct ocltrace_event *event)
{
    return event->kind == OCLTRACE_CALL && !event->call.failed &&
           g_str_equal(event->call.function->name, "clGetEventInfo") &&
           sync_polled_status(&event->call, CL_COMPLETE) > CL_COMPLETE;
}

static void keep(const struct graph_node **place, const struct graph_node *node)
{
    const struct graph_node *old = *place;
    *place = node ? graph_ref(node) : NULL;
    if (old)
        graph_unref(old);
}

/* ---- A crash on the device ---- */

static bool tells_of_crash(int32_t status, bool is_from_wait)
{
    return status == VENDORS_NVIDIA_FAULT ||
           (is_from_wait && (status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE));
}

static void note_crash(struct trail *trail, const struct walk *walk,
                       const struct ocltrace_event *event, int32_t status)
{
    if (trail->device_error)
        return;
    for (const GList *link = graph_unfinished(walk->graph)->head; link; link = link->next) {
        const struct graph_node *node = link->data;
        if (!node->runs_kernels || !node->device || !trail_is_nvidia(node->device->platform))
            continue;
        struct casualty *casualty = NEW(casualty, .node = graph_ref(node));
        g_ptr_array_add(trail->casualties, casualty);
        if (node->command)
            g_hash_table_insert(trail->casualties_by_command, (void *)&node->command, casualty);
    }
    if (!trail->casualties->len)
        return;
    trail->device_error = status;
    trail->device_error_ns = event->time_ns;
    if (event->kind == OCLTRACE_CALL)
        trail->device_error_function = string_intern(event->call.function->name);
}

/* A queue that is not one gives an error that a crash gives too. */
static void take_failure(struct trail *trail, const struct walk *walk,
                         const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    const struct object *queue =
        objects_look_up(walk->objects, ocltrace_arg_by_role(call, ROLE_QUEUE)->number);
    bool is_sound = call->function->role_index[ROLE_QUEUE] < 0 ||
                    (queue && queue->type == OBJECT_QUEUE && queue->references > 0);
    if (!call->altered && is_sound && trail_may_tell(call->function) &&
        tells_of_crash(call->status, waits(call)))
        note_crash(trail, walk, event, call->status);
}

static void take_times(struct trail *trail, const struct walk *walk,
                       const struct ocltrace_event *event)
{
    const struct ocltrace_times *times = &event->times;
    trail->is_blind = false;
    if (times->outcome == OCLTRACE_FAILED && tells_of_crash(times->status, false))
        note_crash(trail, walk, event, times->status);
    struct casualty *casualty = g_hash_table_lookup(trail->casualties_by_command, &times->command);
    if (!casualty)
        return;
    casualty->has_succeeded = times->outcome != OCLTRACE_FAILED;
    casualty->never_started = times->status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

/* ---- The rest ---- */

static void raise_to(GHashTable *table, const void *key, uint64_t value)
{
    uint64_t *known = g_hash_table_lookup(table, key);
    if (!known)
        g_hash_table_insert(table, (void *)key, known = g_new0(uint64_t, 1));
    *known = MAX(*known, value);
}

/* Unlike a release, clSVMFree does not wait for the commands that use the memory. */
static void take_free(struct trail *trail, const struct walk *walk, uint64_t address)
{
    const struct object *svm = objects_find_allocation(walk->objects, address);
    void *key = svm ? (void *)(uintptr_t)svm->number : NULL;
    const struct graph_node *user = g_hash_table_lookup(trail->svm_users, key);
    if (user && !graph_is_finished(user)) {
        trail->freed.name = string_intern(svm->name);
        keep(&trail->freed.user, user);
    }
    g_hash_table_remove(trail->svm_users, key);
}

static void note_svm_user(struct trail *trail, const struct walk *walk)
{
    const struct array *accesses = accesses_of(walk->accesses, trail->call);
    for (size_t i = 0; i < accesses->count; i++) {
        struct memory_id id = ARRAY_AT(accesses, struct access, i).storage;
        if (id.type == OBJECT_SVM)
            g_hash_table_insert(trail->svm_users, (void *)(uintptr_t)id.number,
                                (void *)graph_ref(graph_unfinished(walk->graph)->tail->data));
    }
}

static void count_poll(struct trail_poll *poll, const struct walk *walk,
                       const struct ocltrace_event *event)
{
    keep(&poll->node, graph_event(walk->graph, ocltrace_arg(&event->call, 0)->number));
    poll->thread = event->thread;
    poll->time_ns = event->time_ns;
    poll->status = sync_polled_status(&event->call, CL_COMPLETE);
    poll->count++;
}

static void take_poll(struct trail *trail, const struct walk *walk,
                      const struct ocltrace_event *event)
{
    struct trail_poll *own = g_hash_table_lookup(trail->polls, event->thread);
    if (!own)
        g_hash_table_insert(trail->polls, (void *)event->thread,
                            own = NEW(trail_poll, .since_ns = event->call.start_ns));
    count_poll(own, walk, event);
    count_poll(&trail->poll, walk, event);
}

static void take_call(struct trail *trail, const struct walk *walk,
                      const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    uint64_t first = ocltrace_arg(call, 0)->number;
    if (waits(call))
        trail->longest_wait_ns =
            MAX(trail->longest_wait_ns, (uint64_t)(call->end_ns - call->start_ns));
    if (trail_is_fruitless_poll(event)) {
        take_poll(trail, walk, event);
    } else if (g_str_equal(call->function->name, "clSetEventCallback")) {
        struct trail_callback *set = &trail->callbacks[trail->callback_count++ % TRAIL_CALLBACKS];
        set->event = first;
        set->time_ns = event->time_ns;
        keep(&set->node, graph_event(walk->graph, first));
    } else if (g_str_equal(call->function->name, "clSetUserEventStatus")) {
        const struct graph_node *gate = graph_event(walk->graph, first);
        struct span life = {gate ? gate->enqueued_ns : call->end_ns, call->end_ns};
        trail->longest_gate_ns = MAX(trail->longest_gate_ns, span_length(life));
        trail->gate_setter = event->thread->in_callback ? trail->gate_setter : event->thread;
    } else if (g_str_equal(call->function->name, "clSVMFree")) {
        take_free(trail, walk, ocltrace_arg(call, 1)->number);
    } else if (g_str_equal(call->function->name, "clFlush")) {
        const struct object *queue = objects_look_up(walk->objects, first);
        if (queue)
            raise_to(trail->flushed_ns, (void *)(uintptr_t)queue->number,
                     (uint64_t)MAX(call->end_ns, 0));
    }
}

/* The queue that a thread waited for from before then to the end, if it did; or 0. */
static uint64_t queue_awaited(const struct walk *walk, const struct ocltrace_thread *thread,
                              int64_t before_ns)
{
    const struct ocltrace_call *call = thread->unfinished;
    if (!call || !waits(call) || thread->in_call_since_ns > before_ns)
        return 0;
    const struct object *queue =
        objects_look_up(walk->objects, ocltrace_arg_by_role(call, ROLE_QUEUE)->number);
    const struct graph_node *node =
        graph_event(walk->graph, ocltrace_arg_by_role(call, ROLE_WAIT_LIST)->number);
    return queue && queue->type == OBJECT_QUEUE ? queue->number : node ? node->queue : 0;
}

/* What became of the unfinished commands may have been in the gap. But a thread that never returns
 * shows that its queue did not drain, unless the cause is a user event that the gap hides. */
static void take_gap(struct trail *trail, const struct walk *walk, int64_t time_ns)
{
    g_autoptr(GHashTable) awaited = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < trail->waiters->len; i++)
        g_hash_table_add(awaited,
                         (void *)(uintptr_t)queue_awaited(walk, trail->waiters->pdata[i], time_ns));
    g_autoptr(GPtrArray) over = g_ptr_array_new_with_free_func((GDestroyNotify)graph_unref);
    for (const GList *link = graph_unfinished(walk->graph)->head; link; link = link->next) {
        const struct graph_node *node = link->data;
        if (!node->queue || !g_hash_table_contains(awaited, (void *)(uintptr_t)node->queue))
            g_ptr_array_add(over, (void *)graph_ref(node));
    }
    EACH_PTR(const struct graph_node, node, over)
        graph_finish(walk->graph, node, time_ns);
    trail->is_blind = true;
    debuts_take_gap(trail->debuts);
    if (trail->nulls)
        nulls_take_gap(trail->nulls);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct trail *trail = context;
    if (trail_is_progress(event) || event->kind == OCLTRACE_GAP) {
        trail->progress_ns = MAX(trail->progress_ns, event->time_ns);
        trail->poll.count = 0;
        if (event->kind != OCLTRACE_TIMES && g_hash_table_size(trail->polls))
            g_hash_table_remove(trail->polls, event->thread);
    }
    if (event->kind == OCLTRACE_CALL && event->call.failed) {
        take_failure(trail, walk, event);
    } else if (event->kind == OCLTRACE_CALL) {
        trail->call = &event->call;
        take_call(trail, walk, event);
        if (trail->nulls)
            nulls_take_call(trail->nulls, walk, &event->call);
    } else if (event->kind == OCLTRACE_TIMES) {
        take_times(trail, walk, event);
    } else if (event->kind == OCLTRACE_GAP) {
        take_gap(trail, walk, event->time_ns);
    }
}

/* A lane goes to another queue only once its commands are over. */
static void follow_lane(struct trail *trail, const struct walk *walk)
{
    const struct graph_node *node = graph_unfinished(walk->graph)->tail->data;
    if (!node->lane || node->lane > PROCESS_LANES)
        return;
    const struct graph_node **latest = &trail->lanes[node->lane - 1];
    if (*latest && (*latest)->queue != node->queue)
        graph_finish(walk->graph, *latest, node->enqueued_ns);
    keep(latest, node);
}

static void take_enqueue(void *context, const struct walk *walk, const struct work *work)
{
    struct trail *trail = context;
    trail->is_blind |= graph_is_full(walk->graph);
    follow_lane(trail, walk);
    debuts_take_enqueue(trail->debuts, graph_unfinished(walk->graph)->tail->data, work);
    if (trail->nulls && !trail->device_error)
        nulls_take_enqueue(trail->nulls, walk);
    if (walk->accesses && !trail->finishes)
        note_svm_user(trail, walk);
    if (!trail->finishes)
        return;
    if (trail->latest && trail->latest_thread == work->thread && !trail->latest->is_gated)
        graph_finish(walk->graph, trail->latest, work->call_start_ns);
    keep(&trail->latest, graph_unfinished(walk->graph)->tail->data);
    trail->latest_function = string_intern(work->function->name);
    trail->latest_thread = work->thread;
}

static void take_end(void *context, const struct walk *walk G_GNUC_UNUSED, const struct work *work,
                     const struct ocltrace_event *times G_GNUC_UNUSED)
{
    struct trail *trail = context;
    if (work->outcome != WORK_TIMED)
        return;
    raise_to(trail->longest_runs, trail_name(work->kernel, work->function->name),
             work->duration_ns);
    debuts_take_time(trail->debuts, work);
}

/* The driver's own news is ahead of what the program has learnt. */
static void take_lanes(struct trail *trail, const struct walk *walk)
{
    const struct process *process = process_of(walk->process);
    const struct process_lane *lanes = process->state.lanes;
    g_autoptr(GPtrArray) over = g_ptr_array_new_with_free_func((GDestroyNotify)graph_unref);
    for (const GList *link = graph_unfinished(walk->graph)->head; link; link = link->next) {
        const struct graph_node *node = link->data;
        if (node->lane && node->lane <= PROCESS_LANES &&
            node->command <= lanes[node->lane - 1].command)
            g_ptr_array_add(over, (void *)graph_ref(node));
    }
    EACH_PTR(const struct graph_node, node, over)
        graph_finish(walk->graph, node, process_time_ns(process, lanes[node->lane - 1].ticks));
    for (size_t i = 0; i < PROCESS_LANES; i++)
        if (lanes[i].ticks)
            trail->progress_ns = MAX(trail->progress_ns, process_time_ns(process, lanes[i].ticks));
}

/* A kernel can crash before the free has returned. */
static void take_unfinished_frees(struct trail *trail, const struct walk *walk)
{
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_call *call = ocltrace_thread(walk->events, i)->unfinished;
        if (call && g_str_equal(call->function->name, "clSVMFree"))
            take_free(trail, walk, ocltrace_arg(call, 1)->number);
    }
}

bool trail_knows_time(const struct trail *trail, const struct graph_node *node)
{
    return g_hash_table_contains(trail->longest_runs, trail_name(node->kernel, node->name)) &&
           !debuts_has_outgrown(trail->debuts, node->kernel) &&
           !debuts_may_compile(trail->debuts, node);
}

static bool is_no_query(const struct ocltrace_function *function)
{
    return function->action != ACTION_QUERY;
}

/* Only a crash can be blamed on a kernel's arguments. */
static bool bears_on_hang(const struct ocltrace_function *function)
{
    return is_no_query(function) && function->api_class != CLASS_KERNEL;
}

static bool wants_graph(struct ocltrace_facts *facts G_GNUC_UNUSED)
{
    return true;
}

static void free_casualty(void *memory)
{
    graph_unref(((struct casualty *)memory)->node);
    g_free(memory);
}

static void free_poll(void *memory)
{
    keep(&((struct trail_poll *)memory)->node, NULL);
    g_free(memory);
}

static GPtrArray *waiters_of(const struct walk *walk)
{
    GPtrArray *waiters = g_ptr_array_new();
    if (!walk->process->overwritten_calls || trail_has_called(walk, SYNC_MAKES_USER_EVENT))
        return waiters;
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++)
        if (ocltrace_thread(walk->events, i)->unfinished)
            g_ptr_array_add(waiters, (void *)ocltrace_thread(walk->events, i));
    return waiters;
}

struct walk *trail_read(struct trail *trail, struct consumer *consumer, const struct walk *first,
                        bool may_have_crashed)
{
    const struct ocltrace_process *process = first->process;
    *trail = (struct trail){
        .waiters = waiters_of(first),
        .debuts = debuts_new(),
        .nulls = may_have_crashed ? nulls_new() : NULL,
        .longest_runs = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .flushed_ns = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .polls = g_hash_table_new_full(NULL, NULL, NULL, free_poll),
        .svm_users = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)graph_unref),
        .finishes = warnings_has_setting(process, SETTING_finish),
        .casualties = g_ptr_array_new_with_free_func(free_casualty),
        .casualties_by_command = g_hash_table_new(number_hash, g_int64_equal),
    };
    *consumer = (struct consumer){trail,
                                  .wants = may_have_crashed ? is_no_query : bears_on_hang,
                                  .event = take_event,
                                  .enqueued = take_enqueue,
                                  .ended = take_end,
                                  .wants_graph = wants_graph,
                                  .wants_accesses = may_have_crashed,
                                  .skips_builds = !may_have_crashed};
    struct walk *walk = walk_open(process, consumer, 1);
    walk_advance(walk, SIZE_MAX);
    take_lanes(trail, walk);
    take_unfinished_frees(trail, walk);
    trail->poll.since_ns = trail->progress_ns;
    return walk;
}

void trail_clear(struct trail *trail)
{
    keep(&trail->poll.node, NULL);
    keep(&trail->latest, NULL);
    keep(&trail->freed.user, NULL);
    g_hash_table_unref(trail->svm_users);
    g_hash_table_unref(trail->polls);
    g_ptr_array_unref(trail->waiters);
    debuts_free(trail->debuts);
    nulls_free(trail->nulls);
    for (size_t i = 0; i < PROCESS_LANES; i++)
        keep(&trail->lanes[i], NULL);
    for (size_t i = 0; i < TRAIL_CALLBACKS; i++)
        keep(&trail->callbacks[i].node, NULL);
    g_hash_table_unref(trail->casualties_by_command);
    g_ptr_array_unref(trail->casualties);
    g_hash_table_unref(trail->flushed_ns);
    g_hash_table_unref(trail->longest_runs);
}
