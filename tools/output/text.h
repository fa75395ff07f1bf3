/* Prose for people. Everything that these functions print is made safe first.
 * Paragraphs and headings show mangled names demangled. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { TEXT_COLUMNS = 100, TEXT_INDENT = 2 };

enum text_style { TEXT_PLAIN, TEXT_STRONG, TEXT_FAINT, TEXT_GOOD, TEXT_WARNING, TEXT_BAD };

/* A paragraph, wrapped between words. Every line starts with `indent` blanks. */
#define text_paragraph(out, ...) text_styled(out, TEXT_PLAIN, __VA_ARGS__)
G_GNUC_PRINTF(4, 5)
void text_styled(FILE *out, enum text_style style, int indent, const char *format, ...);

/* A paragraph that hangs from a label, such as "warning: " or "- ". */
G_GNUC_PRINTF(5, 6)
void text_item(FILE *out, enum text_style label_style, int indent, const char *label,
               const char *format, ...);

/* One line that is never wrapped, such as a command to copy. */
G_GNUC_PRINTF(3, 4) void text_line(FILE *out, int indent, const char *format, ...);

/* An empty line, then a title. */
G_GNUC_PRINTF(2, 3) void text_heading(FILE *out, const char *format, ...);

/* A log or a source, line by line. After `most_lines`, unless that is 0, the rest are counted. */
void text_block(FILE *out, int indent, const char *text, size_t most_lines);

/* Counts the rows beyond `most_rows`, if any, and says that --all shows them. */
void text_rest(FILE *out, size_t count, size_t most_rows);

int text_character_width(const char *at);

/* Where the first line of safe text ends, in `room` columns, which are at least two. */
const char *text_line_end(const char *text, int room, bool split_words);

/* TEXT_COLUMNS, or less on a narrow terminal. */
int text_width(FILE *out);

/* The sequence that turns a style on, or for TEXT_PLAIN off; "" where colour is not wanted. */
const char *text_colour(FILE *out, enum text_style style);

static inline const char *text_plural(guint64 count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}
