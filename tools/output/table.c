#include "output/table.h"

#include "output/demangle.h"
#include "output/safe.h"
#include "output/text.h"

enum { COLUMN_GAP = 2, NARROWEST_TEXT = 12 };

struct column {
    int width, narrowest;
    bool numeric, clipped, used;
};

struct table {
    GArray *columns;
    GPtrArray *cells; /* row after row, the titles first */
    bool has_titles;
};

static struct column *column_at(const table *self, guint index)
{
    return &g_array_index(self->columns, struct column, index);
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += text_character_width(text);
    return width;
}

table *table_new(const char *const *titles)
{
    table *self = g_new0(table, 1);
    self->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
    self->cells = g_ptr_array_new_with_free_func(g_free);
    for (; *titles; titles++) {
        struct column added = {.numeric = **titles == '>', .clipped = **titles == '~'};
        char *title = safe_copy(*titles + (added.numeric || added.clipped), SAFE_LINE);
        self->has_titles |= *title != '\0';
        added.width = width_of(title);
        added.narrowest = MAX(NARROWEST_TEXT, added.width);
        g_ptr_array_add(self->cells, title);
        g_array_append_val(self->columns, added);
    }
    return self;
}

void table_add_row(table *self, const char *const *cells)
{
    for (guint i = 0; i < self->columns->len; i++) {
        char *cell = demangle_words(safe_copy(*cells ? *cells++ : "", SAFE_LINE));
        struct column *column = column_at(self, i);
        column->used |= *cell != '\0';
        column->width = MAX(column->width, width_of(cell));
        g_ptr_array_add(self->cells, cell);
    }
}

guint table_row_count(const table *self)
{
    return self->cells->len / self->columns->len;
}

guint table_column_count(const table *self)
{
    return self->columns->len;
}

bool table_is_numeric(const table *self, guint column)
{
    return column_at(self, column)->numeric;
}

const char *table_cell(const table *self, guint row, guint column)
{
    return column_at(self, column)->used ? self->cells->pdata[row * self->columns->len + column]
                                         : NULL;
}

/* A clipped column gives up more of its room than one that must show everything. */
static int spare_room(const struct column *column)
{
    int spare = column->numeric ? 0 : column->width - column->narrowest;
    return column->clipped ? 8 * spare : spare;
}

static void narrow_columns(table *self, int room)
{
    int width = -COLUMN_GAP;
    for (guint i = 0; i < self->columns->len; i++) {
        struct column *column = column_at(self, i);
        column->width = MIN(column->width, room);
        width += column->used ? column->width + COLUMN_GAP : 0;
    }
    for (; width > room; width--) {
        struct column *roomiest = column_at(self, 0);
        for (guint i = 1; i < self->columns->len; i++)
            if (spare_room(column_at(self, i)) > spare_room(roomiest))
                roomiest = column_at(self, i);
        if (spare_room(roomiest) <= 0)
            return;
        roomiest->width--;
    }
}

static void clip(char *cell, int width)
{
    static const char ellipsis[] = "...";
    if (width_of(cell) <= width)
        return;
    char *end = cell;
    for (int left = width - (int)strlen(ellipsis); (left -= text_character_width(end)) >= 0;)
        end = g_utf8_next_char(end);
    memcpy(end, ellipsis, sizeof ellipsis);
}

static void append_cell(GString *line, const struct column *column, const char *text)
{
    int blanks = MAX(column->width - width_of(text), 0), before = column->numeric ? blanks : 0;
    g_string_append_printf(line, "%*s%s%*s", before, "", text, blanks - before + COLUMN_GAP, "");
}

/* A row takes as many lines as its longest cell needs. */
static void print_row(const table *self, guint first_cell, FILE *out, int indent)
{
    char **cells = (char **)self->cells->pdata + first_cell;
    g_autofree const char **rests = g_memdup2(cells, self->columns->len * sizeof *rests);
    for (guint i = 0; i < self->columns->len; i++)
        if (column_at(self, i)->clipped)
            clip(cells[i], column_at(self, i)->width);
    for (bool more = true; more;) {
        g_autoptr(GString) line = g_string_new("");
        more = false;
        for (guint i = 0; i < self->columns->len; i++) {
            if (!column_at(self, i)->used)
                continue;
            const char *end = text_line_end(rests[i], column_at(self, i)->width, true);
            g_autofree char *piece = g_strndup(rests[i], (gsize)(end - rests[i]));
            append_cell(line, column_at(self, i), piece);
            rests[i] = end + strspn(end, " ");
            more |= *rests[i] != '\0';
        }
        fprintf(out, "%*s%s%s%s\n", indent, "", first_cell ? "" : text_colour(out, TEXT_FAINT),
                g_strchomp(line->str), first_cell ? "" : text_colour(out, TEXT_PLAIN));
    }
}

void table_print(table *self, FILE *out, int indent)
{
    if (self->cells->len == self->columns->len)
        return;
    narrow_columns(self, text_width(out) - indent);
    for (guint i = self->has_titles ? 0 : self->columns->len; i < self->cells->len;
         i += self->columns->len)
        print_row(self, i, out, indent);
}

void table_print_section(table *self, FILE *out, int indent, const char *heading)
{
    if (self->cells->len == self->columns->len)
        return;
    if (heading)
        text_heading(out, "%s", heading);
    else
        fputc('\n', out);
    table_print(self, out, indent);
}

void table_free(table *self)
{
    g_ptr_array_unref(self->cells);
    g_array_unref(self->columns);
    g_free(self);
}
