/* Tables that fit the width of text.h. Cells are made safe and demangled, and long ones wrap.
 *
 *     g_autoptr(table) kernels = TABLE("Kernel", ">Launches");
 *     TABLE_ROW(kernels, kernel->name, units_count(kernel->launches).text);
 *     table_print(kernels, stdout, TEXT_INDENT);
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct table table;

/* A title that opens with '>' is that of a column of numbers, aligned to the right; with '~', of
 * one whose long cells are clipped instead of wrapped. A column whose cells are all "" is left out.
 */
#define TABLE(...) table_new((const char *const[]){__VA_ARGS__, NULL})
#define TABLE_ROW(table, ...) table_add_row(table, (const char *const[]){__VA_ARGS__, NULL})

table *table_new(const char *const *titles);
void table_add_row(table *self, const char *const *cells);

/* For showing it in another way. Row 0 has the titles, and a column that is left out gives NULL. */
guint table_row_count(const table *self);
guint table_column_count(const table *self);
bool table_is_numeric(const table *self, guint column);
const char *table_cell(const table *self, guint row, guint column);

/* Prints nothing for a table with no rows, and no titles if all are empty. */
void table_print(table *self, FILE *out, int indent);
/* The same under a heading, or for NULL after an empty line. */
void table_print_section(table *self, FILE *out, int indent, const char *heading);
void table_free(table *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table, table_free)
