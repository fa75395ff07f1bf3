/* The answers that `summary` words, in its own sentences and tables, with links to their places. */
#include "cmd/report/links.h"

#include "cmd/summary/buffer_section.h"
#include "cmd/summary/idle_section.h"
#include "cmd/summary/limits_section.h"
#include "cmd/summary/loop_section.h"
#include "output/words.h"

enum { MOST_ROWS = 50, MOST_REASONS = 10 };

/* Writes the attributes by which a row's first cell leads somewhere. */
typedef void link_row(const struct html_page *page, const void *item);

/* The table's rows are those of the first `items`. Returns how many it has. */
static guint write_table(const struct html_page *page, const table *rows, const GPtrArray *items,
                         link_row *link)
{
    GString *out = page->out;
    guint count = table_row_count(rows) - 1;
    if (!count)
        return 0;
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    for (guint column = 0; column < table_column_count(rows); column++)
        if (table_cell(rows, 0, column))
            g_ptr_array_add(titles, g_strconcat(table_is_numeric(rows, column) ? ">" : "",
                                                table_cell(rows, 0, column), NULL));
    g_ptr_array_add(titles, NULL);
    markup_open_table(out, (const char *const *)titles->pdata);
    for (guint row = 1; row <= count; row++) {
        MARKUP(out, "\n<tr>");
        for (guint column = 0; column < table_column_count(rows); column++) {
            if (!table_cell(rows, row, column))
                continue;
            MARKUP(out, "<td class='$'", table_is_numeric(rows, column) ? "number" : "text");
            if (!column && row <= items->len)
                link(page, items->pdata[row - 1]);
            MARKUP(out, ">$", table_cell(rows, row, column));
        }
    }
    markup_close_table(out, count);
    return count;
}

static void link_loop_part(const struct html_page *page, const void *item)
{
    const struct loop_part *part = item;
    const struct loop *loop = page->profile->loop;
    links_slices(page->out, part->name, NULL, NULL);
    links_span(page, loop->process, loop->example);
}

void page_loop(const struct html_page *page)
{
    const struct loop *loop = page->profile->loop;
    if (!loop)
        return;
    g_autoptr(GPtrArray) sentences = loop_sentences(page->profile);
    markup_paragraph(page->out, "", words_paragraph(sentences));
    if (page->lod->pieces.rows->len) {
        MARKUP(page->out, "<p><span class='faint'>On the timeline:</span>");
        if (span_length(loop->example))
            links_span_anchor(page, loop->process, loop->example, "One iteration");
        links_span_anchor(page, loop->process, loop->span, "The steady state");
        MARKUP(page->out, "</p>");
    }
    g_autoptr(table) rows = loop_table(page->profile, MOST_ROWS);
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    EACH_FIRST(struct loop_part, part, loop->parts, MOST_ROWS)
        g_ptr_array_add(parts, part);
    write_table(page, rows, parts, link_loop_part);
    markup_rest(page->out, loop->parts->len, MOST_ROWS, "rows");
}

static void link_limits_row(const struct html_page *page, const void *item)
{
    const struct limits_row *row = item;
    const struct machine_device *device = machines_device(page->profile->machines, row->device);
    links_kernel(page, row->name,
                 device && page->answers->limits->has_several_devices ? device->id : NULL,
                 row->code, row->kernel->build);
}

void page_limits(const struct html_page *page)
{
    const struct limits *limits = page->answers->limits;
    g_autoptr(GPtrArray) shown = limits_shown_rows(limits, MOST_ROWS);
    g_autoptr(table) rows = limits_table(limits, MOST_ROWS);
    if (!write_table(page, rows, shown, link_limits_row))
        return;
    EACH_FIRST(const struct limits_row, row, shown, MOST_REASONS)
        markup_paragraph(page->out, "reason", limits_reason(row));
    markup_paragraph(page->out, "faint", limits_footnote(limits, MOST_ROWS));
}

static void link_traffic_row(const struct html_page *page, const void *item)
{
    const struct traffic_row *row = item;
    if (row->name)
        links_object(page->out, row->process, row->name);
}

void page_buffers(const struct html_page *page)
{
    const struct traffic *traffic = page->answers->traffic;
    g_autoptr(table) rows = buffer_table(page->profile, traffic, MOST_ROWS);
    write_table(page, rows, traffic->rows, link_traffic_row);
    markup_rest(page->out, traffic->rows->len, MOST_ROWS, "rows");
}

static void link_idle_place(const struct html_page *page, const void *item)
{
    const struct idle_place *place = item;
    links_span(page, place->process, place->longest);
}

void page_host(const struct html_page *page)
{
    const struct idle *idle = page->answers->idle;
    const char *sentences = idle_sentences(page->profile, idle);
    if (!*sentences)
        return;
    markup_paragraph(page->out, "", sentences);
    g_autoptr(table) rows = idle_table(page->profile, idle, MOST_ROWS);
    guint count = write_table(page, rows, idle->places, link_idle_place);
    markup_rest(page->out, count ? idle->places->len : 0, count, "places");
    markup_paragraph(page->out, "faint", idle_footnote(page->profile, idle));
}
