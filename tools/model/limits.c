#include "model/limits.h"

#include "model/build_logs.h"

enum { MOST_SHAPES = 16, MOST_ROWS = 1 << 14, MOST_LOGS = 64, MOST_PROCESSES_ASKED = 4 };

struct shape_sums {
    struct work_size size;
    uint64_t launches, sized_launches; /* the second have their bytes in `bytes` */
    double bytes, timed, timed_ns;
};

struct entry {
    struct limits_row row; /* first, so that either pointer converts to the other */
    struct {
        const char *name, *code, *device_name, *platform_name;
        uint64_t units;
    } key;
    struct work_size first_size; /* the driver was asked about local memory at this launch */
    struct shape_sums *shapes;
    unsigned shape_count;
    uint64_t other_ns; /* of the shapes that have made room for others */
};

struct limits_reading {
    struct pool *pool;
    bool follows_arguments;
    GHashTable *entries;  /* by a pointer to the key */
    GHashTable *measured; /* by path; NULL where there is no file */
    GHashTable *recent;   /* a struct link by kernel, in the process that is being walked */
    struct link *latest;  /* of those, or NULL */
    const struct catalog *kept;
};

struct link {
    const struct kernel *kernel;
    const struct device *device;
    struct entry *entry; /* NULL beyond the most rows */
};

KEY_FUNCTIONS(entry, sizeof((struct entry *)NULL)->key)

static json_t *measured_on(struct limits_reading *reading, const struct device *device)
{
    const char *path = measurements_path(device);
    if (!g_hash_table_contains(reading->measured, path))
        g_hash_table_insert(reading->measured, (void *)path,
                            POOL_KEEP(reading->pool, measurements_load(device), json_decref));
    return g_hash_table_lookup(reading->measured, path);
}

static bool has_peak(struct limits_reading *reading, const struct ocltrace *trace)
{
    bool found = false;
    for (size_t i = 0; i < MIN(ocltrace_process_count(trace), MOST_PROCESSES_ASKED); i++) {
        struct catalog *catalog = catalog_of_devices(ocltrace_process(trace, i));
        EACH_PTR(const struct device, device, catalog->devices)
            found |= measurements_peak(measured_on(reading, device), 0) > 0;
        catalog_unref(catalog);
    }
    return found;
}

/* Arguments are not followed across dropped calls. */
static bool has_whole_process(const struct ocltrace *trace)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (!process->overwritten_calls && !catalog_is_own_process(process))
            return true;
    }
    return false;
}

struct limits *limits_new(const struct ocltrace *trace, bool with_bandwidth)
{
    struct pool *pool = pool_new();
    struct limits_reading *reading =
        POOL_NEW(pool, limits_reading, pool, .entries = pool_table(pool, hash_entry, same_entry),
                 .measured = pool_table(pool, NULL, NULL),
                 .recent = POOL_KEEP(pool, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                     g_hash_table_unref));
    reading->follows_arguments =
        (with_bandwidth || (measurements_exist() && has_peak(reading, trace))) &&
        has_whole_process(trace);
    return POOL_NEW(pool, limits, pool_list(pool), .reading = reading);
}

void limits_free(struct limits *limits)
{
    EACH_PTR(struct entry, entry, limits->rows)
        g_free(entry->shapes);
    pool_free(limits->reading->pool);
}

static struct entry *entry_of(struct limits *limits, const struct work *work)
{
    struct limits_reading *reading = limits->reading;
    const struct device *device = work->device;
    const char *code = catalog_code_word(work->kernel->build);
    struct entry fresh = {{work->kernel->name, code, work->kernel, device,
                           .use = catalog_kernel_use(work->kernel, device)},
                          {work->kernel->name, code, device->name,
                           device->platform ? device->platform->name : NULL, device->compute_units},
                          .first_size = work->size};
    struct entry *entry = g_hash_table_lookup(reading->entries, &fresh.key);
    if (entry || limits->rows->len == MOST_ROWS)
        return entry;
    if (reading->kept != device->catalog)
        reading->kept = POOL_KEEP(reading->pool, catalog_ref(device->catalog), catalog_unref);
    entry = POOL_COPY(reading->pool, &fresh);
    g_hash_table_insert(reading->entries, &entry->key, entry);
    g_ptr_array_add(limits->rows, entry);
    const struct entry *first = limits->rows->pdata[0];
    limits->has_several_devices |= first->key.device_name != device->name;
    return entry;
}

static uint64_t time_of(const struct shape_sums *shape)
{
    double ns = shape->timed > 0 ? shape->timed_ns / shape->timed * (double)shape->launches : 0;
    return (uint64_t)MIN(ns, 0x1p48);
}

static bool is_same_size(const struct work_size *a, const struct work_size *b)
{
    return !memcmp(a->global, b->global, sizeof a->global) &&
           !memcmp(a->local, b->local, sizeof a->local);
}

/* A new size takes the place of the one with least time, so the one with most survives. */
static struct shape_sums *shape_of(struct entry *entry, const struct work_size *size)
{
    for (unsigned i = 0; i < entry->shape_count; i++)
        if (is_same_size(&entry->shapes[i].size, size))
            return &entry->shapes[i];
    struct shape_sums *place = entry->shapes;
    if (entry->shape_count < MOST_SHAPES) {
        entry->shapes = g_renew(struct shape_sums, entry->shapes, ++entry->shape_count);
        place = &entry->shapes[entry->shape_count - 1];
    } else {
        for (unsigned i = 1; i < MOST_SHAPES; i++)
            if (entry->shapes[i].timed_ns < place->timed_ns)
                place = &entry->shapes[i];
        entry->other_ns += time_of(place);
    }
    *place = (struct shape_sums){.size = *size};
    return place;
}

static struct link *link_of(struct limits_reading *reading, const struct kernel *kernel)
{
    struct link *link = g_hash_table_lookup(reading->recent, kernel);
    if (!link)
        g_hash_table_insert(reading->recent, (void *)kernel, link = NEW(link, .kernel = kernel));
    return link;
}

/* NULL for what is not a launch of a known kernel on a known device. */
static struct shape_sums *sums_of(struct limits *limits, const struct work *work)
{
    if (work->kind != WORK_KERNEL || !work->kernel || !work->device)
        return NULL;
    struct link *link = limits->reading->latest;
    if (!link || link->kernel != work->kernel)
        link = limits->reading->latest = link_of(limits->reading, work->kernel);
    if (link->device != work->device)
        *link = (struct link){work->kernel, work->device, entry_of(limits, work)};
    return link->entry ? shape_of(link->entry, &work->size) : NULL;
}

static bool is_repeat(const struct access *all, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (all[i].storage.handle == all[index].storage.handle &&
            all[i].offset == all[index].offset)
            return true;
    return false;
}

/* An image has no size here, and then the launch has none. */
static double bytes_given(const struct array *accesses)
{
    double bytes = 0;
    for (size_t i = 0; i < accesses->count; i++) {
        const struct access *access = &ARRAY_AT(accesses, struct access, i);
        if (!access->size)
            return 0;
        bytes += is_repeat(access - i, i) ? 0 : (double)access->size;
    }
    return bytes;
}

static void take_arguments(void *context, const struct walk *walk, const struct work *work)
{
    struct limits *limits = context;
    struct shape_sums *shape = walk_lacks_calls(walk) ? NULL : sums_of(limits, work);
    double bytes = shape ? bytes_given(accesses_of(walk->accesses, walk->call)) : 0;
    if (shape && bytes > 0) {
        shape->bytes += bytes;
        shape->sized_launches++;
    }
}

static void take_time(void *limits, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct shape_sums *shape = sums_of(limits, work);
    if (!shape)
        return;
    shape->launches++;
    if (work->outcome == WORK_TIMED) {
        double weight = (double)MAX(work->period, 1);
        shape->timed += weight;
        shape->timed_ns += weight * (double)work->duration_ns;
    }
}

static void take_total(struct limits *limits, const struct walk *walk,
                       const struct command_figures *row)
{
    struct work work = {(enum work_kind)row->key.kind,
                        .device = catalog_device(walk->catalog, row->key.device_id),
                        .kernel = catalog_kernel(walk->catalog, row->key.kernel_id),
                        .size = figures_size(&row->key)};
    struct shape_sums *shape = work.size.dimensions ? sums_of(limits, &work) : NULL;
    if (!shape)
        return;
    shape->launches += row->tally.count;
    shape->timed += (double)row->tally.outcomes[WORK_TIMED];
    shape->timed_ns += (double)row->tally.total_ns;
}

static void end_process(void *context, const struct walk *walk)
{
    if (walk->totals)
        EACH_ROW(const struct command_figures, row, &walk->totals->figures.commands)
            take_total(context, walk, row);
    struct limits_reading *reading = ((struct limits *)context)->reading;
    g_hash_table_remove_all(reading->recent);
    reading->latest = NULL;
}

struct consumer limits_consumer(struct limits *limits)
{
    bool follows = limits->reading->follows_arguments;
    return (struct consumer){limits,
                             .enqueued = follows ? take_arguments : NULL,
                             .finished = take_time,
                             .end = end_process,
                             .wants_accesses = follows,
                             .reads = follows ? READS_RECORDS : READS_TOTALS};
}

static void choose_shape(struct entry *entry)
{
    const struct shape_sums *best = entry->shapes;
    entry->row.total_ns = entry->other_ns;
    for (const struct shape_sums *each = best; each < entry->shapes + entry->shape_count; each++) {
        entry->row.total_ns += time_of(each);
        if (time_of(each) > time_of(best) || (!time_of(best) && each->launches > best->launches))
            best = each;
    }
    double bytes = best->sized_launches ? best->bytes / (double)best->sized_launches : 0;
    entry->row.shape =
        (struct launch_shape){best->size, best->launches, time_of(best),
                              time_of(best) / MAX(best->launches, 1), (uint64_t)MIN(bytes, 0x1p48)};
}

/* The program's own log is the better witness. Other private memory means that what was measured is
 * not the code that ran. */
static struct registers registers_of(const struct limits_row *row, json_t *measured, bool reads_log)
{
    const struct catalog *catalog = row->device->catalog;
    const struct build *build = row->kernel->build;
    if (!build || !row->use)
        return (struct registers){0};
    bool has_log = reads_log && row->device->capability_major && build->targets->len == 1;
    g_autofree char *log = has_log ? build_logs_of(catalog, build) : NULL;
    struct registers found = log ? registers_in_log(log, row->name) : (struct registers){0};
    if (found.count)
        return found;
    found = measurements_registers(measured, catalog, row->kernel);
    return found.stack_bytes == row->use->private_memory ? found : (struct registers){0};
}

static void judge(struct entry *entry, json_t *measured, bool reads_log)
{
    struct limits_row *row = &entry->row;
    row->geometry = occupancy_geometry(row->device, row->use, &row->shape.size);
    row->registers = registers_of(row, measured, reads_log);
    row->tells_spills = row->registers.count || (row->use && row->use->tells_spills);
    row->spill_bytes = MAX(row->registers.spill_bytes, row->use ? row->use->spill_memory : 0);
    row->peak = measurements_peak(measured, row->shape.bytes);
    /* Format 1 does not tell of a new size, which tends to come with a new work-group. */
    uint64_t first_group = occupancy_geometry(row->device, row->use, &entry->first_size).group;
    row->knows_local_memory =
        row->use && !row->kernel->has_resized_local &&
        (first_group == row->geometry.group || !occupancy_uses_local_memory(row->use));
    row->occupancy =
        occupancy_of(row->device, row->geometry,
                     (struct needs){row->registers.count, row->use ? row->use->local_memory : 0,
                                    row->knows_local_memory});
}

static int by_time(const void *a, const void *b)
{
    return order_numbers(&(*(struct limits_row *const *)b)->total_ns,
                         &(*(struct limits_row *const *)a)->total_ns);
}

static double kernels_at_once(const struct profile *profile, const struct device *device)
{
    double kernels_ns = 0, busy_ns = 0;
    EACH_PTR(const struct device_row, row, profile->devices) {
        if (device->root && g_str_equal(row->name, device->root->name)) {
            kernels_ns += (double)row->kernels.total_ns;
            busy_ns += (double)row->busy_ns;
        }
    }
    return busy_ns > 0 ? kernels_ns / busy_ns : 0;
}

void limits_finish(struct limits *limits, const struct profile *profile)
{
    EACH_PTR(struct entry, entry, limits->rows) {
        choose_shape(entry);
        limits->total_ns += entry->row.total_ns;
    }
    g_ptr_array_sort(limits->rows, by_time);
    const struct device *device = NULL;
    json_t *measured = NULL;
    unsigned rank = 0;
    EACH_PTR(struct entry, entry, limits->rows) {
        if (!device || entry->row.device != device)
            measured = measured_on(limits->reading, device = entry->row.device);
        judge(entry, measured, rank++ < MOST_LOGS);
        if (profile && entry->row.occupancy.limiter == LIMITER_LAUNCH)
            entry->row.at_once = kernels_at_once(profile, device);
    }
}

uint64_t limits_bandwidth(const struct limits_row *row)
{
    double rate =
        row->shape.mean_ns ? (double)row->shape.bytes * 1e9 / (double)row->shape.mean_ns : 0;
    return (uint64_t)MIN(rate, 0x1p60);
}
