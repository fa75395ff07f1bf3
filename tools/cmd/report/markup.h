/* The one way by which text reaches the page. Each $ of a pattern becomes the next string, made
 * safe, escaped, and cut short if it is very long. Patterns are literals, and quote attributes.
 *
 *     MARKUP(out, "<h3 title='$'>$</h3>", device->vendor, device->name);
 */
#pragma once

#include "output/units.h"

#include <glib.h>
#include <stdbool.h>

#define MARKUP(out, pattern, ...) \
    markup_fill(out, "" pattern, (const char *const[]){NULL, ##__VA_ARGS__, NULL} + 1)

void markup_fill(GString *out, const char *pattern, const char *const *texts); /* ends with NULL */

/* Sentences, in which `this` is code. */
void markup_prose(GString *out, const char *text);
void markup_paragraph(GString *out, const char *class, const char *text); /* nothing for no text */
void markup_note(GString *out, const char *tag, const char *text, const char *ending);

/* Text of any length, for within <pre>. */
void markup_text(GString *out, const char *text, size_t length);

/* A sortable table. A title that opens with '>' is that of a column of numbers. Rows open with
 * <tr>, and a table shows at most MARKUP_MOST_ROWS of them. */
enum { MARKUP_MOST_ROWS = 500 };
#define MARKUP_TABLE(out, ...) markup_open_table(out, (const char *const[]){__VA_ARGS__, NULL})
void markup_open_table(GString *out, const char *const *titles);
void markup_close_table(GString *out, size_t row_count);

/* Cells of numbers, which show their text and sort by their number. An empty one sorts lowest. */
#define MARKUP_CELLS(out, ...)                                 \
    markup_cells(out, (const struct unit_text[]){__VA_ARGS__}, \
                 G_N_ELEMENTS(((const struct unit_text[]){__VA_ARGS__})))
void markup_cells(GString *out, const struct unit_text *cells, size_t count);

/* Says how many of `count` things there were beyond the first `most`, if any. */
void markup_rest(GString *out, size_t count, size_t most, const char *things);
