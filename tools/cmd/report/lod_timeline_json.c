/* assets/data.js describes the numbers, and reads them. */
#include "cmd/report/lod_timeline.h"

#include "cmd/report/portrait_lists.h"
#include "output/line.h"

#include <inttypes.h>

struct writing {
    GString *out;
    const struct profile *profile;
    struct portrait_lists lists;
    struct numbering kinds;
    GHashTable *names; /* of the commands that were waited for */
};

enum { KIND_MEMBERS = 7 }; /* before its waits */

static void append_number(GString *out, int64_t number)
{
    line_char(out, ',');
    line_signed(out, number);
}

static guint number_of_name(struct writing *writing, const char *name)
{
    guint number = name ? GPOINTER_TO_UINT(g_hash_table_lookup(writing->names, name)) : 0;
    if (number || !name)
        return number;
    number = numbering_text(&writing->lists.texts, lod_timeline_name(name));
    g_hash_table_insert(writing->names, (void *)name, GUINT_TO_POINTER(number));
    return number;
}

static unsigned listed_waits(const struct portrait *portrait)
{
    return MIN(portrait->wait_count, IN_FLIGHT_MOST_WAITS);
}

/* What like slices have in common. */
static guint kind_of(struct writing *writing, const struct piece *piece)
{
    const struct portrait *portrait = piece->portrait;
    struct piece_name *name = piece->name;
    if (!name->number) {
        name->number = number_of_name(writing, name->text);
        name->kernel_shade = lod_timeline_kernel_shade(writing->profile, name->text);
    }
    guint kind[KIND_MEMBERS + 2 * IN_FLIGHT_MOST_WAITS], count = 0;
    kind[count++] = piece->shade == SHADE_OTHER_KERNEL ? name->kernel_shade : piece->shade;
    kind[count++] = name->number;
    if (portrait) {
        kind[count++] = portrait_lists_details(&writing->lists, portrait);
        kind[count++] = portrait_lists_site(&writing->lists, portrait);
        kind[count++] = portrait->kernel ? number_of_name(writing, portrait->kernel->name) : 0;
    }
    if (portrait && portrait->is_command) {
        kind[count++] = portrait->enqueuer ? portrait->enqueuer->index + 1 : 0;
        kind[count++] =
            portrait->lacks_waits ? G_MAXINT : portrait->wait_count - listed_waits(portrait);
        for (unsigned i = 0; i < listed_waits(portrait); i++) {
            kind[count++] = number_of_name(writing, portrait->waits[i].name);
            kind[count++] = (guint)portrait->waits[i].number;
        }
    }
    return numbering_array(&writing->kinds, kind, count);
}

/* What follows a piece's start and length. */
static void append_slices(struct writing *writing, const struct piece_row *row,
                          const struct piece *piece)
{
    GString *out = writing->out;
    const struct portrait *portrait = piece->portrait;
    if (piece->count > 1) {
        append_number(out, -(int64_t)piece->count);
        append_number(out, (int64_t)MIN(piece->total, INT64_MAX));
        append_number(out, piece->failed);
        append_number(out, portrait ? portrait->start_ns - piece->start_ns : 0);
        append_number(out, (int64_t)piece->longest);
    }
    append_number(out, kind_of(writing, piece));
    if (!portrait)
        return;
    guint arguments = portrait_lists_arguments(&writing->lists, portrait, row->process);
    if (arguments || portrait->is_command)
        append_number(out, arguments);
    if (!portrait->is_command)
        return;
    append_number(out, portrait->start_ns - portrait->enqueued_ns);
    for (unsigned i = 0; i < listed_waits(portrait); i++)
        append_number(out, portrait->enqueued_ns - portrait->waits[i].enqueued_ns);
}

static void append_row(struct writing *writing, const struct piece_row *row)
{
    static const char *const kinds[] = {
        [TRACK_THREAD] = "thread", [TRACK_QUEUE] = "queue", [TRACK_MEMORY] = "memory"};
    GString *out = writing->out;
    g_string_append_printf(out, "%s\n{\"kind\":\"%s\",\"process\":%zu,\"process_name\":",
                           row->index ? "," : "", kinds[row->kind], row->process->index);
    numbering_append_string(out, row->process_name);
    line_text(out, ",\"name\":");
    numbering_append_string(out, row->name);
    line_text(out, ",\"device\":");
    numbering_append_string(out, row->device);
    line_text(out, ",\"pieces\":[");
    int64_t previous_ns = 0;
    for (guint i = 0; i < row->pieces->len; i++) {
        const struct piece *piece = &g_array_index(row->pieces, struct piece, i);
        line_text(out, i ? ",[" : "[");
        line_signed(out, piece->start_ns - previous_ns);
        append_number(out, piece->end_ns - piece->start_ns);
        if (row->kind == TRACK_MEMORY) {
            append_number(out, (int64_t)MIN(piece->longest, INT64_MAX));
            append_number(out, (int64_t)MIN(piece->total, INT64_MAX));
        } else {
            append_slices(writing, row, piece);
        }
        line_char(out, ']');
        previous_ns = piece->start_ns;
    }
    line_text(out, "]}");
}

/* Who gets room for lists first. */
enum claim { CLAIM_LINKED, CLAIM_ITERATION, CLAIM_COMMAND, CLAIM_REST };

static enum claim claim_of(const struct piece_row *row, const struct piece *piece,
                           struct span iteration)
{
    int64_t ns = piece->portrait->is_command ? piece->portrait->enqueued_ns : piece->start_ns;
    if (pieces_is_exempt(piece))
        return CLAIM_LINKED;
    if (ns >= iteration.start_ns && ns < iteration.end_ns)
        return CLAIM_ITERATION;
    return row->kind == TRACK_QUEUE ? CLAIM_COMMAND : CLAIM_REST;
}

static void reserve_lists(struct portrait_lists *lists, const GPtrArray *rows,
                          struct span iteration, enum claim claim)
{
    EACH_PTR(const struct piece_row, row, rows)
        EACH_VAL(const struct piece, piece, row->pieces) {
            if (!piece->portrait || claim_of(row, piece, iteration) != claim)
                continue;
            portrait_lists_details(lists, piece->portrait);
            portrait_lists_site(lists, piece->portrait);
            portrait_lists_arguments(lists, piece->portrait, row->process);
        }
}

static struct span typical_iteration(const struct lod_timeline *lod, const struct loop *loop)
{
    if (!loop)
        return (struct span){0, 0};
    return (struct span){lod_timeline_time(lod, loop->process, loop->example.start_ns),
                         lod_timeline_time(lod, loop->process, loop->example.end_ns)};
}

static void append_span(GString *out, const char *before, struct span span)
{
    g_string_append_printf(out, "%s[%" PRId64 ",%" PRId64 "]", before, span.start_ns, span.end_ns);
}

static void append_numbering(GString *out, const char *key, const struct numbering *numbering)
{
    g_string_append_printf(out, "],\n\"%s\":[", key);
    line_bytes(out, numbering->json->str, numbering->json->len);
}

void lod_timeline_append_json(GString *out, const struct lod_timeline *lod,
                              const struct profile *profile, bool with_sources)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    struct writing writing = {out, profile, portrait_lists_new(profile, with_sources),
                              numbering_new("[]"), .names = names};
    for (enum claim claim = 0; claim < CLAIM_REST; claim++)
        reserve_lists(&writing.lists, lod->pieces.rows, typical_iteration(lod, profile->loop),
                      claim);

    append_span(out, "{\"extent\":", lod->extent);
    append_span(out, ",\"work\":", span_length(lod->work) ? lod->work : lod->extent);
    line_text(out, ",\"stretches\":[");
    size_t count = 0;
    EACH_VAL(const struct span, stretch, lod->stretches)
        if ((lod->pieces.commands.grain_ns || lod->pieces.others.grain_ns) && span_length(*stretch))
            append_span(out, count++ ? "," : "", *stretch);
    line_text(out, "],\"rows\":[");
    EACH_PTR(const struct piece_row, row, lod->pieces.rows)
        append_row(&writing, row);
    append_numbering(out, "kinds", &writing.kinds);
    append_numbering(out, "lists", &writing.lists.lists);
    append_numbering(out, "texts", &writing.lists.texts);
    line_text(out, "]}");
    numbering_clear(&writing.kinds);
    portrait_lists_clear(&writing.lists);
}
