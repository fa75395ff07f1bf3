#include "cmd/top/activity.h"

#include "model/stored_totals.h"
#include "model/warnings.h"
#include "trace/order.h"
#include "trace/process.h"
#include "trace/string_hash.h"

enum { STUCK_NS = 1000000000, MOST_VARIANTS = 64 };

/* One process's consumer of the walk. */
struct watcher {
    struct activity *activity;
    uint64_t origin_ns;
    GHashTable *shares;
    const struct device *device; /* of the latest command */
    struct activity_device *device_row;
    uint64_t failed_calls, unread_failed_calls;
    bool has_errors;
    struct ending ending;
    int64_t ending_due_us;
};

/* This machine's raw clock, shifted so that no time in a trace is negative or can overflow. It
 * starts with the first process, so that the windows of a finished trace are the same anywhere. */
static int64_t on_time_line(const struct activity *activity, uint64_t raw_ns)
{
    const uint64_t middle = UINT64_C(1) << 61;
    return (int64_t)((raw_ns - activity->origin_ns + middle) % (2 * middle));
}

static int64_t time_of(const struct watcher *one, int64_t process_ns)
{
    return on_time_line(one->activity, one->origin_ns + (uint64_t)process_ns);
}

static void extend(struct activity *activity, int64_t time_ns)
{
    activity->extent.start_ns = MIN(activity->extent.start_ns, time_ns);
    activity->extent.end_ns = MAX(activity->extent.end_ns, time_ns);
}

static struct activity_device *device_of(struct activity *activity, const struct device *known)
{
    struct machine_device *device = machines_device(activity->machines, known);
    struct activity_device *row = g_hash_table_lookup(activity->devices_by_identity, device);
    if (row)
        return row;
    row = g_new(struct activity_device, 1);
    *row = device ? (struct activity_device){device->id, device->label, device->facts->title,
                                             .host = device->machine->host}
                  : (struct activity_device){"?", "?", "unknown device", .host = ""};
    row->kernels = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(activity->devices, row);
    g_hash_table_insert(activity->devices_by_identity, device, row);
    return row;
}

static struct activity_device *device_of_work(struct watcher *one, const struct work *work)
{
    if (!one->device_row || one->device != work->device)
        one->device_row = device_of(one->activity, one->device = work->device);
    return one->device_row;
}

static struct activity_row *kernel_row(struct activity *activity, struct activity_device *device,
                                       const struct kernel *kernel,
                                       const struct ocltrace_function *function)
{
    const char *name = kernel ? kernel->name : string_intern(function->name);
    struct activity_row *row = g_hash_table_lookup(device->kernels, name);
    if (!row) {
        row = g_new0(struct activity_row, 1);
        row->name = name;
        row->device = device;
        row->variants = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(device->kernels, (void *)name, row);
        g_ptr_array_add(activity->kernels, row);
    }
    return row;
}

static struct activity_row *variant_row(struct activity_row *parent, const struct kernel *kernel)
{
    const struct build *build = kernel ? kernel->build : NULL;
    uint32_t key = build ? build->code : 0;
    EACH_PTR(struct activity_row, row, parent->variants)
        if (row->key == key && !row->is_rest)
            return row;
    EACH_PTR(struct activity_row, row, parent->variants)
        if (row->is_rest)
            return row;
    bool is_rest = parent->variants->len == MOST_VARIANTS;
    struct activity_row *row =
        NEW(activity_row, parent->name, parent->device, .key = key, .is_rest = is_rest,
            .code = is_rest ? "others" : catalog_code_word(build));
    g_ptr_array_add(parent->variants, row);
    return row;
}

static void take_enqueue(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct watcher *one = context;
    struct activity_device *device = device_of_work(one, work);
    int64_t time_ns = time_of(one, work->call_start_ns);
    extend(one->activity, time_ns);
    device->in_flight++;
    for (size_t i = 0; i < work_launch_count(work); i++) {
        struct work_launch launch = work_launch(work, i);
        struct activity_row *row = kernel_row(one->activity, device, launch.kernel, work->function);
        row_add_commands(row, one->shares, time_ns, launch.count, 0);
        row_add_commands(variant_row(row, launch.kernel), one->shares, time_ns, launch.count, 0);
    }
    if (work->kind == WORK_TRANSFER)
        row_add_commands(&one->activity->transfers[work->direction], one->shares, time_ns, 1,
                         work->bytes);
}

static void take_finish(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct watcher *one = context;
    struct activity *activity = one->activity;
    struct activity_device *device = device_of_work(one, work);
    device->in_flight--;
    one->has_errors |= work->outcome == WORK_FAILED;
    if (work->outcome != WORK_TIMED || work->kind == WORK_OTHER)
        return;

    struct span span = {time_of(one, work->start_ns), time_of(one, work->end_ns)};
    uint64_t weight = MAX(work->period, 1);
    extend(activity, span.end_ns);
    recent_spans_add(&device->spans, span);
    recent_add(&device->unsampled_ns, span.end_ns, (weight - 1) * work->duration_ns);
    recent_add(&device->doubt_ns, span.end_ns, work->doubt_ns);
    if (work->kind == WORK_REPLAY)
        return;
    struct activity_row *row = work->kind == WORK_KERNEL
                                   ? kernel_row(activity, device, work->kernel, work->function)
                                   : &activity->transfers[work->direction];
    row_add_time(row, one->shares, span.end_ns, work);
    if (work->kind == WORK_KERNEL)
        row_add_time(variant_row(row, work->kernel), one->shares, span.end_ns, work);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    (void)walk;
    struct watcher *one = context;
    struct activity *activity = one->activity;
    if (event->kind == OCLTRACE_CALL && event->call.failed) {
        one->has_errors |= ending_may_tell(event->call.function);
        one->failed_calls++;
        activity->failed_calls++;
        activity->last_failed = string_intern(event->call.function->name);
        activity->last_status = event->call.status;
    }
}

/* NULL unless the trace has dropped calls, which the totals have seen all the same. */
static struct digest *totals_if_needed(const struct ocltrace_process *process)
{
    return process->overwritten_calls ? stored_totals_read(process) : NULL;
}

static void take_stored_commands(const struct watcher *one, const struct walk *walk,
                                 const struct command_figures *figures)
{
    const struct command_key *key = &figures->key;
    const struct ocltrace_function *function =
        ocltrace_function(walk->facts, (unsigned)key->function);
    struct activity_device *device =
        device_of(one->activity, catalog_device(walk->catalog, key->device_id));
    if (key->kind == WORK_TRANSFER)
        row_take_figures(&one->activity->transfers[key->direction], one->shares, figures);
    if (key->kind != WORK_KERNEL || !function)
        return;
    const struct kernel *kernel =
        catalog_kernel(walk->catalog, key->kernel_id & ~(uint64_t)FIGURES_MORE_KERNELS);
    struct activity_row *row = kernel_row(one->activity, device, kernel, function);
    row_take_figures(row, one->shares, figures);
    if (!(key->kernel_id & FIGURES_MORE_KERNELS))
        row_take_figures(variant_row(row, kernel), one->shares, figures);
}

static void add_dropped(struct watcher *one, const struct walk *walk, const struct figures *figures)
{
    EACH_ROW(const struct command_figures, commands, &figures->commands) {
        take_stored_commands(one, walk, commands);
        one->has_errors |= commands->tally.outcomes[WORK_FAILED] > 0;
    }
    row_settle(one->shares, figures);
    uint64_t failed = 0;
    EACH_ROW(const struct function_figures, calls, &figures->functions)
        failed += calls->errors;
    uint64_t unread = MAX(failed, one->failed_calls) - one->failed_calls;
    one->activity->failed_calls += unread - one->unread_failed_calls;
    one->activity->lacks_failed |= unread > 0;
    one->unread_failed_calls = unread;
}

/* Returns the number of its calls. `totals` may be NULL. */
static uint64_t add_up(struct watcher *one, const struct walk *walk, const struct digest *totals)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++)
        calls += ocltrace_thread(walk->events, i)->calls;
    if (totals)
        add_dropped(one, walk, &totals->figures);
    return MAX(calls, totals ? totals->run.calls : 0);
}

static void find_stuck_calls(const struct watcher *one, const struct walk *walk, bool is_running,
                             int64_t now_ns)
{
    for (size_t i = 0; i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (!thread->in_call)
            continue;
        struct span waiting = {time_of(one, thread->in_call_since_ns), now_ns};
        struct activity_call call = {string_intern(thread->in_call->name), walk->process->pid,
                                     thread->number, !is_running,
                                     is_running ? span_length(waiting) : 0};
        if (is_running ? call.waiting_ns >= STUCK_NS : !walk->process->complete)
            g_array_append_val(one->activity->stuck, call);
    }
}

/* That may take a walk of its own, which gets a tenth of the time at most. */
static void judge_ending(struct watcher *one, const struct walk *walk, struct ending *sickest)
{
    int64_t start_us = g_get_monotonic_time();
    if (start_us >= one->ending_due_us) {
        one->ending = ending_of(walk, one->has_errors);
        one->ending_due_us = start_us + 10 * (g_get_monotonic_time() - start_us);
    }
    if (one->ending.kind > sickest->kind)
        *sickest = one->ending;
}

static void end(void *context, const struct walk *walk)
{
    struct watcher *one = context;
    struct digest *totals = totals_if_needed(walk->process);
    one->activity->ended_calls += add_up(one, walk, totals);
    digest_free(totals);
    find_stuck_calls(one, walk, false, 0);
    one->ending_due_us = 0;
    if (walk->process->exited)
        judge_ending(one, walk, &one->activity->ended);
    g_hash_table_unref(one->shares);
    g_free(one);
}

static struct consumer new_watcher(void *context, const struct ocltrace_process *process)
{
    struct activity *activity = context;
    /* One that is not running may be from another machine, or from before a restart. */
    uint64_t origin_ns = ocltrace_is_running(process)
                             ? process->origin_raw_ns
                             : process->origin_realtime_ns - activity->boot_realtime_ns;
    if (process == activity->first)
        activity->origin_ns = origin_ns;
    struct watcher one = {activity, .origin_ns = origin_ns, .shares = row_shares_new()};
    return (struct consumer){g_memdup2(&one, sizeof one), .event = take_event,
                             .enqueued = take_enqueue, .finished = take_finish, .end = end};
}

static bool takes_process(void *context, const struct ocltrace_process *process)
{
    struct activity *activity = context;
    bool takes = !catalog_is_own_process(process);
    if (takes && !activity->first)
        activity->first = process;
    return takes;
}

/* A walk that missed calls has missed releases. */
static void add_holdings(struct activity *activity, const struct followed *one,
                         const struct digest *totals)
{
    const struct ocltrace_process *process = one->process;
    const struct holdings *held =
        totals ? &totals->figures.process.held : objects_held(one->walk->objects);
    if (one->is_running)
        activity->memory_bytes += held->memory_bytes;
    if (!process->exited && !process->successor) {
        holdings_add(&activity->held, held);
        activity->knows_held &= !(totals ? warnings_lacks_totals : warnings_lacks_calls)(process);
    }
}

static void survey(struct activity *activity, const struct followed *one, int64_t now_ns)
{
    activity->is_behind |= one->is_behind;
    activity->running += one->is_running;
    activity->stopped += one->is_running && process_is_stopped(one->process);
    if (!one->walk)
        return;
    struct digest *totals = totals_if_needed(one->process);
    activity->calls += add_up(one->consumer.context, one->walk, totals);
    add_holdings(activity, one, totals);
    digest_free(totals);
    if (one->is_behind)
        return;
    find_stuck_calls(one->consumer.context, one->walk, one->is_running, now_ns);
    judge_ending(one->consumer.context, one->walk, &activity->ending);
}

static gint longest_first(gconstpointer left, gconstpointer right)
{
    const struct activity_call *a = left, *b = right;
    return ORDER(b->waiting_ns, a->waiting_ns);
}

void activity_update(struct activity *activity, int64_t most_us)
{
    uint64_t raw_ns = follow_clock_ns(CLOCK_MONOTONIC_RAW);
    activity->boot_realtime_ns = follow_clock_ns(CLOCK_REALTIME) - raw_ns;
    g_array_set_size(activity->stuck, 0);
    follow_update(&activity->follower, most_us);
    int64_t now_ns = on_time_line(activity, raw_ns);
    activity->is_behind = false;
    activity->ending = activity->ended;
    activity->running = activity->stopped = activity->memory_bytes = 0;
    activity->held = (struct holdings){0};
    activity->knows_held = true;
    activity->calls = activity->ended_calls;
    for (GList *link = activity->follower.open.head; link; link = link->next)
        survey(activity, link->data, now_ns);
    g_array_sort(activity->stuck, longest_first);

    bool is_live = activity->running && !activity->is_behind;
    activity->window = recent_window(activity->extent.start_ns,
                                     MAX(is_live ? now_ns : 0, activity->extent.end_ns));
}

/* A command's times come only once it is seen to finish, so while some are in flight nothing is
 * known beyond the last one that did. */
struct activity_busy activity_busy(const struct activity *activity,
                                   const struct activity_device *device)
{
    if (!device->spans.spans)
        return (struct activity_busy){0};
    struct span known = device->spans.extent;
    struct span window =
        recent_window(known.start_ns, device->in_flight ? known.end_ns : activity->window.end_ns);
    uint64_t length = span_length(window);
    uint64_t unsampled_ns = MIN(length, recent_sum(&device->unsampled_ns, window));
    uint64_t busy_ns = recent_spans_covered(&device->spans, window) + unsampled_ns;
    return (struct activity_busy){
        MIN(busy_ns, length), length,
        unsampled_ns > 0 || padding_matters(recent_sum(&device->doubt_ns, window), busy_ns)};
}

static void free_device(void *row)
{
    struct activity_device *device = row;
    recent_spans_clear(&device->spans);
    recent_clear(&device->unsampled_ns);
    recent_clear(&device->doubt_ns);
    g_hash_table_unref(device->kernels);
    g_free(device);
}

static void free_kernel(void *memory)
{
    struct activity_row *row = memory;
    EACH_PTR(struct activity_row, variant, row->variants)
        row_clear(variant);
    row_clear(row);
    g_ptr_array_unref(row->variants);
    g_free(row);
}

struct activity *activity_new(struct ocltrace *trace)
{
    struct activity *activity = g_new0(struct activity, 1);
    activity->follower = (struct follower){trace, activity, takes_process, .consumer = new_watcher};
    activity->devices = g_ptr_array_new_with_free_func(free_device);
    activity->kernels = g_ptr_array_new_with_free_func(free_kernel);
    activity->stuck = g_array_new(FALSE, FALSE, sizeof(struct activity_call));
    for (enum work_direction direction = 0; direction < DIRECTION_COUNT; direction++)
        activity->transfers[direction].name = work_direction_word(direction);
    activity->machines = machines_new(trace);
    activity->devices_by_identity = g_hash_table_new(NULL, NULL);
    activity->extent = (struct span){INT64_MAX, 0};
    return activity;
}

void activity_free(struct activity *activity)
{
    follow_finish(&activity->follower, false);
    g_hash_table_unref(activity->devices_by_identity);
    machines_free(activity->machines);
    g_ptr_array_unref(activity->devices);

    for (size_t i = 0; i < DIRECTION_COUNT; i++)
        row_clear(&activity->transfers[i]);
    g_ptr_array_unref(activity->kernels);
    g_array_unref(activity->stuck);
    g_free(activity);
}
