#include "cmd/report/lod_timeline.h"

#include "model/time_range.h"
#include "output/demangle.h"
#include "output/safe.h"
#include "output/timeline/lanes.h"
#include "trace/string_hash.h"

enum {
    MOST_ROWS = 200, /* no further process is taken in */
    MOST_THREAD_ROWS = 8,
    MOST_QUEUE_ROWS = 24,
    LONGEST_NAME = 1000,

    MOST_KEPT_NAMES = 1000,
    MOST_KEPT_FAILURES = 1000,
    FIRST_STRETCH = 1000, /* the enqueue that starts it; each next one is so many times later */
    STRETCH_FACTOR = 8,
    STRETCH_ENQUEUES = 150,
    STRETCH_CALLS = 1000,
    MOST_KEPT_COMMANDS = 2000, /* in all stretches, whatever times a trace gives its calls */
};

/* Names that are made by templates and generators differ at their ends, too. */
const char *lod_timeline_name(const char *name)
{
    g_autofree char *safe = safe_copy(demangle(name), SAFE_LINE);
    size_t length = strlen(safe);
    if (length <= LONGEST_NAME)
        return string_intern(safe);
    const char *head_end = g_utf8_find_prev_char(safe, safe + LONGEST_NAME / 2);
    const char *tail = g_utf8_find_next_char(safe + length - LONGEST_NAME / 2, NULL);
    g_autofree char *short_name = g_strdup_printf("%.*s…%s", (int)(head_end - safe), safe, tail);
    return string_intern(short_name);
}

enum shade lod_timeline_kernel_shade(const struct profile *profile, const char *name)
{
    for (guint i = 0; i < MIN(profile->kernels->len, SHADE_OTHER_KERNEL); i++)
        if (((const struct command_row *)profile->kernels->pdata[i])->name == name)
            return i;
    return SHADE_OTHER_KERNEL;
}

int64_t lod_timeline_time(const struct lod_timeline *lod, const struct ocltrace_process *process,
                          int64_t ns)
{
    struct timeline_process placed = {
        .offset_ns = (int64_t)(process->origin_realtime_ns - lod->zero_realtime_ns)};
    return timeline_time(&placed, ns);
}

/* ---- Rows ---- */

static void take_process(void *context, const struct timeline_process *process)
{
    struct lod_timeline *lod = context;
    lod->current = (struct lod_timeline_process){
        .is_hidden = lod->pieces.rows->len >= MOST_ROWS,
        .first_stretch = lod->stretches->len,
        .stretch_calls = g_array_set_size(lod->current.stretch_calls, 0)};
    lod->stretch_calls = 0;
    g_hash_table_remove_all(lod->thread_rows);
    lod->hidden_processes += lod->current.is_hidden;
    if (!lod->current.is_hidden) /* portraits point at its kernels */
        POOL_KEEP(lod->pool, catalog_ref(process->walk->catalog), catalog_unref);
}

static struct piece_row *add_row(struct lod_timeline *lod, const struct track *track,
                                 const char *name, uint64_t rank)
{
    const struct timeline_process *process = track->process;
    g_autofree char *title =
        g_strdup_printf("%s, pid %" G_GUINT64_FORMAT, process->name, process->walk->process->pid);
    bool has_device = track->device && rank < UINT64_MAX - 1;
    return pieces_add_row(&lod->pieces,
                          (struct piece_row){
                              .kind = track->kind,
                              .process = process->walk->process,
                              .rank = rank,
                              .process_name = lod_timeline_name(title),
                              .name = lod_timeline_name(name),
                              .device = string_intern(has_device ? track->device->id : ""),
                          });
}

static void take_track(void *context, struct track *track)
{
    struct lod_timeline *lod = context;
    bool is_thread = track->kind == TRACK_THREAD;
    if (lod->current.is_hidden)
        return;
    if (lod->current.row_counts[track->kind]++ < (is_thread ? MOST_THREAD_ROWS : MOST_QUEUE_ROWS)) {
        g_autofree char *lane =
            g_strdup_printf("queue#%" G_GUINT64_FORMAT ", lane %u", track->number, track->lane + 1);
        track->data = add_row(lod, track, track->lane ? lane : track->name,
                              track->number * LANES_MOST + track->lane);
    } else {
        struct piece_row **others = &lod->current.others[track->kind];
        if (!*others)
            *others = add_row(lod, track, is_thread ? "other threads" : "other queues and lanes",
                              UINT64_MAX - 1);
        track->data = *others;
    }
    if (is_thread)
        g_hash_table_insert(lod->thread_rows, GSIZE_TO_POINTER(track->number), track->data);
}

/* Own time has a row of its own, where it cannot be merged with calls. */
static struct piece_row *row_of(struct lod_timeline *lod, const struct slice *slice)
{
    if (slice->kind != SLICE_OWN_TIME)
        return slice->track->data;
    if (!lod->current.own_time)
        lod->current.own_time = add_row(lod, slice->track, "ocltrace's own work", UINT64_MAX);
    return lod->current.own_time;
}

/* ---- Slices ---- */

static enum shade shade_of(const struct slice *slice)
{
    const struct ocltrace_call *call = slice_call(slice);
    if (slice->kind == SLICE_OWN_TIME)
        return SHADE_TRACER;
    if (slice->has_failed || (!slice->has_duration && !call))
        return SHADE_FAILED;
    if (!call)
        return slice->kind == SLICE_TRANSFER  ? SHADE_TRANSFER
               : slice->kind == SLICE_COMMAND ? SHADE_COMMAND
                                              : SHADE_OTHER_KERNEL;
    const struct ocltrace_function *function = call->function;
    if (function->action == ACTION_BUILD)
        return SHADE_BUILD;
    int blocking = function->role_index[ROLE_BLOCKING];
    bool waits = function->action == ACTION_WAIT || (blocking >= 0 && call->args[blocking].number);
    return waits ? SHADE_WAIT : SHADE_CALL;
}

/* Devices beyond the first few of a name share one. */
static struct piece_name *name_of(struct lod_timeline *lod, const struct slice *slice)
{
    enum { MOST_DEVICES = 16 };
    unsigned id = slice->name->id, depth = 0;
    if (lod->names->len <= id)
        g_ptr_array_set_size(lod->names, (int)id + 1);
    struct piece_name *first = lod->names->pdata[id];
    for (struct piece_name *name = first; name; name = name->next)
        if (name->device == slice->track->device || ++depth == MOST_DEVICES)
            return name;
    const char *own = slice->work && slice->work->kernel ? slice->work->kernel->name : NULL;
    return lod->names->pdata[id] = POOL_NEW(
               lod->pool, piece_name, own ? own : string_intern(slice->name->text->str),
               slice->track->device, first, .keeps_longest = lod->name_count++ < MOST_KEPT_NAMES);
}

static bool call_is_in_stretch(struct lod_timeline *lod, const struct slice *slice)
{
    GArray *calls = lod->current.stretch_calls;
    if (slice->link && ++lod->enqueue_count == lod->next_stretch) {
        lod->next_stretch *= STRETCH_FACTOR;
        lod->stretch_calls = STRETCH_CALLS;
        lod->stretch_enqueues = STRETCH_ENQUEUES;
        g_array_append_vals(calls, &(struct span){slice->event->call.start_ns, 0}, 1);
        g_array_append_vals(lod->stretches, &(struct span){INT64_MAX, 0}, 1);
    }
    if (!lod->stretch_calls)
        return false;
    lod->stretch_calls--;
    if (slice->link) {
        g_array_index(calls, struct span, calls->len - 1).end_ns = slice->event->call.start_ns;
        if (!--lod->stretch_enqueues)
            lod->stretch_calls = 0;
    }
    return true;
}

static void extend(struct span *span, const struct slice *slice)
{
    *span = (struct span){MIN(span->start_ns, slice->start_ns), MAX(span->end_ns, slice->end_ns)};
}

static bool command_is_in_stretch(struct lod_timeline *lod, const struct slice *slice)
{
    const GArray *calls = lod->current.stretch_calls;
    for (guint i = calls->len; i-- > 0;) {
        struct span span = g_array_index(calls, struct span, i);
        if (slice->work->call_start_ns < span.start_ns)
            continue;
        if (slice->work->call_start_ns > span.end_ns || lod->kept_commands == MOST_KEPT_COMMANDS)
            return false;
        lod->kept_commands++;
        extend(&g_array_index(lod->stretches, struct span, lod->current.first_stretch + i), slice);
        return true;
    }
    return false;
}

static bool must_keep(struct lod_timeline *lod, const struct slice *slice, enum shade shade)
{
    bool is_in_stretch = slice->work                 ? command_is_in_stretch(lod, slice)
                         : slice->kind == SLICE_CALL ? call_is_in_stretch(lod, slice)
                                                     : false;
    return is_in_stretch ||
           (shade == SHADE_FAILED && lod->kept_failures[!slice->work]++ < MOST_KEPT_FAILURES);
}

static void take_slice(void *context, const struct slice *slice)
{
    struct lod_timeline *lod = context;
    if (!slice->track->data || slice->kind == SLICE_MARK)
        return;
    uint64_t length = (uint64_t)(slice->end_ns - slice->start_ns);
    enum shade shade = shade_of(slice);
    struct piece_name *name = name_of(lod, slice);
    bool is_kept = must_keep(lod, slice, shade);
    bool is_longest = name->keeps_longest && (length > name->longest_ns || !name->longest);
    struct piece model = {.start_ns = slice->start_ns,
                          .end_ns = slice->end_ns,
                          .count = 1,
                          .total = length,
                          .longest = length,
                          .failed = shade == SHADE_FAILED,
                          .is_kept = is_kept || is_longest,
                          .shade = (uint8_t)shade,
                          .name = name};
    extend(&lod->extent, slice);
    if (slice->work && slice->has_duration)
        extend(&lod->work, slice);
    struct piece *piece = pieces_add(&lod->pieces, row_of(lod, slice), &model);
    if (!piece)
        return;
    piece->portrait = portraits_take(&lod->portraits, slice, model.is_kept);
    piece->is_kept = is_kept;
    if (is_longest) {
        name->longest = piece->portrait;
        name->longest_ns = length;
    }
    if (slice->work)
        piece->portrait->enqueuer =
            g_hash_table_lookup(lod->thread_rows, GSIZE_TO_POINTER(slice->work->thread));
}

static void take_memory(void *context, struct track *track, int64_t time_ns, uint64_t bytes)
{
    struct lod_timeline *lod = context;
    struct piece piece = {
        .start_ns = time_ns, .end_ns = time_ns, .count = 1, .total = bytes, .longest = bytes};
    if (!track->data)
        return;
    lod->extent.end_ns = MAX(lod->extent.end_ns, time_ns);
    pieces_add(&lod->pieces, track->data, &piece);
}

struct lod_timeline *lod_timeline_new(const struct ocltrace *trace, struct span window)
{
    struct pool *pool = pool_new();
    struct arguments *arguments = POOL_KEEP(pool, arguments_new(), arguments_free);
    struct lod_timeline *lod = POOL_NEW(
        pool, lod_timeline, .pieces = pieces_new(), .window = window, .extent = {INT64_MAX, 0},
        .work = {INT64_MAX, 0}, .stretches = POOL_ARRAY(pool, struct span),
        .zero_realtime_ns = time_range_zero(trace), .pool = pool,
        .portraits = {arguments, in_flight_new(arguments), stacks_new(pool), pool_string(pool),
                      POOL_KEEP(pool, g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL),
                                g_hash_table_unref)},
        .names = pool_list(pool), .next_stretch = FIRST_STRETCH,
        .thread_rows = pool_table(pool, NULL, NULL),
        .current.stretch_calls = POOL_ARRAY(pool, struct span));
    struct timeline_sink sink = {.context = lod,
                                 .process = take_process,
                                 .track = take_track,
                                 .slice = take_slice,
                                 .memory = take_memory};
    lod->timeline = POOL_KEEP(pool, timeline_new(trace, &sink, window), timeline_free);
    return lod;
}

void lod_timeline_consumers(struct lod_timeline *lod, struct consumer consumers[])
{
    consumers[0] = arguments_consumer(lod->portraits.arguments);
    consumers[1] = timeline_consumer(lod->timeline);
    consumers[2] = in_flight_consumer(lod->portraits.in_flight);
}

void lod_timeline_finish(struct lod_timeline *lod)
{
    g_clear_pointer(&lod->portraits.in_flight, in_flight_free);
    pieces_finish(&lod->pieces);
    lod->extent = (struct span){lod->window.start_ns, MIN(lod->extent.end_ns, lod->window.end_ns)};
}

void lod_timeline_free(struct lod_timeline *lod)
{
    pieces_clear(&lod->pieces);
    pool_free(lod->pool);
}
