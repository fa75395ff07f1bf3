#include "common/model/meter.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/model/phases.h"

#include <search.h>
#include <sys/param.h>

enum {
    MOST_LANES = 256, /* further devices are counted, but get no busy time */
    MOST_ROWS = 1 << 18,
    MOST_SHARED_ROWS = 4096,
    MOST_SAMPLES = 1 << 18,
    MOST_SIZES_OF_A_KERNEL = 256,
    MOST_KERNELS = 1 << 22,
    MOST_NAMESAKES = 1024,
    RECENT_ROWS = 64,
};

struct row {
    struct command_figures figures; /* first, so that either pointer converts to the other */
    size_t sizes;                   /* for a row with no size: how many rows have one */
};

struct lane {
    struct lane_figures figures; /* likewise */
    struct coverage *busy;
};

struct namesake {
    const char *name;
    uint64_t count, id; /* of the last that had a row of its own */
};

struct meter {
    struct figures figures;
    struct span span;    /* whose time is split */
    struct span counted; /* whose commands are */
    bool has_sizes, has_busy_time;
    size_t sizes_left, most_rows;
    uint64_t first_number;
    struct function_figures *functions[OCLTRACE_MAX_FUNCTIONS];
    struct table rows, samples, lanes;
    struct row *recent_rows[RECENT_ROWS]; /* these two spare most commands the tables */
    struct lane *recent_lane;

    const struct holdings *held;
    struct coverage *phases;
    struct phases_backlog backlog;
    struct compiles *compiles;
    void *names;                   /* a tree of struct namesake */
    struct array own_namesakes;    /* by a kernel's id, that of its rows */
    const struct array *namesakes; /* those, or another meter's */
};

struct meter *meter_new(int64_t start_ns, struct meter_limits limits)
{
    struct meter *meter = HEAP_NEW(struct meter);
    meter->span = (struct span){start_ns, INT64_MAX};
    meter->counted = (struct span){INT64_MIN, INT64_MAX};
    meter->has_sizes = limits.sizes > 0;
    meter->has_busy_time = !limits.skips_busy_time;
    meter->sizes_left = limits.sizes;
    meter->most_rows = MIN(limits.rows, MOST_ROWS);
    meter->rows = TABLE_OF(struct command_figures, key);
    meter->samples = TABLE_OF(struct sample_figures, key);
    meter->lanes = TABLE_OF(struct lane_figures, root_id);
    meter->phases = coverage_new(start_ns);
    meter->compiles = compiles_new(limits.programs);
    meter->namesakes = &meter->own_namesakes;
    return meter;
}

struct meter *meter_new_beside(const struct meter *meter)
{
    struct meter *beside =
        meter_new(meter->span.start_ns,
                  (struct meter_limits){.sizes = meter->sizes_left, .rows = meter->most_rows});
    beside->first_number = meter->rows.count;
    beside->namesakes = meter->namesakes;
    return beside;
}

static struct coverage *new_coverage(const struct meter *meter)
{
    struct coverage *coverage = coverage_new(meter->span.start_ns);
    coverage_stop_at(coverage, meter->span.end_ns);
    return coverage;
}

void meter_confine(struct meter *meter, struct span span)
{
    meter->counted = span;
    meter->span = span_overlap(meter->span, span);
    coverage_free(meter->phases);
    meter->phases = new_coverage(meter);
}

struct coverage *meter_phases(struct meter *meter)
{
    return meter->phases;
}

static void free_row(void *row)
{
    tally_clear(&((struct command_figures *)row)->tally);
    free(row);
}

static void free_lane(void *lane)
{
    coverage_free(((struct lane *)lane)->busy);
    free(lane);
}

void meter_free(struct meter *meter)
{
    table_clear(&meter->rows, free_row);
    table_clear(&meter->samples, free);
    table_clear(&meter->lanes, free_lane);
    array_free_each(&meter->figures.functions);
    array_clear(&meter->figures.commands);
    array_clear(&meter->figures.samples);
    array_clear(&meter->figures.lanes);
    array_clear(&meter->own_namesakes);
    tdestroy(meter->names, free);
    coverage_free(meter->phases);
    compiles_free(meter->compiles);
    free(meter);
}

static int order_names(const void *a, const void *b)
{
    return strcmp(((const struct namesake *)a)->name, ((const struct namesake *)b)->name);
}

void meter_name_kernel(struct meter *meter, uint64_t id, const char *name)
{
    struct array *namesakes = &meter->own_namesakes;
    if (id >= MOST_KERNELS)
        return;
    struct namesake **first = tfind(&(struct namesake){.name = name}, &meter->names, order_names);
    if (!first) {
        struct namesake *added = heap_resize(NULL, sizeof *added + strlen(name) + 1);
        *added = (struct namesake){.name = memcpy(added + 1, name, strlen(name) + 1)};
        first = heap_checked(tsearch(added, &meter->names, order_names));
    }
    while (namesakes->count <= id)
        ARRAY_ADD(namesakes, uint32_t) = 0;
    if (ARRAY_AT(namesakes, uint32_t, id))
        return;
    if (++(*first)->count <= MOST_NAMESAKES)
        (*first)->id = id;
    ARRAY_AT(namesakes, uint32_t, id) =
        (uint32_t)(*first)->id | ((*first)->count < MOST_NAMESAKES ? 0 : FIGURES_MORE_KERNELS);
}

static uint64_t namesake_of(const struct meter *meter, uint64_t id)
{
    uint64_t first = id < meter->namesakes->count ? ARRAY_AT(meter->namesakes, uint32_t, id) : 0;
    return first ? first : id;
}

struct function_figures *meter_function(struct meter *meter, unsigned kind)
{
    struct function_figures **figures = &meter->functions[kind];
    if (!*figures) {
        *figures = heap_copy(&(struct function_figures){.kind = kind}, sizeof **figures);
        ARRAY_ADD(&meter->figures.functions, void *) = *figures;
    }
    return *figures;
}

void meter_add_call(struct meter *meter, struct objects *objects, const struct ocltrace_call *call)
{
    uint64_t *peak = &meter->figures.process.peak_memory;
    meter->held = objects_held(objects);
    if (call->start_ns < meter->counted.start_ns)
        *peak = meter->held->memory_bytes;
    else if (call->start_ns < meter->counted.end_ns)
        *peak = MAX(*peak, meter->held->memory_bytes);
    phases_add_call(meter->phases, &meter->backlog, call);
    compiles_add_call(meter->compiles, objects, call);
}

void meter_add_own_time(struct meter *meter, struct span span)
{
    phases_add(meter->phases, PHASE_TRACER, span);
}

void meter_add_background_build(struct meter *meter, struct span span)
{
    phases_add(meter->phases, PHASE_BUILDS, span);
}

/* Past the limit, commands lose their kernel, and at last their device, which leaves only a few
 * keys. */
static struct row *find_or_add_row(struct meter *meter, struct command_key key)
{
    struct array *order = &meter->figures.commands;
    size_t known = order->count;
    struct row *row = table_find_or_add(&meter->rows, order, &key, sizeof *row, meter->most_rows);
    if (!row) {
        key =
            (struct command_key){key.function, key.kind, key.direction, .device_id = key.device_id};
        row = table_find_or_add(&meter->rows, order, &key, sizeof *row,
                                meter->most_rows + MOST_SHARED_ROWS);
    }
    if (!row) {
        key.device_id = 0;
        row = table_find_or_add(&meter->rows, order, &key, sizeof *row, SIZE_MAX);
    }
    if (order->count > known) {
        row->figures.number = meter->first_number + known;
        row->figures.first_ns = INT64_MAX;
        row->figures.last_ns = INT64_MIN;
    }
    return row;
}

/* Member by member, since a key that has just been put together is slow to read in wider pieces. */
static inline bool is_same_key(const struct command_key *a, const struct command_key *b)
{
    return a->function == b->function && a->kernel_id == b->kernel_id &&
           a->device_id == b->device_id && a->kind == b->kind && a->direction == b->direction &&
           a->dimensions == b->dimensions && (!a->dimensions || !memcmp(a, b, sizeof *a));
}

static inline struct row *obtain_row(struct meter *meter, const struct command_key *key)
{
    struct row **recent =
        &meter
             ->recent_rows[(key->function + 7 * key->kernel_id + 3 * key->device_id) % RECENT_ROWS];
    if (!*recent || !is_same_key(&(*recent)->figures.key, key))
        *recent = find_or_add_row(meter, *key);
    return *recent;
}

static struct row *row_of_size(struct meter *meter, struct command_key key,
                               const struct work_size *size)
{
    struct command_key sized = key;
    sized.dimensions = size->dimensions;
    memcpy(sized.global, size->global, sizeof sized.global);
    memcpy(sized.local, size->local, sizeof sized.local);
    struct row *row = table_find(&meter->rows, &sized);
    if (row)
        return row;
    row = obtain_row(meter, &key);
    if (!meter->sizes_left || meter->rows.count >= meter->most_rows ||
        row->sizes == MOST_SIZES_OF_A_KERNEL)
        return row;
    meter->sizes_left--;
    row->sizes++;
    return obtain_row(meter, &sized);
}

static struct command_figures *stamp(struct row *row, const struct work *work)
{
    row->figures.first_ns = MIN(row->figures.first_ns, work->call_start_ns);
    row->figures.last_ns = MAX(row->figures.last_ns, work->call_start_ns);
    return &row->figures;
}

static void add_transfer(struct transfer_figures *figures, const struct work *work)
{
    figures->bytes += work->bytes;
    if (work->outcome == WORK_TIMED || (work->outcome == WORK_UNWATCHED && work->group))
        figures->accounted_bytes += work->bytes;
    if (!work->blocking)
        return;
    figures->blocking++;
    figures->blocked_ns += (uint64_t)(work->call_end_ns - work->call_start_ns);
    if (work->outcome == WORK_TIMED) {
        figures->waiting_ns +=
            (uint64_t)(MIN(work->start_ns, work->call_end_ns) - work->call_start_ns);
        figures->copying_ns +=
            span_length((struct span){work->start_ns, MIN(work->end_ns, work->call_end_ns)});
    }
}

/* Past the limit, a row's further groups are pooled. */
static struct sample *sample_of(struct meter *meter, const struct command_figures *row,
                                uint64_t group)
{
    struct array *order = &meter->figures.samples;
    struct sample_figures *figures = table_find_or_add(
        &meter->samples, order, (uint64_t[]){row->number, group}, sizeof *figures, MOST_SAMPLES);
    if (!figures)
        figures = table_find_or_add(&meter->samples, order, (uint64_t[]){row->number, 0},
                                    sizeof *figures, SIZE_MAX);
    return &figures->sample;
}

/* The trace names a command's group only while that is being thinned. */
static void add_sample(struct meter *meter, const struct command_figures *row,
                       const struct work *work)
{
    if (!work->group && work->timed_by == TIMED_BY_EVENT)
        return;
    uint64_t peers = sample_peers(work, row->key.kernel_id);
    if (work->group) {
        struct sample *sample = sample_of(meter, row, work->group);
        sample->peers = peers;
        sample_add(sample, work);
    }
    if (work->outcome == WORK_TIMED && meter->samples.count < MOST_SAMPLES / 2)
        sample_add_peer(sample_of(meter, row, peers), work);
}

static void add_to_rows(struct meter *meter, const struct work *work)
{
    struct command_key key = {work->function->kind, work->kind, work->direction, work->device_id,
                              .kernel_id = namesake_of(meter, work->kernel_id)};
    struct command_figures *row =
        stamp(work->size.dimensions && meter->has_sizes ? row_of_size(meter, key, &work->size)
                                                        : obtain_row(meter, &key),
              work);
    tally_add(&row->tally, work);
    row->added_events += work->id && !work->has_own_event && work->timed_by != TIMED_INSIDE;
    add_sample(meter, row, work);
    if (work->kind == WORK_TRANSFER)
        add_transfer(&row->transfer, work);
    for (size_t i = 0; work->replayed && i < work_launch_count(work); i++) {
        struct work_launch launch = work_launch(work, i);
        key.kind = WORK_KERNEL;
        key.kernel_id = namesake_of(meter, launch.kernel_id);
        stamp(obtain_row(meter, &key), work)->replayed += launch.count;
    }
}

static void add_busy_time(struct meter *meter, const struct work *work)
{
    struct lane *lane = meter->recent_lane;
    if (!lane || lane->figures.root_id != work->root_id)
        meter->recent_lane = lane = table_find_or_add(&meter->lanes, &meter->figures.lanes,
                                                      &work->root_id, sizeof *lane, MOST_LANES);
    if (lane && !lane->busy)
        lane->busy = new_coverage(meter);
    if (work->kind == WORK_OTHER)
        return;
    enum phase phase = work->kind == WORK_TRANSFER ? PHASE_TRANSFERS : PHASE_KERNELS;
    if (work->outcome != WORK_TIMED) {
        meter->figures.process.has_untimed_kernel |= phase == PHASE_KERNELS && !work->group;
        return;
    }
    phases_add(meter->phases, phase, (struct span){work->start_ns, work->end_ns});
    if (lane && meter->has_busy_time)
        coverage_add(lane->busy, 0, work->start_ns, work->end_ns);
}

void meter_add_work(struct meter *meter, const struct work *work)
{
    bool is_counted = span_holds(meter->counted, work->call_start_ns);
    if (is_counted)
        add_to_rows(meter, work);
    if (is_counted ||
        (work->outcome == WORK_TIMED &&
         span_length(span_overlap(meter->span, (struct span){work->start_ns, work->end_ns}))))
        add_busy_time(meter, work);
    struct span stall = compiles_add_work(meter->compiles, work);
    if (span_length(stall))
        phases_add(meter->phases, PHASE_BUILDS, stall);
}

const struct figures *meter_figures(struct meter *meter)
{
    if (meter->held)
        meter->figures.process.held = *meter->held;
    struct figures *figures = &meter->figures;
    figures->process.phases = coverage_peek(meter->phases);
    figures->compiles = compiles_lists(meter->compiles);
    for (size_t i = 0; i < figures->lanes.count; i++) {
        struct lane *lane = ARRAY_AT(&figures->lanes, struct lane *, i);
        lane->figures.busy = coverage_peek(lane->busy);
    }
    return figures;
}
