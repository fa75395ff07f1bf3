#include "cmd/report/lod_timeline.h"

#include "output/timeline/details.h"
#include "output/timeline/lanes.h"
#include "trace/string_hash.h"

enum {
    MOST_ROWS = 200, /* no further process is taken in */
    MOST_THREAD_ROWS = 8,
    MOST_QUEUE_ROWS = 24,
    FINEST_GRAIN_NS = 250,
    LONGEST_DETAILS = 400,
    LONGEST_NAME = 200,
};

static void clear_piece(struct piece *piece)
{
    g_clear_pointer(&piece->details, g_free);
}

static void free_row(void *memory)
{
    struct lod_timeline_row *row = memory;
    EACH_VAL(struct piece, piece, row->pieces)
        clear_piece(piece);
    g_array_unref(row->pieces);
    g_free(row);
}

static const char *clip(GString *text, size_t most)
{
    if (text->len > most) {
        const char *end = g_utf8_find_prev_char(text->str, text->str + most);
        g_string_append(g_string_truncate(text, (size_t)(end - text->str)), "…");
    }
    return text->str;
}

static const char *intern_name(struct lod_timeline *lod, const char *name)
{
    return string_intern(clip(g_string_assign(lod->text, name), LONGEST_NAME));
}

static void take_process(void *context, const struct timeline_process *process)
{
    struct lod_timeline *lod = context;

    (void)process;
    lod->current = (struct lod_timeline_process){.is_hidden = lod->rows->len >= MOST_ROWS};
    g_hash_table_remove_all(lod->thread_rows);
    lod->hidden_processes += lod->current.is_hidden;
}

static struct lod_timeline_row *add_row(struct lod_timeline *lod, const struct track *track,
                                        const char *name, uint64_t rank)
{
    const struct timeline_process *process = track->process;
    g_autofree char *title =
        g_strdup_printf("%s, pid %" G_GUINT64_FORMAT, process->name, process->walk->process->pid);
    struct lod_timeline_row *row =
        NEW(lod_timeline_row, .kind = track->kind, .process = process->number, .rank = rank,
            .process_name = intern_name(lod, title),
            .pieces = g_array_new(FALSE, FALSE, sizeof(struct piece)));
    row->name = intern_name(lod, name);
    g_ptr_array_add(lod->rows, row);
    return row;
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
        struct lod_timeline_row **others = &lod->current.others[track->kind];
        if (!*others)
            *others = add_row(lod, track, is_thread ? "other threads" : "other queues and lanes",
                              UINT64_MAX - 1);
        track->data = *others;
    }
    if (is_thread)
        g_hash_table_insert(lod->thread_rows, GSIZE_TO_POINTER(track->number), track->data);
}

/* Returns false if the two must stay apart. `piece` is the later. */
static bool merge(const struct lod_timeline_row *row, uint64_t grain_ns, struct piece *into,
                  struct piece *piece)
{
    bool is_memory = row->kind == TRACK_MEMORY;
    if (!grain_ns || (!is_memory && MAX(into->longest, piece->longest) >= grain_ns) ||
        (uint64_t)into->start_ns / grain_ns != (uint64_t)piece->start_ns / grain_ns)
        return false;
    into->start_ns = MIN(into->start_ns, piece->start_ns);
    into->end_ns = MAX(into->end_ns, piece->end_ns);
    into->count += piece->count;
    into->failed += piece->failed;
    into->total = piece->total + (is_memory ? 0 : into->total);
    if (piece->longest > into->longest) {
        into->longest = piece->longest;
        into->name = piece->name;
        into->shade = piece->shade;
    }
    clear_piece(into);
    clear_piece(piece);
    return true;
}

static int compare_pieces(const void *a, const void *b)
{
    int64_t first = ((const struct piece *)a)->start_ns,
            second = ((const struct piece *)b)->start_ns;
    return (first > second) - (first < second);
}

static void compact(struct lod_timeline *lod)
{
    lod->piece_count = 0;
    EACH_PTR(struct lod_timeline_row, row, lod->rows) {
        g_array_sort(row->pieces, compare_pieces);
        struct piece *pieces = (void *)row->pieces->data;
        guint kept = 0;
        for (guint j = 0; j < row->pieces->len; j++)
            if (!kept || !merge(row, lod->grain_ns, &pieces[kept - 1], &pieces[j]))
                pieces[kept++] = pieces[j];
        g_array_set_size(row->pieces, kept);
        lod->piece_count += kept;
    }
}

/* Leaving a quarter free keeps the work linear. */
static void make_room(struct lod_timeline *lod)
{
    compact(lod);
    while (lod->piece_count > LOD_TIMELINE_MOST_PIECES / 4 * 3) {
        lod->grain_ns =
            lod->grain_ns > INT64_MAX ? UINT64_MAX : MAX(2 * lod->grain_ns, FINEST_GRAIN_NS);
        compact(lod);
    }
}

/* Returns the piece if it stands alone, and otherwise NULL. */
static struct piece *add_piece(struct lod_timeline *lod, struct lod_timeline_row *row,
                               struct piece *piece)
{
    if (lod->piece_count >= LOD_TIMELINE_MOST_PIECES)
        make_room(lod);
    GArray *pieces = row->pieces;
    lod->end_ns = MAX(lod->end_ns, piece->end_ns);
    if (pieces->len &&
        merge(row, lod->grain_ns, &g_array_index(pieces, struct piece, pieces->len - 1), piece))
        return NULL;
    lod->piece_count++;
    g_array_append_vals(pieces, piece, 1);
    return &g_array_index(pieces, struct piece, pieces->len - 1);
}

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
    if (call->function->action == ACTION_BUILD)
        return SHADE_BUILD;
    bool waits =
        call->function->action == ACTION_WAIT || ocltrace_arg_by_role(call, ROLE_BLOCKING)->number;
    return waits ? SHADE_WAIT : SHADE_CALL;
}

static const char *name_of(struct lod_timeline *lod, const struct label *label)
{

    while (lod->names->len <= label->id)
        g_ptr_array_add(lod->names, NULL);
    if (!lod->names->pdata[label->id])
        lod->names->pdata[label->id] = (void *)intern_name(lod, label->text->str);
    return lod->names->pdata[label->id];
}

/* Own time has a row of its own, where it cannot be merged with calls. */
static struct lod_timeline_row *row_of(struct lod_timeline *lod, const struct slice *slice)
{
    if (slice->kind != SLICE_OWN_TIME)
        return slice->track->data;
    if (!lod->current.own_time)
        lod->current.own_time = add_row(lod, slice->track, "ocltrace's own work", UINT64_MAX);
    return lod->current.own_time;
}

static void take_slice(void *context, const struct slice *slice)
{
    struct lod_timeline *lod = context;
    if (!slice->track->data || slice->kind == SLICE_MARK)
        return;
    uint64_t length = (uint64_t)(slice->end_ns - slice->start_ns);
    struct piece model = {.start_ns = slice->start_ns,
                          .end_ns = slice->end_ns,
                          .count = 1,
                          .failed = slice->has_failed,
                          .total = length,
                          .longest = length,
                          .name = name_of(lod, slice->name),
                          .shade = shade_of(slice)};
    if (slice->work && slice->has_duration)
        lod->work = (struct span){MIN(lod->work.start_ns, slice->start_ns),
                                  MAX(lod->work.end_ns, slice->end_ns)};
    struct piece *piece = add_piece(lod, row_of(lod, slice), &model);
    if (!piece)
        return;
    GString *text = g_string_truncate(lod->text, 0);
    details_append(text, slice);
    piece->details = g_strdup(clip(text, LONGEST_DETAILS));
    if (slice->work) {
        piece->enqueued_ns = timeline_time(slice->track->process, slice->work->call_start_ns);
        piece->enqueuer =
            g_hash_table_lookup(lod->thread_rows, GSIZE_TO_POINTER(slice->work->thread));
    }
}

static void take_memory(void *lod, struct track *track, int64_t time_ns, uint64_t bytes)
{
    struct piece piece = {
        .start_ns = time_ns, .end_ns = time_ns, .count = 1, .total = bytes, .longest = bytes};
    if (track->data)
        add_piece(lod, track->data, &piece);
}

struct lod_timeline *lod_timeline_new(void)
{
    return NEW(lod_timeline, .rows = g_ptr_array_new_with_free_func(free_row),
               .work = {INT64_MAX, 0}, .thread_rows = g_hash_table_new(NULL, NULL),
               .names = g_ptr_array_new(), .text = g_string_new(NULL));
}

struct timeline_sink lod_timeline_sink(struct lod_timeline *lod)
{
    return (struct timeline_sink){.context = lod,
                                  .process = take_process,
                                  .track = take_track,
                                  .slice = take_slice,
                                  .memory = take_memory};
}

static int compare_rows(const void *a, const void *b)
{
    const struct lod_timeline_row *first = *(void *const *)a, *second = *(void *const *)b;
    if (first->process != second->process)
        return first->process < second->process ? -1 : 1;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->rank > second->rank) - (first->rank < second->rank);
}

void lod_timeline_finish(struct lod_timeline *lod)
{
    compact(lod);
    for (guint i = lod->rows->len; i-- > 0;)
        if (!((struct lod_timeline_row *)lod->rows->pdata[i])->pieces->len)
            g_ptr_array_remove_index_fast(lod->rows, i);
    g_ptr_array_sort(lod->rows, compare_rows);
    for (guint i = 0; i < lod->rows->len; i++)
        ((struct lod_timeline_row *)lod->rows->pdata[i])->index = i;
}

void lod_timeline_free(struct lod_timeline *lod)
{
    g_hash_table_unref(lod->thread_rows);
    g_ptr_array_unref(lod->names);
    g_string_free(lod->text, TRUE);

    g_ptr_array_unref(lod->rows);
    g_free(lod);
}
