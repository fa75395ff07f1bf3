#include "cmd/top/activity.h"

#include "trace/string_hash.h"

#include <time.h>

enum { EVENTS_A_STEP = 1 << 14, STUCK_NS = 1000000000, NS_PER_S = 1000000000 };

struct followed {
    struct activity *activity;
    const struct ocltrace_process *process;
    struct consumer consumer;
    struct walk *walk; /* opened when its turn comes */
    GHashTable *devices;
    uint64_t origin_ns;
    bool is_running;
};

struct activity_state {
    GPtrArray *followed; /* the processes that may have more to give */
    GHashTable *devices; /* by host, place and name */
    size_t known;
    struct span extent; /* of all the work */
    uint64_t ended_calls;
};

static uint64_t clock_now(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* This machine's raw clock, shifted so that no time in a trace is negative or can overflow. */
static int64_t on_time_line(uint64_t raw_ns)
{
    const uint64_t middle = UINT64_C(1) << 61;
    return (int64_t)((raw_ns + middle) % (2 * middle));
}

static int64_t time_of(const struct followed *one, int64_t process_ns)
{
    return on_time_line(one->origin_ns + (uint64_t)process_ns);
}

static void extend(struct activity_state *state, int64_t time_ns)
{
    state->extent.start_ns = MIN(state->extent.start_ns, time_ns);
    state->extent.end_ns = MAX(state->extent.end_ns, time_ns);
}

static struct activity_device *device_of(struct followed *one, const struct device *device)
{
    struct activity_device *row = g_hash_table_lookup(one->devices, device);
    if (row)
        return row;
    struct activity_device named = {.place = device ? device->place : "?",
                                    .name = device ? device->root->name : "unknown device",
                                    .host = one->process->host};
    char *key = g_strjoin("\n", named.host, named.place, named.name, NULL);
    row = g_hash_table_lookup(one->activity->state->devices, key);
    if (!row) {
        row = g_memdup2(&named, sizeof named);
        row->place = string_intern(named.place);
        row->kernels = g_hash_table_new(NULL, NULL);
        g_ptr_array_add(one->activity->devices, row);
    }
    g_hash_table_replace(one->activity->state->devices, key, row);
    g_hash_table_insert(one->devices, (void *)device, row);
    return row;
}

static struct activity_row *kernel_row(struct activity *activity, struct activity_device *device,
                                       const struct kernel *kernel, const struct work *work)
{
    const char *name = kernel ? kernel->name : string_intern(work->function->name);
    struct activity_row *row = g_hash_table_lookup(device->kernels, name);
    if (!row) {
        row = g_new0(struct activity_row, 1);
        row->name = name;
        row->device = device;
        g_hash_table_insert(device->kernels, (void *)name, row);
        g_ptr_array_add(activity->kernels, row);
    }
    return row;
}

static void take_enqueue(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct followed *one = context;
    struct activity_device *device = device_of(one, work->device);
    int64_t time_ns = time_of(one, work->call_start_ns);
    extend(one->activity->state, time_ns);
    device->in_flight++;
    for (size_t i = 0; i < work_launch_count(work); i++) {
        struct work_launch launch = work_launch(work, i);
        recent_add(&kernel_row(one->activity, device, launch.kernel, work)->commands, time_ns,
                   launch.count);
    }
    if (work->kind == WORK_TRANSFER) {
        recent_add(&one->activity->transfers[work->direction].commands, time_ns, 1);
        recent_add(&one->activity->transfers[work->direction].bytes, time_ns, work->bytes);
    }
}

static void take_finish(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct followed *one = context;
    struct activity *activity = one->activity;
    struct activity_device *device = device_of(one, work->device);
    device->in_flight--;
    if (work->outcome != WORK_TIMED || work->kind == WORK_OTHER)
        return;

    struct span span = {time_of(one, work->start_ns), time_of(one, work->end_ns)};
    uint64_t weight = MAX(work->period, 1);
    extend(activity->state, span.end_ns);
    recent_spans_add(&device->spans, span);
    recent_add(&device->unsampled_ns, span.end_ns, (weight - 1) * work->duration_ns);
    if (work->kind == WORK_REPLAY)
        return;
    struct activity_row *row = work->kind == WORK_KERNEL
                                   ? kernel_row(activity, device, work->kernel, work)
                                   : &activity->transfers[work->direction];
    recent_add(&row->timed, span.end_ns, weight);
    recent_add(&row->device_ns, span.end_ns, weight * work->duration_ns);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    (void)walk;
    struct activity *activity = ((struct followed *)context)->activity;
    if (event->kind == OCLTRACE_CALL && event->call.failed) {
        activity->failed_calls++;
        activity->last_failed = string_intern(event->call.function->name);
        activity->last_status = event->call.status;
    }
}

static void follow(struct activity *activity, const struct ocltrace_process *process)
{
    struct followed *one = g_new(struct followed, 1);
    *one = (struct followed){
        .activity = activity,
        .process = process,
        .consumer = {one, .event = take_event, .enqueued = take_enqueue, .finished = take_finish},
        .devices = g_hash_table_new(NULL, NULL),
        /* One that is not running may be from another machine, or from before a restart. */
        .origin_ns = ocltrace_is_running(process)
                         ? process->origin_raw_ns
                         : process->origin_realtime_ns - clock_now(CLOCK_REALTIME) +
                               clock_now(CLOCK_MONOTONIC_RAW)};
    g_ptr_array_add(activity->state->followed, one);
    activity->processes++;
}

static void stop_following(void *followed)
{
    struct followed *one = followed;
    if (one->walk)
        walk_close(one->walk);
    g_hash_table_unref(one->devices);
    g_free(one);
}

/* Returns how many calls the process has made. */
static uint64_t survey_threads(const struct followed *one, int64_t now_ns, GArray *stuck)
{
    uint64_t calls = 0;
    for (size_t i = 0; i < ocltrace_thread_count(one->walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(one->walk->events, i);
        calls += thread->calls;
        if (!thread->in_call)
            continue;
        struct span waiting = {time_of(one, thread->in_call_since_ns), now_ns};
        struct activity_call call = {string_intern(thread->in_call->name), one->process->pid,
                                     thread->number, !one->is_running,
                                     one->is_running ? span_length(waiting) : 0};
        if (one->is_running ? call.waiting_ns >= STUCK_NS : !one->process->complete)
            g_array_append_val(stuck, call);
    }
    return calls;
}

/* Returns whether it has all been read. */
static bool catch_up(struct followed *one, int64_t deadline_us)
{
    if (g_get_monotonic_time() > deadline_us)
        return false;
    if (!one->walk)
        one->walk = walk_open(one->process, &one->consumer, 1);
    while (walk_advance(one->walk, EVENTS_A_STEP))
        if (g_get_monotonic_time() > deadline_us)
            return false;
    return true;
}

/* Returns whether it is done with. One that did not exit may only be out of sight. */
static bool update_process(struct followed *one, int64_t now_ns, int64_t deadline_us)
{
    struct activity *activity = one->activity;
    struct activity_state *state = activity->state;
    bool is_read = catch_up(one, deadline_us);
    activity->is_behind |= !is_read;
    activity->running += one->is_running;
    if (!activity->program && one->process->note)
        activity->program = one->process->program;
    if (is_read && !one->is_running && (one->process->exited || one->process->successor)) {
        state->ended_calls += survey_threads(one, now_ns, activity->stuck);
        return true;
    }
    g_autoptr(GArray) outdated = g_array_new(FALSE, FALSE, sizeof(struct activity_call));
    if (one->walk)
        activity->calls += survey_threads(one, now_ns, is_read ? activity->stuck : outdated);
    if (one->walk && one->is_running)
        activity->memory_bytes += one->walk->memory_bytes;
    return false;
}

static void take_in_news(struct activity *activity)
{
    struct activity_state *state = activity->state;
    for (; state->known < ocltrace_process_count(activity->trace); state->known++) {
        const struct ocltrace_process *process = ocltrace_process(activity->trace, state->known);
        if (!catalog_is_own_process(process))
            follow(activity, process);
    }
    for (guint i = 0; i < state->followed->len; i++) {
        struct followed *one = state->followed->pdata[i];
        one->is_running = ocltrace_is_running(one->process);
    }
    /* After that check, so that all that an ended process wrote is seen. */
    ocltrace_refresh(activity->trace);
}

static gint longest_first(gconstpointer left, gconstpointer right)
{
    const struct activity_call *a = left, *b = right;
    return (a->waiting_ns < b->waiting_ns) - (a->waiting_ns > b->waiting_ns);
}

void activity_update(struct activity *activity, int64_t most_us)
{
    struct activity_state *state = activity->state;
    int64_t deadline_us = g_get_monotonic_time() + most_us;
    int64_t now_ns = on_time_line(clock_now(CLOCK_MONOTONIC_RAW));
    take_in_news(activity);
    activity->is_behind = false;
    activity->running = activity->calls = activity->memory_bytes = 0;
    g_array_set_size(activity->stuck, 0);

    guint kept = 0;
    for (guint i = 0; i < state->followed->len; i++) {
        struct followed *one = state->followed->pdata[i];
        if (update_process(one, now_ns, deadline_us))
            stop_following(one);
        else
            state->followed->pdata[kept++] = one;
    }
    g_ptr_array_set_size(state->followed, (gint)kept);
    activity->calls += state->ended_calls;
    g_array_sort(activity->stuck, longest_first);

    bool is_live = activity->running && !activity->is_behind;
    activity->window =
        recent_window(state->extent.start_ns, MAX(is_live ? now_ns : 0, state->extent.end_ns));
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
    return (struct activity_busy){MIN(busy_ns, length), length, unsampled_ns > 0};
}

static void free_device(void *row)
{
    struct activity_device *device = row;
    recent_spans_clear(&device->spans);
    g_hash_table_unref(device->kernels);
    g_free(device);
}

struct activity *activity_new(struct ocltrace *trace)
{
    struct activity *activity = g_new0(struct activity, 1);
    activity->trace = trace;
    activity->devices = g_ptr_array_new_with_free_func(free_device);
    activity->kernels = g_ptr_array_new_with_free_func(g_free);
    activity->stuck = g_array_new(FALSE, FALSE, sizeof(struct activity_call));
    for (enum work_direction direction = 0; direction < DIRECTION_COUNT; direction++)
        activity->transfers[direction].name = work_direction_word(direction);
    activity->state = g_new(struct activity_state, 1);
    *activity->state = (struct activity_state){
        .followed = g_ptr_array_new(),
        .devices = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL),
        .extent = {INT64_MAX, 0}};
    return activity;
}

void activity_free(struct activity *activity)
{
    g_ptr_array_set_free_func(activity->state->followed, stop_following);
    g_ptr_array_unref(activity->state->followed);
    g_hash_table_unref(activity->state->devices);
    g_free(activity->state);
    g_ptr_array_unref(activity->devices);
    g_ptr_array_unref(activity->kernels);
    g_array_unref(activity->stuck);
    g_free(activity);
}
