#include "cmd/report/markup.h"

#include "output/demangle.h"
#include "output/safe.h"

#include <inttypes.h>

enum { LONGEST_TEXT = 4000 };

static bool is_plain(const char *text, size_t length)
{
    for (const char *at = text; at < text + length; at++)
        if (!(g_ascii_isprint(*at) || *at == '\n') || *at == '<' || *at == '>' || *at == '&' ||
            *at == '\'' || *at == '"')
            return false;
    return true;
}

void markup_text(GString *out, const char *text, size_t length)
{
    if (is_plain(text, length)) {
        g_string_append_len(out, text, (gssize)length);
        return;
    }
    g_autoptr(GString) safe = g_string_new(NULL);
    safe_append(safe, text, (gssize)length, SAFE_LINES);
    g_autofree char *escaped = g_markup_escape_text(safe->str, (gssize)safe->len);
    g_string_append(out, escaped);
}

void markup_fill(GString *out, const char *pattern, const char *const *texts)
{
    for (const char *hole; *texts; pattern = hole + 1, texts++) {
        hole = strchr(pattern, '$');
        g_assert(hole);
        size_t length = strnlen(*texts, LONGEST_TEXT);
        g_string_append_len(out, pattern, hole - pattern);
        g_autofree char *readable = demangle_words(g_strndup(*texts, length));
        markup_text(out, readable, strlen(readable));
        if ((*texts)[length])
            g_string_append(out, "…");
    }
    g_assert(!strchr(pattern, '$'));
    g_string_append(out, pattern);
}

void markup_prose(GString *out, const char *text)
{
    g_autofree char *start = g_strndup(text, strnlen(text, LONGEST_TEXT + 1));
    g_auto(GStrv) parts = g_strsplit(start, "`", -1);
    for (size_t i = 0; parts[i]; i++)
        markup_fill(out,
                    i % 2 == 0     ? "$"
                    : parts[i + 1] ? "<code>$</code>"
                                   : "`$",
                    (const char *const[]){parts[i], NULL});
}

void markup_paragraph(GString *out, const char *class, const char *text)
{
    if (!text || !*text)
        return;
    MARKUP(out, "<p class='$'>", class);
    markup_prose(out, text);
    MARKUP(out, "</p>\n");
}

void markup_note(GString *out, const char *tag, const char *text, const char *ending)
{
    MARKUP(out, "<p class='notice $'><b class='tag'>$</b> ", tag, tag);
    markup_prose(out, text);
    MARKUP(out, "$</p>\n", ending);
}

void markup_open_table(GString *out, const char *const *titles)
{
    MARKUP(out, "<div class='table' tabindex='0'><table><thead><tr>");
    for (; *titles; titles++) {
        bool is_number = **titles == '>';
        MARKUP(out, "<th scope='col' class='$'><button>$</button>", is_number ? "number" : "text",
               *titles + is_number);
    }
    MARKUP(out, "<tbody>");
}

void markup_close_table(GString *out, size_t row_count)
{
    MARKUP(out, "</table></div>\n");
    markup_rest(out, row_count, MARKUP_MOST_ROWS, "rows");
}

void markup_cells(GString *out, const struct unit_text *cells, size_t count)
{
    for (const struct unit_text *cell = cells; cell < cells + count; cell++) {
        if (*cell->text)
            g_string_append_printf(out, "<td data-value='%" PRIu64 "'>", cell->number);
        else
            MARKUP(out, "<td data-value='-1'>");
        MARKUP(out, "$", cell->text);
    }
}

void markup_rest(GString *out, size_t count, size_t most, const char *things)
{
    if (count > most)
        MARKUP(out, "<p class='faint'>Left out to keep the page small: $ more $.</p>\n",
               units_count(count - most).text, things);
}
