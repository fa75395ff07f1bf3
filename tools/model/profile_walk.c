/* Fills in the profile's rows from a walk. */
#include "common/api/opencl.h"
#include "model/profile.h"
#include "model/warnings.h"
#include "trace/string_hash.h"

enum { MOST_LANES = 256 }; /* further devices are counted, but get no busy time */

/* One process's use of one device. */
struct lane {
    struct device_row *row;
    struct coverage *busy;
    double skipped_before[2]; /* the row's estimates for kernels and transfers, before this use */
};

struct process_reading {
    struct pool *pool; /* for what ends with the process */
    struct process_row *row;
    struct splitter *splitter;
    GHashTable *sampling;
    struct build_costs *build_costs;
    GHashTable *lanes;           /* by struct device_row */
    GHashTable *lanes_by_device; /* by struct device */
    struct call_row calls[OCLTRACE_MAX_FUNCTIONS];
};

static void begin_process(void *context, const struct walk *walk)
{
    struct profile *profile = context;
    struct pool *pool = pool_new();
    struct process_row *row = POOL_NEW(profile->pool, process_row, walk->process, walk->catalog,
                                       .open_calls = pool_list(profile->pool));
    POOL_KEEP(profile->pool, catalog_ref(walk->catalog), catalog_unref);
    g_ptr_array_add(profile->processes, row);
    profile->reading =
        POOL_NEW(pool, process_reading, pool, row, splitter_new(walk->process), sampling_new(),
                 build_costs_new(walk->catalog), pool_table(pool, NULL, NULL),
                 .lanes_by_device = pool_table(pool, NULL, NULL));
}

static void add_calls(struct call_row *row, const struct call_row *added)
{
    row->count += added->count;
    row->errors += added->errors;
    row->total_ns += added->total_ns;
    row->longest_ns = MAX(row->longest_ns, added->longest_ns);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct process_reading *reading = ((struct profile *)context)->reading;
    splitter_add_event(reading->splitter, event);
    if (event->kind != OCLTRACE_CALL)
        return;
    const struct ocltrace_call *call = &event->call;
    uint64_t ns = (uint64_t)(call->end_ns - call->start_ns);
    add_calls(&reading->calls[call->function->kind],
              &(struct call_row){NULL, 1, call->failed, ns, .longest_ns = ns});
    build_costs_add_call(reading->build_costs, walk, call);
    reading->row->peak_memory = MAX(reading->row->peak_memory, walk->memory_bytes);
    ((struct profile *)context)->made_context |=
        call->function->api_class == CLASS_CONTEXT && !call->failed;
}

static struct lane *lane_of(struct profile *profile, const struct device *device)
{
    struct process_reading *reading = profile->reading;
    struct lane *lane = g_hash_table_lookup(reading->lanes_by_device, device);
    if (lane)
        return lane;
    struct device_row *row = profile_device_row(profile, device);
    lane = g_hash_table_lookup(reading->lanes, row);
    if (!lane) {
        lane = POOL_NEW(reading->pool, lane, row, NULL,
                        {row->kernels.skipped_ns, row->transfers.skipped_ns});
        if (g_hash_table_size(reading->lanes) < MOST_LANES)
            lane->busy = coverage_new(reading->row->process->start_ns);
        g_hash_table_insert(reading->lanes, row, lane);
    }
    g_hash_table_insert(reading->lanes_by_device, (void *)device, lane);
    return lane;
}

static void count_work(struct profile *profile, struct tally *tally, const struct work *work)
{
    if (!tally->count)
        POOL_KEEP(profile->pool, tally, tally_clear);
    tally_add(tally, work, profile->reading->sampling);
}

static struct command_row *kernel_row(struct profile *profile, const struct kernel *kernel,
                                      const struct work *work, const struct device_row *device)
{
    bool is_native = work->kind == WORK_KERNEL && work->function->role_index[ROLE_KERNEL] < 0;
    const char *name = kernel ? kernel->name : is_native ? "(native kernel)" : "(unknown kernel)";
    struct command_row *row = profile_command_row(profile, profile->kernels, name, device);
    const struct kernel_use *use = catalog_kernel_use(kernel, work->device);
    if (use && (!row->use.device || use->local_memory + use->private_memory >
                                        row->use.local_memory + row->use.private_memory))
        row->use = *use;
    return row;
}

static void add_launches(struct profile *profile, const struct work *work,
                         struct device_row *device)
{
    struct process_reading *reading = profile->reading;
    count_work(profile, &device->kernels, work);
    for (size_t i = 0; i < work_launch_count(work); i++) {
        struct work_launch launch = work_launch(work, i);
        struct command_row *row = kernel_row(profile, launch.kernel, work, device);
        device->launches += launch.count;
        reading->row->launches += launch.count;
        if (work->kind == WORK_REPLAY) {
            row->replayed += launch.count;
            continue;
        }
        count_work(profile, &row->tally, work);
        if (profile->by_size)
            count_work(profile, &profile_size_row(profile, row, &work->size)->tally, work);
    }
}

static void add_transfer(struct profile *profile, const struct work *work,
                         struct device_row *device)
{
    struct transfer_row *row = profile_transfer_row(profile, work->direction, device);
    count_work(profile, &device->transfers, work);
    count_work(profile, &row->tally, work);
    row->bytes += work->bytes;
    if (work->outcome == WORK_TIMED || (work->outcome == WORK_UNWATCHED && work->group))
        row->accounted_bytes += work->bytes;
    if (!work->blocking)
        return;
    row->blocking++;
    row->blocked_ns += (uint64_t)(work->call_end_ns - work->call_start_ns);
    if (work->outcome == WORK_TIMED) {
        row->waiting_ns += (uint64_t)(MIN(work->start_ns, work->call_end_ns) - work->call_start_ns);
        row->copying_ns +=
            span_length((struct span){work->start_ns, MIN(work->end_ns, work->call_end_ns)});
    }
}

static void add_named(struct profile *profile, GPtrArray *list, const char *name,
                      const struct work *work, const struct device_row *device)
{
    count_work(profile, &profile_command_row(profile, list, name, device)->tally, work);
}

static void take_work(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct profile *profile = context;
    struct process_reading *reading = profile->reading;
    struct lane *lane = lane_of(profile, work->device);
    reading->row->commands++;
    profile->outcomes[work->outcome]++;
    if (work->id && !work->has_own_event && work->device)
        profile->added_events[!(work->device->type & CL_DEVICE_TYPE_CPU)]++;

    splitter_add_work(reading->splitter, work);
    splitter_add_compile(reading->splitter, build_costs_add_work(reading->build_costs, work));
    if (work->outcome == WORK_TIMED && work->kind != WORK_OTHER && lane->busy)
        coverage_add(lane->busy, 0, work->start_ns, work->end_ns);

    if (work->kind == WORK_TRANSFER)
        add_transfer(profile, work, lane->row);
    else if (work->kind == WORK_OTHER)
        add_named(profile, profile->other_commands, string_intern(work->function->name), work,
                  lane->row);
    else
        add_launches(profile, work, lane->row);
    if (work->kind == WORK_REPLAY)
        add_named(profile, profile->command_buffers, "(command buffers)", work, lane->row);
}

static void finish_calls(struct profile *profile, const struct walk *walk)
{
    struct process_reading *reading = profile->reading;
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = ocltrace_function(walk->facts, kind);
        if (!function)
            continue;
        struct ocltrace_tally tallied = ocltrace_tally(walk->events, kind);
        struct call_row *calls = &reading->calls[kind];
        add_calls(calls, &(struct call_row){NULL, tallied.count, 0, (uint64_t)tallied.total_ns,
                                            .longest_ns = (uint64_t)tallied.longest_ns});
        reading->row->calls += calls->count;
        if (!calls->count)
            continue;
        struct call_row *row = profile_call_row(profile, string_intern(function->name));
        add_calls(row, calls);
        row->is_quick = !splitter_wants(function);
    }
}

static void finish_threads(struct profile *profile, const struct walk *walk)
{
    struct process_row *row = profile->reading->row;
    row->threads = ocltrace_thread_count(walk->events);
    for (size_t i = 0; i < row->threads; i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (!thread->in_call)
            continue;
        struct open_call call = {thread->number, string_intern(thread->name),
                                 string_intern(thread->in_call->name),
                                 thread->in_call_since_ns - walk->process->start_ns};
        g_ptr_array_add(row->open_calls, POOL_COPY(profile->pool, &call));
    }
}

static void keep_gap(struct device_row *row, const struct ocltrace_process *process,
                     struct span span)
{
    struct idle_gap gap = {process,
                           {span.start_ns - process->start_ns, span.end_ns - process->start_ns}};
    for (size_t i = 0; i < COVERAGE_GAPS; i++) {
        if (span_length(gap.span) > span_length(row->gaps[i].span)) {
            struct idle_gap shorter = row->gaps[i];
            row->gaps[i] = gap;
            gap = shorter;
        }
    }
}

static uint64_t credit(struct process_row *process, enum phase phase, double skipped_ns)
{
    uint64_t ns = (uint64_t)CLAMP(skipped_ns, 0, (double)process->split.wall_ns);
    time_split_credit(&process->split, phase, ns);
    return ns;
}

static void finish_lane(struct process_row *process, struct lane *lane)
{
    struct device_row *row = lane->row;
    struct coverage_result busy = coverage_finish(lane->busy);
    uint64_t skipped_ns =
        credit(process, PHASE_KERNELS, row->kernels.skipped_ns - lane->skipped_before[0]) +
        credit(process, PHASE_TRANSFERS, row->transfers.skipped_ns - lane->skipped_before[1]);
    uint64_t busy_ns = MIN(busy.level_ns[0] + skipped_ns, process->split.wall_ns);
    row->busy_ns += busy_ns;
    row->active_ns += MAX(span_length(busy.extent), busy_ns);
    row->wall_ns += process->split.wall_ns;
    for (size_t i = 0; i < COVERAGE_GAPS; i++)
        keep_gap(row, process->process, busy.gaps[i]);
}

static void end_process(void *context, const struct walk *walk)
{
    struct profile *profile = context;
    struct process_reading *reading = profile->reading;
    finish_calls(profile, walk);
    finish_threads(profile, walk);
    profile->is_partial |= warnings_lacks_calls(walk->process) || reading->row->open_calls->len;
    sampling_finish(reading->sampling);
    build_costs_finish(reading->build_costs, profile->builds);
    reading->row->split = splitter_finish(reading->splitter, walk, &reading->row->recorded);

    GHashTableIter lanes;
    g_hash_table_iter_init(&lanes, reading->lanes);
    for (void *lane; g_hash_table_iter_next(&lanes, NULL, &lane);)
        if (((struct lane *)lane)->busy)
            finish_lane(reading->row, lane);
    pool_free(reading->pool);
}

struct consumer profile_consumer(struct profile *profile)
{
    return (struct consumer){profile,    begin_process,         splitter_wants,
                             take_event, .finished = take_work, .end = end_process};
}
