#include "cmd/report/lod_timeline.h"

#include "output/demangle.h"
#include "output/line.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { TEXT_BUDGET = 2 << 20 };

/* Each different text is stored once. Number 0 is "", for those that found no room. */
struct texts {
    GHashTable *numbers;
    GString *json;
};

/* Within a script element, a '<' could start the tag that ends it. */
static void append_string(GString *out, const char *text)
{
    g_autoptr(GString) json = g_string_new(NULL);
    line_json_string(json, text, strlen(text));
    g_string_replace(json, "<", "\\u003c", 0);
    line_bytes(out, json->str, json->len);
}

static guint number_of(struct texts *texts, const char *text)
{
    guint number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(texts->numbers, text)) : 0;
    if (number || !text || texts->json->len > TEXT_BUDGET)
        return number;
    number = g_hash_table_size(texts->numbers) + 1;
    g_hash_table_insert(texts->numbers, (void *)text, GUINT_TO_POINTER(number));
    line_char(texts->json, ',');
    append_string(texts->json, text);
    return number;
}

/* Names get room first, and then the details of commands. */
static void reserve_texts(struct texts *texts, const struct lod_timeline *lod, bool names)
{
    EACH_PTR(const struct lod_timeline_row, row, lod->rows)
        if (names || row->kind == TRACK_QUEUE)
            EACH_VAL(const struct piece, piece, row->pieces)
                number_of(texts, names ? piece->name : piece->details);
}

enum shade lod_timeline_kernel_shade(const struct profile *profile, const char *name)
{
    for (guint i = 0; i < MIN(profile->kernels->len, SHADE_OTHER_KERNEL); i++)
        if (((const struct command_row *)profile->kernels->pdata[i])->name == name)
            return i;
    return SHADE_OTHER_KERNEL;
}

static void append_numbers(GString *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        line_char(out, ',');
        line_unsigned(out, numbers[i]);
    }
}

#define APPEND_NUMBERS(out, ...)                         \
    append_numbers(out, (const uint64_t[]){__VA_ARGS__}, \
                   sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* What follows a piece's start and length. */
static void append_slices(GString *out, const struct piece *piece, struct texts *texts,
                          const struct profile *profile)
{
    enum shade shade = piece->shade == SHADE_OTHER_KERNEL
                           ? lod_timeline_kernel_shade(profile, piece->name)
                           : piece->shade;
    APPEND_NUMBERS(out, shade, number_of(texts, piece->name ? demangle(piece->name) : NULL),
                   piece->count);
    if (piece->count > 1) {
        APPEND_NUMBERS(out, piece->total, piece->longest, piece->failed);
        return;
    }
    APPEND_NUMBERS(out, number_of(texts, piece->details));
    if (piece->enqueuer)
        APPEND_NUMBERS(out, (uint64_t)MAX(piece->start_ns - piece->enqueued_ns, 0),
                       piece->enqueuer->index);
}

static void append_row(GString *out, const struct lod_timeline_row *row, struct texts *texts,
                       const struct profile *profile)
{
    static const char *const kinds[] = {
        [TRACK_THREAD] = "thread", [TRACK_QUEUE] = "queue", [TRACK_MEMORY] = "memory"};
    g_string_append_printf(
        out, "\n{\"kind\":\"%s\",\"process\":%u,\"process_name\":", kinds[row->kind], row->process);
    append_string(out, row->process_name);
    line_text(out, ",\"name\":");
    append_string(out, row->name);
    line_text(out, ",\"pieces\":[");
    int64_t previous_ns = 0;
    for (guint i = 0; i < row->pieces->len; i++) {
        const struct piece *piece = &g_array_index(row->pieces, struct piece, i);
        line_text(out, i ? ",[" : "[");
        line_signed(out, piece->start_ns - previous_ns);
        APPEND_NUMBERS(out, (uint64_t)(piece->end_ns - piece->start_ns));
        if (row->kind == TRACK_MEMORY)
            APPEND_NUMBERS(out, MIN(piece->longest, INT64_MAX), MIN(piece->total, INT64_MAX));
        else
            append_slices(out, piece, texts, profile);
        line_char(out, ']');
        previous_ns = piece->start_ns;
    }
    line_text(out, "]}");
}

void lod_timeline_append_json(GString *out, const struct lod_timeline *lod,
                              const struct profile *profile)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(string_hash, g_str_equal);
    g_autoptr(GString) json = g_string_new("\"\"");
    struct texts texts = {numbers, json};
    reserve_texts(&texts, lod, true);
    reserve_texts(&texts, lod, false);

    struct span work = span_length(lod->work) ? lod->work : (struct span){0, lod->end_ns};
    g_string_append_printf(out,
                           "{\"end\":%" PRId64 ",\"work\":[%" PRId64 ",%" PRId64 "],\"rows\":[",
                           lod->end_ns, work.start_ns, work.end_ns);
    for (guint i = 0; i < lod->rows->len; i++) {
        line_text(out, i ? "," : "");
        append_row(out, lod->rows->pdata[i], &texts, profile);
    }
    line_text(out, "],\n\"texts\":[");
    line_bytes(out, json->str, json->len);
    line_text(out, "]}");
}
