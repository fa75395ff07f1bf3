#include "trace/includes.h"

#include "common/programs/directives.h"
#include "trace/order.h"

#include <glib.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, DEEPEST = 200 };

struct link {
    uint64_t from, line, file;
};

struct file {
    char *name, *text;
    unsigned open_count;
};

struct expansion {
    GArray *files; /* the source comes first */
    GArray *links; /* in order */
    GString *out;
};

static gint order_links(gconstpointer left, gconstpointer right)
{
    const struct link *a = left, *b = right;
    return a->from != b->from ? ORDER(a->from, b->from) : ORDER(a->line, b->line);
}

static void clear_file(void *file)
{
    g_free(((struct file *)file)->name);
    g_free(((struct file *)file)->text);
}

/* A name only labels the compiler's messages, so it is cut down to what is safe in a string. */
static bool load_files(GArray *files, const struct ocltrace_process *process,
                       const struct ocltrace_note *note)
{
    uint64_t size, total = 0;
    const struct ocltrace_field *path = NULL, *blob = NULL;
    while ((path = ocltrace_field(note, "path", path))) {
        if (!(blob = ocltrace_field(note, "blob", path)) ||
            !ocltrace_blob_size(process, blob->number, &size) || size > MOST_BYTES - total)
            return false;
        total += size;
        struct file file = {g_path_get_basename(path->text), g_malloc0((size_t)size + 1), 0};
        g_strcanon(file.name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
        g_array_append_val(files, file);
        if (ocltrace_blob_read(process, blob->number, 0, file.text, (size_t)size) != size)
            return false;
    }
    return true;
}

static void load_links(GArray *links, const struct ocltrace_note *note, guint file_count)
{
    for (const struct ocltrace_field *from = NULL; (from = ocltrace_field(note, "from", from));) {
        if (from + 2 >= note->fields + note->field_count)
            break;
        struct link link = {from[0].number, from[1].number, from[2].number};
        if (link.file && link.file < file_count)
            g_array_append_val(links, link);
    }
    g_array_sort(links, order_links);
}

static bool is_pragma_once(const struct directive *at)
{
    return directives_is(at, "pragma") && at->operand.length == strlen("once") &&
           g_str_has_prefix(at->operand.text, "once");
}

/* A file that includes itself does so behind a guard, and then the compiler skips the error. */
static void paste(struct expansion *expansion, guint number, unsigned depth)
{
    struct file *file = &g_array_index(expansion->files, struct file, number);
    GString *out = expansion->out;
    if (file->open_count > 1 || depth > DEEPEST) {
        g_string_append_printf(out, "#error %s is included too deeply to be replayed", file->name);
        return;
    }
    file->open_count++;
    if (number)
        g_string_append_printf(out, "#ifndef OCLTRACE_ONCE_%u\n#line 1 \"%s\"\n", number,
                               file->name);
    const char *rest = directives_skip_mark(file->text);
    for (struct directive at = {.end = rest}; out->len <= MOST_BYTES && directives_next(&at);) {
        guint index;
        bool is_linked = directives_is(&at, "include") &&
                         g_array_binary_search(expansion->links, &(struct link){number, at.line, 0},
                                               order_links, &index);
        if (!is_linked && !(number && is_pragma_once(&at)))
            continue;
        g_string_append_len(out, rest, at.start - rest);
        rest = at.end;
        if (is_linked) {
            paste(expansion, (guint)g_array_index(expansion->links, struct link, index).file,
                  depth + 1);
            g_string_append_printf(out, "\n#line %zu \"%s\"\n", at.line, file->name);
        } else {
            g_string_append_printf(out, "#define OCLTRACE_ONCE_%u", number);
        }
    }
    g_string_append(out, rest);
    g_string_append(out, number ? "\n\n#endif" : "");
    file->open_count--;
}

char *includes_expand(const struct ocltrace_facts *facts, uint64_t build, const char *source,
                      size_t *size)
{
    const struct ocltrace_note *note = ocltrace_note_by_id(facts, "includes", build);
    if (!note)
        return NULL;
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(struct file));
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct link));
    g_array_set_clear_func(files, clear_file);
    struct file first = {g_strdup("source"), g_strdup(source), 0};
    g_array_append_val(files, first);
    if (!load_files(files, ocltrace_facts_process(facts), note))
        return NULL;
    load_links(links, note, files->len);
    struct expansion expansion = {files, links, g_string_new(NULL)};
    paste(&expansion, 0, 0);
    bool is_too_long = expansion.out->len > MOST_BYTES;
    if (!is_too_long)
        *size = expansion.out->len;
    return g_string_free(expansion.out, is_too_long);
}
