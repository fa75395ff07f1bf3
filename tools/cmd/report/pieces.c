#include "cmd/report/pieces.h"

#include "trace/order.h"

/* Once slices are merged, more pieces would add bytes and show hardly more of them. */
enum {
    MOST_EXACT_PIECES = 90000,
    MOST_EXACT_COMMANDS = 72000,
    MERGED_COMMANDS = 15000,
    MERGED_OTHERS = 20000,
    FINEST_GRAIN_NS = 250,
};

static void drop_portrait(struct piece *piece)
{
    if (!piece->portrait)
        return;
    arguments_unref(piece->portrait->arguments);
    g_clear_pointer(&piece->portrait, g_free);
}

static void free_row(void *memory)
{
    struct piece_row *row = memory;
    EACH_VAL(struct piece, piece, row->pieces)
        drop_portrait(piece);
    g_array_unref(row->pieces);
    g_free(row);
}

struct pieces pieces_new(void)
{
    return (struct pieces){g_ptr_array_new_with_free_func(free_row),
                           .commands.most = MOST_EXACT_COMMANDS};
}

void pieces_clear(struct pieces *pieces)
{
    g_ptr_array_unref(pieces->rows);
}

struct piece_row *pieces_add_row(struct pieces *pieces, struct piece_row model)
{
    model.pieces = g_array_new(FALSE, FALSE, sizeof(struct piece));
    struct piece_row *row = g_memdup2(&model, sizeof model);
    g_ptr_array_add(pieces->rows, row);
    return row;
}

static struct piece_class *class_of(struct pieces *pieces, const struct piece_row *row)
{
    return row->kind == TRACK_QUEUE ? &pieces->commands : &pieces->others;
}

static inline bool can_merge(const struct piece_row *row, uint64_t grain_ns,
                             const struct piece *into, const struct piece *piece)
{
    return grain_ns &&
           (row->kind == TRACK_MEMORY || MAX(into->longest, piece->longest) < grain_ns) &&
           (uint64_t)into->start_ns / grain_ns == (uint64_t)piece->start_ns / grain_ns &&
           !pieces_is_exempt(into) && !pieces_is_exempt(piece);
}

/* `piece` is the later. Returns whether it has the longest slice, and `into` is left no portrait.
 */
static inline bool merge(const struct piece_row *row, struct piece *into, const struct piece *piece)
{
    bool leads = piece->longest > into->longest;
    into->start_ns = MIN(into->start_ns, piece->start_ns);
    into->end_ns = MAX(into->end_ns, piece->end_ns);
    into->count += piece->count;
    into->failed += piece->failed;
    into->total = piece->total + (row->kind == TRACK_MEMORY ? 0 : into->total);
    if (leads || row->kind != TRACK_QUEUE)
        drop_portrait(into);
    if (leads) {
        into->longest = piece->longest;
        into->name = piece->name;
        into->shade = piece->shade;
    }
    return leads && row->kind == TRACK_QUEUE;
}

static int compare_pieces(const void *a, const void *b)
{
    return ORDER(((const struct piece *)a)->start_ns, ((const struct piece *)b)->start_ns);
}

static void compact_row(struct piece_row *row, uint64_t grain_ns)
{
    if (row->is_shuffled)
        g_array_sort(row->pieces, compare_pieces);
    row->is_shuffled = false;
    struct piece *all = (void *)row->pieces->data;
    guint kept = 0;
    EACH_VAL(struct piece, piece, row->pieces) {
        if (!kept || !can_merge(row, grain_ns, &all[kept - 1], piece))
            all[kept++] = *piece;
        else if (merge(row, &all[kept - 1], piece))
            all[kept - 1].portrait = piece->portrait;
        else
            drop_portrait(piece);
    }
    if (kept >= row->pieces->len / 4 * 3) {
        g_array_set_size(row->pieces, kept);
        return;
    }
    GArray *roomy = row->pieces; /* an array never gives memory back */
    row->pieces = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *all), all, kept);
    g_array_unref(roomy);
}

/* Pieces that are never merged may keep it from getting there. */
static void shrink(struct pieces *pieces, struct piece_class *class, size_t most)
{
    for (;; class->grain_ns = MAX(2 * class->grain_ns, FINEST_GRAIN_NS)) {
        class->count = 0;
        EACH_PTR(struct piece_row, row, pieces->rows)
            if (class_of(pieces, row) == class) {
                compact_row(row, class->grain_ns);
                class->count += row->pieces->len;
            }
        if (class->count <= most || class->grain_ns > INT64_MAX)
            return;
    }
}

/* Room for half as many again keeps the work linear. */
static void make_room(struct pieces *pieces, struct piece_class *class)
{
    size_t wanted = class == &pieces->commands ? MERGED_COMMANDS : MERGED_OTHERS;
    shrink(pieces, class, wanted);
    class->most = MAX(class->count, wanted) / 2 * 3;
}

static void make_room_for_one(struct pieces *pieces)
{
    struct piece_class *commands = &pieces->commands, *others = &pieces->others;
    if (commands->count >= commands->most)
        make_room(pieces, commands);
    if (others->count >= (others->grain_ns
                              ? others->most
                              : MAX(MOST_EXACT_PIECES - commands->count, MERGED_OTHERS + 1)))
        make_room(pieces, others);
}

static struct piece *last_of(const struct piece_row *row)
{
    guint count = row->pieces->len;
    return count ? &g_array_index(row->pieces, struct piece, count - 1) : NULL;
}

struct piece *pieces_add(struct pieces *pieces, struct piece_row *row, const struct piece *piece)
{
    struct piece_class *class = class_of(pieces, row);
    struct piece *last = last_of(row);
    bool merges = last && can_merge(row, class->grain_ns, last, piece);
    if (!merges) {
        make_room_for_one(pieces);
        last = last_of(row);
    }
    row->is_shuffled |= last && piece->start_ns < last->start_ns;
    if (merges)
        return merge(row, last, piece) ? last : NULL;
    class->count++;
    g_array_append_vals(row->pieces, piece, 1);
    return last_of(row);
}

static int compare_rows(const void *a, const void *b)
{
    const struct piece_row *first = *(void *const *)a, *second = *(void *const *)b;
    return ORDER(first->process->index, second->process->index) ?: ORDER(first->kind, second->kind) ?: ORDER(first->rank, second->rank);
}

void pieces_finish(struct pieces *pieces)
{
    GPtrArray *rows = pieces->rows;
    shrink(pieces, &pieces->commands, pieces->commands.grain_ns ? MERGED_COMMANDS : SIZE_MAX);
    shrink(pieces, &pieces->others, SIZE_MAX);
    for (guint i = rows->len; i-- > 0;)
        if (!((struct piece_row *)rows->pdata[i])->pieces->len)
            g_ptr_array_remove_index_fast(rows, i);
    g_ptr_array_sort(rows, compare_rows);
    for (guint i = 0; i < rows->len; i++)
        ((struct piece_row *)rows->pdata[i])->index = i;
}
