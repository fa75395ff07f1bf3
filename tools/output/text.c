#include "output/text.h"

#include "output/demangle.h"
#include "output/safe.h"
#include "output/units.h"

#include <sys/ioctl.h>
#include <unistd.h>

enum { NARROWEST = 60 };

int text_width(FILE *out)
{
    struct winsize size;
    if (ioctl(fileno(out), TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return TEXT_COLUMNS;
    return CLAMP(size.ws_col, NARROWEST, TEXT_COLUMNS);
}

const char *text_colour(FILE *out, enum text_style style)
{
    static const char *const sequences[] = {
        [TEXT_PLAIN] = "\33[0m", [TEXT_STRONG] = "\33[1m",     [TEXT_FAINT] = "\33[2m",
        [TEXT_GOOD] = "\33[32m", [TEXT_WARNING] = "\33[1;33m", [TEXT_BAD] = "\33[1;31m"};
    const char *refusal = g_getenv("NO_COLOR");
    bool wanted = !(refusal && *refusal) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return wanted && isatty(fileno(out)) ? sequences[style] : "";
}

int text_character_width(const char *at)
{
    if (*at >= ' ' && *at <= '~')
        return 1;
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

/* As in "1.07 s". */
static bool joins_unit(const char *blank)
{
    size_t length = strcspn(blank + 1, " .,:)");
    return g_ascii_isdigit(blank[-1]) && g_ascii_isalpha(blank[1]) && length <= strlen("GB/s");
}

const char *text_line_end(const char *text, int room, bool split_words)
{
    const char *end = NULL;
    for (const char *at = text;; at = g_utf8_next_char(at)) {
        if (room < 0 && end)
            return end;
        if (room < 0 && split_words)
            return g_utf8_prev_char(at);
        if (!*at)
            return at;
        if (*at == ' ' && at > text && !joins_unit(at))
            end = at;
        room -= text_character_width(at);
    }
}

/* The first line's indent is already written. */
static void wrap(FILE *out, enum text_style style, int indent, const char *safe)
{
    g_autofree char *readable = demangle_words(g_strdup(safe));
    const char *text = readable;
    int room = text_width(out) - indent;
    const char *on = style ? text_colour(out, style) : "";
    const char *off = style ? text_colour(out, TEXT_PLAIN) : "";
    for (int blanks = 0;; blanks = indent) {
        const char *end = text_line_end(text, room, false);
        fprintf(out, "%*s%s%.*s%s\n", blanks, "", on, (int)(end - text), text, off);
        text = end + strspn(end, " ");
        if (!*text)
            return;
    }
}

void text_styled(FILE *out, enum text_style style, int indent, const char *format, ...)
{
    SAFE_FORMAT(text, format);
    fprintf(out, "%*s", indent, "");
    wrap(out, style, indent, text);
}

void text_item(FILE *out, enum text_style label_style, int indent, const char *label,
               const char *format, ...)
{
    SAFE_FORMAT(text, format);
    g_autofree char *safe_label = safe_copy(label, SAFE_LINE);
    fprintf(out, "%*s%s%s%s", indent, "", text_colour(out, label_style), safe_label,
            text_colour(out, TEXT_PLAIN));
    wrap(out, TEXT_PLAIN, indent + (int)g_utf8_strlen(safe_label, -1), text);
}

void text_line(FILE *out, int indent, const char *format, ...)
{
    SAFE_FORMAT(text, format);
    fprintf(out, "%*s%s\n", indent, "", text);
}

void text_heading(FILE *out, const char *format, ...)
{
    SAFE_FORMAT(text, format);
    fputc('\n', out);
    wrap(out, TEXT_STRONG, 0, text);
}

void text_block(FILE *out, int indent, const char *text, size_t most_lines)
{
    g_autofree char *safe = g_strchomp(safe_copy(text, SAFE_LINES));
    size_t lines = 0;
    for (const char *line = safe; *line; lines++) {
        int length = (int)strcspn(line, "\n");
        if (!most_lines || lines < most_lines)
            fprintf(out, "%*s%.*s\n", length ? indent : 0, "", length, line);
        line += length + (line[length] == '\n');
    }
    if (most_lines && lines > most_lines)
        text_styled(out, TEXT_FAINT, indent, "(%zu more %s)", lines - most_lines,
                    text_plural(lines - most_lines, "line", "lines"));
}

void text_rest(FILE *out, size_t count, size_t most_rows)
{
    if (count > most_rows)
        text_styled(out, TEXT_FAINT, TEXT_INDENT, "and %s more, which --all shows",
                    units_count(count - most_rows).text);
}
