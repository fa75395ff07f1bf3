/* Every name that is written is a key and a fixed ending, so no trace can choose a path. */
#include "cli/reading.h"
#include "cmd/extract/collection.h"
#include "common/programs/edits.h"
#include "output/json.h"
#include "output/message.h"
#include "output/table.h"
#include "output/units.h"
#include "output/words.h"

#include <errno.h>
#include <unistd.h>

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "Where the files go (default: kernels); it is made if need be", 0},
    {0},
};

static const char *directory = "kernels";
static GHashTable *source_keys; /* by the key of a binary, as the directory now has them */

static void take_option(int key G_GNUC_UNUSED, const char *value)
{
    if (!*value)
        command_refuse("--output needs a directory");
    directory = value;
}

static char *path_of(const struct piece *piece, const char *ending)
{
    g_autofree char *name = g_strdup_printf(EDITS_KEY "%s", piece->code.key, ending);
    return g_build_filename(directory, name, NULL);
}

/* By renaming, which does not follow a link that is in the file's place. */
static bool write_file(const char *path, const char *bytes, size_t size)
{
    g_autoptr(GError) error = NULL;
    if (!g_file_set_contents_full(
            path, bytes, (gssize)size,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, &error))
        message_error("%s", error->message);
    return !error;
}

/* Adds to what earlier traces have left, so that a source keeps all its known binaries. */
static bool write_lines(const struct piece *piece, const char *ending, const struct lines *lines)
{
    if (!lines->list)
        return true;
    g_autofree char *path = path_of(piece, ending);
    g_autofree char *earlier = lines == &piece->binaries ? edits_read(path).text : NULL;
    g_autoptr(GString) text = g_string_new(earlier);
    if (text->len && text->str[text->len - 1] != '\n')
        g_string_append_c(text, '\n');
    for (guint i = 0; i < lines->list->len; i++)
        if (!earlier || !strstr(earlier, lines->list->pdata[i]))
            g_string_append_printf(text, "%s\n", (const char *)lines->list->pdata[i]);
    return write_file(path, text->str, text->len);
}

/* Returns "written", "kept" for a file that someone has edited, "missing", or NULL on failure. */
static const char *write_code(const struct piece *piece, const char *path, size_t *size)
{
    g_autofree char *code = code_read(piece->process, piece->code, size);
    if (!code)
        return "missing";
    struct edit_file there = edits_read(path);
    g_autofree char *text = there.text;
    if (text)
        return there.size == *size && memcmp(text, code, *size) == 0 ? "written" : "kept";
    if (access(path, F_OK) == 0)
        return "kept";
    return write_file(path, code, *size) ? "written" : NULL;
}

static void take_binaries(struct edit_file file, void *unused G_GNUC_UNUSED)
{
    char *rest = file.text;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        uint64_t key = edits_parse_key(line);
        g_hash_table_insert(source_keys, g_memdup2(&key, sizeof key),
                            g_memdup2(&file.key, sizeof key));
    }
    free(file.text);
}

static const uint64_t *find_source_key(const struct piece *piece)
{
    return g_hash_table_lookup(source_keys, &piece->code.key);
}

static char *describe(const struct piece *piece, const char *state)
{
    GString *text = g_string_new(piece->kernels.list ? words_join(piece->kernels.list) : "");
    if (find_source_key(piece))
        g_string_append_printf(text, " (built from " EDITS_KEY EDITS_SOURCE ")",
                               *find_source_key(piece));
    if (piece->replaced)
        g_string_append_printf(text, " (an edit: --replace needs it as " EDITS_KEY EDITS_SOURCE ")",
                               piece->replaced->code.key);
    if (g_str_equal(state, "kept"))
        g_string_append(text, " (the file there differs, and was kept)");
    if (g_str_equal(state, "missing"))
        g_string_append(text, " (not written: the trace lacks it)");
    return g_strchug(g_string_free(text, FALSE));
}

static bool write_piece(const struct piece *piece, table *rows, json_t *programs)
{
    size_t size = 0;
    g_autofree char *path = path_of(piece, piece->ending);
    const char *state = write_code(piece, path, &size);
    if (!state || !write_lines(piece, ".options", &piece->options) ||
        !write_lines(piece, ".log", &piece->logs) ||
        !write_lines(piece, ".kernels", &piece->kernels))
        return false;
    g_autofree char *description = describe(piece, state);
    TABLE_ROW(rows, path, units_bytes(size).text, description);
    json_array_append_new(programs,
                          JSON_NEW(MEMBER("file", path), FIELD(piece, origin),
                                   MEMBER("state", state), MEMBER("bytes", size),
                                   MEMBER("kernels", output_json_texts(piece->kernels.list)),
                                   MEMBER("options", output_json_texts(piece->options.list))));
    return true;
}

static void advise(const GPtrArray *pieces)
{
    bool has_source = false, has_bare_binary = false;
    EACH_PTR(const struct piece, piece, pieces) {
        has_source |= g_str_equal(piece->origin, "source");
        has_bare_binary |= g_str_equal(piece->origin, "binary") && !find_source_key(piece);
    }
    g_autofree char *quoted = g_shell_quote(directory);
    if (!pieces->len)
        text_paragraph(stdout, 0, "The trace holds no program, so nothing was written.");
    if (has_bare_binary)
        text_paragraph(stdout, 0,
                       "A binary has no source in this trace. If it came from the program's cache, "
                       "clear that and record again, or save its source here under the same name "
                       "with the ending .cl.");
    if (has_source)
        text_line(stdout, 0, "Edit a source, then: ocltrace run --replace %s -- COMMAND", quoted);
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    g_autoptr(pool_owner) pool = pool_new();
    const GPtrArray *pieces = collection_gather(pool, trace);
    if (!pieces) {
        message_error(
            "the trace's logs, options and names come to over %d MiB, so nothing was written",
            COLLECTION_MOST_MIB);
        reading_close(trace);
        return STATUS_TROUBLE;
    }
    g_autoptr(table) rows = TABLE("File", ">Size", "Kernels");
    json_t *report = output_json_report(), *programs = json_array();
    json_object_set_new(report, "programs", programs);

    bool is_written = g_mkdir_with_parents(directory, 0777) == 0;
    if (!is_written)
        message_error("%s: %s", directory, g_strerror(errno));
    for (guint i = 0; is_written && i < pieces->len; i++) {
        const struct piece *piece = pieces->pdata[i];
        is_written = write_lines(piece, EDITS_BINARIES, &piece->binaries);
    }
    source_keys = g_hash_table_new_full(number_hash, g_int64_equal, g_free, g_free);
    edits_list(directory, EDITS_BINARIES, take_binaries, NULL);
    for (guint i = 0; is_written && i < pieces->len; i++)
        is_written = write_piece(pieces->pdata[i], rows, programs);

    if (is_written && invocation->json) {
        output_json_print(stdout, json_incref(report));
    } else if (is_written) {
        table_print(rows, stdout, 0);
        advise(pieces);
    }
    json_decref(report);
    g_clear_pointer(&source_keys, g_hash_table_unref);
    reading_close(trace);
    return is_written ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "extract", .purpose = "Write out each program's code, options, logs and kernels",
        .order = 120, .usage = INPUTS_USAGE, .json = true,
        .details = "A source that you have edited is never overwritten. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
