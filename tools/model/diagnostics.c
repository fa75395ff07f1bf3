#include "model/diagnostics.h"

#include "trace/containers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_PLACE = 1024, /* the part of a line that is looked at */
    LONGEST_ENTRY = 1024, /* in an excerpt */
    MOST_RENAMINGS = 4096,
};

/* PoCL puts the kind before the place, and compilers built on EDG write "file", line 12. */
static const char DIAGNOSTIC[] =
    "^(?:(error|warning|note): )?\"?([^:\"]+)(?::|\", line )(\\d{1,9})(?::\\d+)?()"
    "(?: <Spelling=.*?>)?: (?:(?:fatal |catastrophic )?(error|warning|note): )?";
enum { KIND_BEFORE = 1, FILE_NAME, LINE, PLACE_END, KIND_AFTER };

/* As NVIDIA, Apple, Mesa, Intel, PoCL and AMD name it. */
static const char OWN_FILE[] = "^(<(kernel|source|stdin|program source)>|input\\.cl|\\d+|"
                               ".*/(tempfile[-_]\\w+\\.cl|CompileSource|OCL\\w+\\.cl))$";

static const char DIRECTIVE[] =
    "^[ \\t]*#[ \\t]*(?:line[ \\t]+)?(\\d{1,9})(?:[ \\t]+\"([^\"]*)\")?";

static bool matches(GRegex **regex, const char *pattern, const char *text, size_t length,
                    GMatchInfo **match)
{
    if (!*regex)
        *regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_match_full(*regex, text, (gssize)MIN(length, LONGEST_PLACE), 0, 0, match, NULL);
}

/* Where a group starts or ends, or NULL if it took no part. */
static const char *edge(const GMatchInfo *match, int group, bool is_end)
{
    int ends[2] = {-1, -1};
    g_match_info_fetch_pos(match, group, &ends[0], &ends[1]);
    return ends[0] < 0 ? NULL : g_match_info_get_string(match) + ends[is_end];
}

struct diagnostic diagnostics_parse(const char *line, size_t length)
{
    static GRegex *diagnostic, *own_file;
    g_autoptr(GMatchInfo) match = NULL;
    if (!matches(&diagnostic, DIAGNOSTIC, line, length, &match))
        return (struct diagnostic){.kind = DIAGNOSTIC_NONE};
    const char *kind =
        edge(match, edge(match, KIND_BEFORE, false) ? KIND_BEFORE : KIND_AFTER, false);
    if (!kind)
        return (struct diagnostic){.kind = DIAGNOSTIC_NONE};
    const char *file = edge(match, FILE_NAME, false), *file_end = edge(match, FILE_NAME, true);
    return (struct diagnostic){
        .kind = *kind == 'e'   ? DIAGNOSTIC_ERROR
                : *kind == 'w' ? DIAGNOSTIC_WARNING
                               : DIAGNOSTIC_NOTE,
        .file = file,
        .file_end = file_end,
        .place_end = edge(match, PLACE_END, true),
        .message = edge(match, 0, true),
        .line = (unsigned)strtoul(edge(match, LINE, false), NULL, 10),
        .is_own = matches(&own_file, OWN_FILE, file, (size_t)(file_end - file), NULL),
    };
}

/* ---- Excerpts ---- */

enum worth { OWN_ERROR, OTHER_ERROR, NO_ERROR, WORTH_COUNT };

/* An error or a warning, with the notes and the quoted code that follow it; or another line. */
struct entry {
    const char *text;
    size_t length, lines;
    enum worth worth;
    bool is_kept;
};

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return end + (*end == '\n');
}

static GArray *entries_of(const char *log)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
    struct entry *open = NULL;
    for (const char *line = log, *next; *line; line = next) {
        next = next_line(line);
        size_t length = (size_t)(next - line);
        struct diagnostic said = diagnostics_parse(line, length);
        if (open && open->length + length <= LONGEST_ENTRY &&
            (said.kind == DIAGNOSTIC_NONE || said.kind == DIAGNOSTIC_NOTE)) {
            open->length += length;
            open->lines++;
            continue;
        }
        bool is_error = said.kind ? said.kind == DIAGNOSTIC_ERROR
                                  : !!g_strstr_len(line, (gssize)length, "error");
        struct entry entry = {line, length, 1,
                              .worth = !is_error     ? NO_ERROR
                                       : said.is_own ? OWN_ERROR
                                                     : OTHER_ERROR};
        g_array_append_val(entries, entry);
        open = &g_array_index(entries, struct entry, entries->len - 1);
    }
    return entries;
}

static void append_gap(GString *text, size_t lines)
{
    if (lines)
        g_string_append_printf(text, "[%zu %s left out]\n", lines, lines == 1 ? "line" : "lines");
}

char *diagnostics_excerpt(const char *log, size_t most)
{
    if (strlen(log) <= most)
        return g_strdup(log);
    g_autoptr(GArray) entries = entries_of(log);
    size_t size = 0, missing = 0;
    for (enum worth worth = 0; worth < WORTH_COUNT; worth++)
        EACH_VAL(struct entry, entry, entries)
            if (entry->worth == worth && size < most) {
                entry->is_kept = true;
                size += MIN(entry->length, LONGEST_ENTRY);
            }
    GString *text = g_string_new(NULL);
    EACH_VAL(const struct entry, entry, entries) {
        if (!entry->is_kept) {
            missing += entry->lines;
            continue;
        }
        append_gap(text, missing);
        missing = 0;
        g_string_append_len(text, entry->text, (gssize)MIN(entry->length, LONGEST_ENTRY));
        if (entry->length > LONGEST_ENTRY)
            g_string_append(text, "...\n");
    }
    append_gap(text, missing);
    return g_string_free(text, FALSE);
}

/* ---- Lines of the source ---- */

/* A run of lines that the compiler counts from `called`. */
struct renaming {
    const char *file; /* NULL for the driver's own name */
    size_t file_length;
    unsigned called, first, count;
};

GArray *diagnostics_renamings(const char *source)
{
    static GRegex *directive;
    GArray *renamings = g_array_new(FALSE, FALSE, sizeof(struct renaming));
    struct renaming run = {.called = 1, .first = 1};
    for (const char *line = source, *next; *line && renamings->len < MOST_RENAMINGS; line = next) {
        next = next_line(line);
        run.count++;
        g_autoptr(GMatchInfo) match = NULL;
        if (line[strspn(line, " \t")] != '#' ||
            !matches(&directive, DIRECTIVE, line, (size_t)(next - line), &match))
            continue;
        run.count--; /* the directive's own line */
        g_array_append_val(renamings, run);
        run.first += run.count + 1;
        run.count = 0;
        run.called = (unsigned)strtoul(edge(match, 1, false), NULL, 10);
        if (edge(match, 2, false)) {
            run.file = edge(match, 2, false);
            run.file_length = (size_t)(edge(match, 2, true) - run.file);
        }
    }
    return g_array_append_val(renamings, run);
}

unsigned diagnostics_source_line(const GArray *renamings, const struct diagnostic *diagnostic)
{
    size_t length = (size_t)(diagnostic->file_end - diagnostic->file);
    unsigned line = 0, count = 0;
    EACH_VAL(const struct renaming, run, renamings) {
        bool is_its_file =
            run->file ? run->file_length == length && !memcmp(run->file, diagnostic->file, length)
                      : diagnostic->is_own;
        if (is_its_file && diagnostic->line >= run->called &&
            diagnostic->line - run->called < run->count) {
            line = run->first + diagnostic->line - run->called;
            count++;
        }
    }
    return count == 1 ? line : 0;
}
