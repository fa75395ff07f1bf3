#include "cmd/extract/collection.h"

#include "common/programs/edits.h"
#include "model/build_logs.h"
#include "trace/string_hash.h"

struct gathering {
    struct pool *pool;
    GPtrArray *pieces;
    GHashTable *by_key;
    const struct ocltrace_facts *facts;
    const struct catalog *catalog;
    struct build_logs logs;
    GHashTable *blobs; /* that some piece has */
    uint64_t bytes;    /* of all but each blob's first copy */
};

static bool is_too_large(const struct gathering *self)
{
    return self->bytes > (uint64_t)COLLECTION_MOST_MIB << 20;
}

static void add_line(struct gathering *self, struct lines *lines, const char *text)
{
    if (!lines->list) {
        lines->list = pool_list(self->pool);
        lines->seen = pool_table(self->pool, string_hash, g_str_equal);
    }
    if (is_too_large(self) || g_hash_table_contains(lines->seen, text))
        return;
    self->bytes += strlen(text);
    char *copy = pool_keep(self->pool, g_strdup(text), g_free);
    g_ptr_array_add(lines->list, copy);
    g_hash_table_add(lines->seen, copy);
}

static bool is_stored(const struct ocltrace_process *process, struct code code)
{
    uint64_t size;
    return ocltrace_blob_size(process, code.blob, &size);
}

/* Any number of keys can name one blob. */
static void count_copy(struct gathering *self, struct code code)
{
    uint64_t size;
    if (ocltrace_blob_size(self->catalog->process, code.blob, &size) &&
        !g_hash_table_add(self->blobs, g_memdup2(&code.blob, sizeof code.blob)))
        self->bytes += MIN(size, code.most_bytes);
}

/* NULL for an origin that has no code of its own. */
static struct piece *obtain(struct gathering *self, struct code code, const char *origin)
{
    static const char *const kinds[][2] = {
        {"source", EDITS_SOURCE}, {"il", ".spv"}, {"binary", ".bin"}};
    struct piece *piece = g_hash_table_lookup(self->by_key, &code.key);
    for (size_t i = 0; !piece && i < G_N_ELEMENTS(kinds); i++) {
        if (!g_str_equal(origin, kinds[i][0]))
            continue;
        piece =
            POOL_NEW(self->pool, piece, .code = code, .origin = kinds[i][0], .ending = kinds[i][1]);
        g_ptr_array_add(self->pieces, piece);
        g_hash_table_insert(self->by_key, &piece->code.key, piece);
    }
    if (piece && (!piece->process || !is_stored(piece->process, piece->code))) {
        piece->process = self->catalog->process;
        piece->code = code;
        count_copy(self, code);
    }
    return piece;
}

static struct piece *piece_of(struct gathering *self, const struct program *program)
{
    return program ? obtain(self, code_of_program(self->facts, program), program->origin) : NULL;
}

/* A link has no code, so what is known of it goes to its inputs. */
static GPtrArray *pieces_of_build(struct gathering *self, const struct build *build)
{
    GPtrArray *pieces = g_ptr_array_new();
    const struct program *program = build ? build->program : NULL;
    struct piece *piece = piece_of(self, program);
    if (piece)
        g_ptr_array_add(pieces, piece);
    for (guint i = 0; program && i < program->inputs->len; i++)
        if ((piece = piece_of(self, program->inputs->pdata[i])))
            g_ptr_array_add(pieces, piece);
    return pieces;
}

static char *on_one_line(const char *text)
{
    return g_strdelimit(g_strdup(text), "\r\n", ' ');
}

static void take_build(struct gathering *self, const struct build *build)
{
    g_autoptr(GPtrArray) pieces = pieces_of_build(self, build);
    g_autofree char *options = on_one_line(build->options);
    g_autofree char *log = build_logs_next(&self->logs, self->catalog, build);
    g_autofree char *entry = g_strdup_printf("== %s: %s; options: %s\n%s", build->step,
                                             catalog_status_word(build->status), options, log);
    EACH_PTR(struct piece, piece, pieces) {
        if (!g_str_equal(build->step, "link"))
            add_line(self, &piece->options, options);
        add_line(self, &piece->logs, g_strchomp(entry));
    }
}

static void take_kernel(struct gathering *self, const struct kernel *kernel)
{
    g_autoptr(GPtrArray) pieces = pieces_of_build(self, kernel->build);
    g_autofree char *name = on_one_line(kernel->name);
    EACH_PTR(struct piece, piece, pieces)
        add_line(self, &piece->kernels, name);
}

/* The build or compile of the one source that an executable came from, or NULL. */
static const struct build *find_source_build(const struct build *build)
{
    if (!build || !build->program || g_str_equal(build->step, "compile") ||
        build->program->inputs->len > 1)
        return NULL;
    if (build->program->inputs->len)
        build = catalog_latest_build(build->program->inputs->pdata[0], build->id);
    return build && g_str_equal(build->program->origin, "source") ? build : NULL;
}

static void take_binaries(struct gathering *self, const struct ocltrace_note *note)
{
    const struct build *build =
        find_source_build(catalog_build(self->catalog, ocltrace_number(note, "build")));
    struct piece *source = build ? piece_of(self, build->program) : NULL;
    g_autofree char *options = on_one_line(build ? build->options : "");
    for (const struct ocltrace_field *key = NULL;
         !is_too_large(self) && (key = ocltrace_field(note, "key", key));) {
        g_autofree char *line = g_strdup_printf(EDITS_KEY " %s", key->number, options);
        if (source)
            add_line(self, &source->binaries, line);
        if (is_stored(self->catalog->process, code_of_blob(key->number)))
            obtain(self, code_of_blob(key->number), "binary");
    }
}

static void take_process(struct gathering *self)
{
    const struct catalog *catalog = self->catalog;
    EACH_PTR(const struct program, program, catalog->programs) {
        const struct ocltrace_note *note = ocltrace_note_by_id(self->facts, "program", program->id);
        const struct ocltrace_field *blob = ocltrace_field(note, "blob", NULL);
        struct piece *piece = piece_of(self, program);
        const struct piece *replaced =
            piece_of(self, catalog_program(catalog, ocltrace_number(note, "replaces")));
        if (piece && replaced && replaced != piece)
            piece->replaced = replaced;
        while (blob && (blob = ocltrace_field(note, "blob", blob)))
            obtain(self, code_of_blob(blob->number), program->origin);
    }
    for (guint i = 0; i < catalog->builds->len; i++)
        take_build(self, catalog->builds->pdata[i]);
    for (guint i = 0; i < catalog->kernels->len; i++)
        take_kernel(self, catalog->kernels->pdata[i]);
    for (size_t i = 0; i < ocltrace_note_count(self->facts, "binaries"); i++)
        take_binaries(self, ocltrace_note(self->facts, "binaries", i));
}

GPtrArray *collection_gather(struct pool *pool, const struct ocltrace *trace)
{
    g_autoptr(GHashTable) blobs = g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    struct gathering self = {pool, pool_list(pool), pool_table(pool, number_hash, g_int64_equal),
                             .blobs = blobs};
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (catalog_is_own_process(process))
            continue;
        struct ocltrace_facts *facts = ocltrace_facts_open(process);
        struct catalog *catalog = catalog_new(facts);
        self.facts = facts;
        self.catalog = catalog;
        take_process(&self);
        catalog_unref(catalog);
        ocltrace_facts_close(facts);
    }
    build_logs_clear(&self.logs);
    return is_too_large(&self) ? NULL : self.pieces;
}
