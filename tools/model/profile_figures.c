#include "model/profile_figures.h"

#include "common/api/opencl.h"
#include "trace/string_hash.h"

/* One process's use of one device. */
struct lane {
    struct device_row *row;
    double skipped_before[2]; /* the row's estimates for kernels and transfers, before this use */
    const struct coverage_result *busy;
    uint64_t busy_ns;
};

/* The tallies that one row of figures went into. */
struct destinations {
    uint64_t row_number;
    size_t count;
    struct tally *tallies[5];
};

struct adding {
    struct profile *profile;
    const struct walk *walk;
    struct process_row *row;
    struct pool *pool;
    GPtrArray *lanes;
    GHashTable *lanes_by_row, *destinations;
};

static struct lane *lane_of(struct adding *self, uint64_t device_id)
{
    struct device_row *row =
        profile_device_row(self->profile, catalog_device(self->walk->catalog, device_id));
    struct lane *lane = g_hash_table_lookup(self->lanes_by_row, row);
    if (!lane) {
        lane = POOL_NEW(self->pool, lane, row,
                        .skipped_before = {row->kernels.skipped_ns, row->transfers.skipped_ns});
        g_hash_table_insert(self->lanes_by_row, row, lane);
        g_ptr_array_add(self->lanes, lane);
    }
    return lane;
}

static void add_tally(struct adding *self, struct tally *tally,
                      const struct command_figures *figures)
{
    if (!figures->tally.count)
        return;
    if (!tally->count)
        g_ptr_array_add(self->profile->tallies, POOL_KEEP(self->profile->pool, tally, tally_clear));
    tally_merge(tally, &figures->tally);
    struct destinations *into = g_hash_table_lookup(self->destinations, &figures->number);
    if (!into)
        g_hash_table_add(self->destinations,
                         into = POOL_NEW(self->pool, destinations, .row_number = figures->number));
    if (into->count < G_N_ELEMENTS(into->tallies))
        into->tallies[into->count++] = tally;
}

static void add_to_kernel(struct adding *self, struct command_row *row, const struct kernel *kernel,
                          const struct command_figures *figures)
{
    const struct command_key *key = &figures->key;
    const struct kernel_use *use =
        catalog_kernel_use(kernel, catalog_device(self->walk->catalog, key->device_id));
    if (use && (!row->use.device || use->local_memory + use->private_memory >
                                        row->use.local_memory + row->use.private_memory))
        row->use = *use;
    if (kernel && kernel->copy_problem)
        row->copy_problem = kernel->copy_problem;
    row->replayed += figures->replayed;
    add_tally(self, &row->tally, figures);

    struct work_size size = figures_size(key);
    if (self->profile->by_size && figures->tally.count)
        add_tally(self, &profile_size_row(self->profile, row, &size)->tally, figures);
}

static void add_launches(struct adding *self, const struct command_figures *figures,
                         const struct ocltrace_function *function, struct device_row *device)
{
    struct profile *profile = self->profile;
    const struct command_key *key = &figures->key;
    const struct kernel *kernel =
        catalog_kernel(self->walk->catalog, key->kernel_id & ~(uint64_t)FIGURES_MORE_KERNELS);
    bool is_native =
        function && function->action == ACTION_LAUNCH && function->role_index[ROLE_KERNEL] < 0;
    const char *name = kernel ? kernel->name : is_native ? "(native kernel)" : "(unknown kernel)";
    struct command_row *row = profile_command_row(profile, profile->kernels, name, device);
    bool is_pooled = key->kernel_id & FIGURES_MORE_KERNELS;
    const struct build *build = kernel && !is_pooled ? kernel->build : NULL;
    struct command_row *variant = profile_variant_row(
        profile, row, is_pooled ? string_intern("others") : catalog_code_word(build));
    variant->build = variant->build ? variant->build : build;
    add_to_kernel(self, row, kernel, figures);
    add_to_kernel(self, variant, kernel, figures);
    device->launches += figures->tally.count + figures->replayed;
    self->row->launches += figures->tally.count + figures->replayed;
    add_tally(self, &device->kernels, figures);
}

static void add_transfers(struct adding *self, const struct command_figures *figures,
                          struct device_row *device)
{
    struct transfer_row *row =
        profile_transfer_row(self->profile, (enum work_direction)figures->key.direction, device);
    add_tally(self, &device->transfers, figures);
    add_tally(self, &row->tally, figures);
    row->bytes += figures->transfer.bytes;
    row->accounted_bytes += figures->transfer.accounted_bytes;
    row->blocking += figures->transfer.blocking;
    row->blocked_ns += figures->transfer.blocked_ns;
    row->waiting_ns += figures->transfer.waiting_ns;
    row->copying_ns += figures->transfer.copying_ns;
}

static void add_commands(struct adding *self, const struct command_figures *figures)
{
    struct profile *profile = self->profile;
    const struct ocltrace_function *function =
        ocltrace_function(self->walk->facts, (unsigned)figures->key.function);
    const struct device *known = catalog_device(self->walk->catalog, figures->key.device_id);
    struct device_row *device = lane_of(self, figures->key.device_id)->row;
    self->row->commands += figures->tally.count;
    for (size_t i = 0; i < WORK_OUTCOME_COUNT; i++)
        profile->outcomes[i] += figures->tally.outcomes[i];
    if (known)
        profile->added_events[known->timed_by == TIMED_BY_PADDED_EVENT ? EVENT_PADDED
                              : known->type & CL_DEVICE_TYPE_CPU       ? EVENT_ON_CPU
                                                                       : EVENT_ELSEWHERE] +=
            figures->added_events;

    if (figures->key.kind == WORK_KERNEL) {
        add_launches(self, figures, function, device);
    } else if (figures->key.kind == WORK_TRANSFER) {
        add_transfers(self, figures, device);
    } else if (figures->key.kind == WORK_REPLAY) {
        add_tally(self, &device->kernels, figures);
        add_tally(self,
                  &profile_command_row(profile, profile->command_buffers,
                                       string_intern(PROFILE_COMMAND_BUFFERS), device)
                       ->tally,
                  figures);
    } else {
        const char *name = string_intern(function ? function->name : "(unknown function)");
        add_tally(self, &profile_command_row(profile, profile->other_commands, name, device)->tally,
                  figures);
    }
}

static void add_samples(struct adding *self, const struct figures *figures)
{
    GHashTable *sampling = sampling_new();
    EACH_ROW(const struct sample_figures, row, &figures->samples) {
        const struct destinations *into =
            g_hash_table_lookup(self->destinations, &row->key.row_number);
        for (size_t i = 0; into && i < into->count; i++)
            sampling_add(sampling, into->tallies[i], row->key.group, &row->sample);
    }
    sampling_finish(sampling);
}

static void add_calls(struct adding *self, const struct function_figures *figures)
{
    const struct ocltrace_function *function =
        ocltrace_function(self->walk->facts, (unsigned)figures->kind);
    self->row->calls += figures->count;
    if (!function)
        return;
    struct call_row *row = profile_call_row(self->profile, string_intern(function->name));
    row->count += figures->count;
    row->errors += figures->errors;
    row->unmeasured += figures->unmeasured;
    row->total_ns += figures->total_ns;
    row->longest_ns = MAX(row->longest_ns, figures->longest_ns);
    row->is_quick = phases_of(function) == PHASE_HOST;
    self->profile->made_context |=
        function->api_class == CLASS_CONTEXT && figures->count > figures->errors;
}

static void add_threads(struct adding *self, bool has_end)
{
    const struct walk *walk = self->walk;
    self->row->threads =
        MAX(ocltrace_thread_count(walk->events), walk->totals ? walk->totals->run.threads : 0);
    for (size_t i = 0; has_end && i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_thread *thread = ocltrace_thread(walk->events, i);
        if (!thread->in_call)
            continue;
        struct open_call call = {thread->number, string_intern(thread->name),
                                 string_intern(thread->in_call->name),
                                 thread->in_call_since_ns - walk->process->start_ns};
        g_ptr_array_add(self->row->open_calls, POOL_COPY(self->profile->pool, &call));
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

static void finish_lane(struct process_row *process, const struct lane *lane)
{
    struct device_row *row = lane->row;
    uint64_t skipped_ns =
        credit(process, PHASE_KERNELS, row->kernels.skipped_ns - lane->skipped_before[0]) +
        credit(process, PHASE_TRANSFERS, row->transfers.skipped_ns - lane->skipped_before[1]);
    uint64_t busy_ns = MIN(lane->busy_ns + skipped_ns, process->split.wall_ns);
    row->busy_ns += busy_ns;
    row->active_ns += MAX(span_length(lane->busy->extent), busy_ns);
    row->wall_ns += process->split.wall_ns;
    for (size_t i = 0; i < COVERAGE_GAPS; i++)
        keep_gap(row, process->process, lane->busy->gaps[i]);
}

/* Of two rows for one device, the longer gives the gaps. */
static void add_lanes(struct adding *self, const struct figures *figures)
{
    EACH_ROW(const struct lane_figures, row, &figures->lanes) {
        struct lane *lane = lane_of(self, row->root_id);
        lane->busy_ns += row->busy.level_ns[0];
        if (!lane->busy || span_length(row->busy.extent) > span_length(lane->busy->extent))
            lane->busy = &row->busy;
    }
    EACH_PTR(const struct lane, lane, self->lanes)
        if (lane->busy)
            finish_lane(self->row, lane);
}

static bool has_errors(const struct walk *walk, const struct figures *figures)
{
    EACH_ROW(const struct function_figures, calls, &figures->functions) {
        const struct ocltrace_function *function =
            calls->errors ? ocltrace_function(walk->facts, (unsigned)calls->kind) : NULL;
        if (function && ending_may_tell(function))
            return true;
    }
    return false;
}

struct process_row *profile_add_figures(struct profile *profile, const struct walk *walk,
                                        const struct figures *figures, uint64_t overwritten_ns)
{
    struct span range = time_range_of(profile->range, walk->process);
    struct span recorded = time_split_span(walk, &figures->process, range);
    if (profile->range && !span_length(recorded))
        return NULL;
    struct time_split split =
        time_split_of_levels(&figures->process.phases, figures->process.has_untimed_kernel,
                             MAX(span_length(recorded), overwritten_ns) - overwritten_ns);
    bool has_end = recorded.end_ns < range.end_ns;
    g_autoptr(pool_owner) pool = pool_new();
    struct process_row *row = POOL_NEW(profile->pool, process_row, walk->process, walk->catalog,
                                       recorded, split, .peak_memory = figures->process.peak_memory,
                                       .open_calls = pool_list(profile->pool));
    POOL_KEEP(profile->pool, catalog_ref(walk->catalog), catalog_unref);
    g_ptr_array_add(profile->processes, row);
    struct adding self = {profile,
                          walk,
                          row,
                          pool,
                          pool_list(pool),
                          pool_table(pool, NULL, NULL),
                          pool_table(pool, number_hash, g_int64_equal)};

    uint64_t failed_before = profile->outcomes[WORK_FAILED];
    EACH_ROW(const struct function_figures, calls, &figures->functions)
        add_calls(&self, calls);
    EACH_ROW(const struct command_figures, commands, &figures->commands)
        add_commands(&self, commands);
    add_samples(&self, figures);
    add_threads(&self, has_end);
    if (has_end)
        row->ending = ending_of(walk, profile->outcomes[WORK_FAILED] > failed_before ||
                                          has_errors(walk, figures));
    build_costs_of(walk->catalog, figures->compiles, range, profile->builds);
    add_lanes(&self, figures);
    if (!walk->process->exited && !walk->process->successor && !walk_lacks_calls(walk))
        holdings_add(&profile->held, &figures->process.held);
    profile->is_partial |= walk_lacks_calls(walk) || row->open_calls->len;
    return row;
}
