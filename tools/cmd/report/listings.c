#include "cmd/report/listings.h"

#include "cmd/report/links.h"
#include "model/diagnostics.h"

enum {
    MOST_LISTED_ERRORS = 8,
    LONGEST_MESSAGE = 300,
    MOST_WANTED = 32,
    LINES_AROUND = 3,
    LONGEST_LATE_LINE = 200,
    LONGEST_FAILED_SOURCE = 8 << 20,
};

struct listings listings_open(const struct html_page *page, const struct build_cost *cost,
                              size_t most_bytes)
{
    struct listings listings = {page, .wanted = g_array_new(FALSE, FALSE, sizeof(unsigned))};
    const char *id = links_source_id(page, cost->build);
    const struct ocltrace_process *process = cost->catalog->process;
    if (!id || !ocltrace_blob_size(process, cost->build->program->blob, &listings.source_size))
        return listings;
    size_t length = MIN(listings.source_size,
                        cost->build->status == BUILD_ERROR ? LONGEST_FAILED_SOURCE : most_bytes);
    listings.source_id = id;
    listings.source = g_malloc0(length + 1);
    ocltrace_blob_read(process, cost->build->program->blob, 0, listings.source, length);
    return listings;
}

void listings_close(struct listings *listings)
{
    g_clear_pointer(&listings->renamings, g_array_unref);
    g_array_unref(listings->wanted);
    g_free(listings->source);
}

static size_t length_of_line(const char *line)
{
    const char *end = strchrnul(line, '\n');
    return (size_t)(end - line) + (*end == '\n');
}

static unsigned source_line(struct listings *listings, const struct diagnostic *said)
{
    if (!said->kind || !listings->source)
        return 0;
    if (!listings->renamings)
        listings->renamings = diagnostics_renamings(listings->source);
    return diagnostics_source_line(listings->renamings, said);
}

static void open_link(const struct listings *listings, GString *out, unsigned line)
{
    MARKUP(out, "<a href='#$'", listings->source_id);
    g_string_append_printf(out, " data-line='%u'>", line);
}

static void list_error(const struct listings *listings, GString *errors, unsigned number,
                       const char *message)
{
    MARKUP(errors, "<li>");
    open_link(listings, errors, number);
    g_string_append_printf(errors, "Line %u</a> ", number);
    markup_text(errors, message, MIN(strcspn(message, "\n"), LONGEST_MESSAGE));
}

void listings_write_log(struct listings *listings, const char *log)
{
    g_autoptr(GString) errors = g_string_new(NULL), text = g_string_new(NULL);
    size_t error_count = 0;
    for (size_t length; *log; log += length) {
        length = length_of_line(log);
        struct diagnostic said = diagnostics_parse(log, length);
        unsigned number = source_line(listings, &said);
        if (!number) {
            markup_text(text, log, length);
            continue;
        }
        markup_text(text, log, (size_t)(said.file - log));
        open_link(listings, text, number);
        markup_text(text, said.file, (size_t)(said.place_end - said.file));
        MARKUP(text, "</a>");
        markup_text(text, said.place_end, (size_t)(log + length - said.place_end));
        if (said.kind != DIAGNOSTIC_ERROR)
            continue;
        if (error_count++ < MOST_LISTED_ERRORS)
            list_error(listings, errors, number, said.message);
        if (listings->wanted->len < MOST_WANTED)
            g_array_append_val(listings->wanted, number);
    }
    GString *out = listings->page->out;
    if (error_count > MOST_LISTED_ERRORS)
        MARKUP(errors, "<li class='faint'>$ more in the log",
               units_count(error_count - MOST_LISTED_ERRORS).text);
    if (error_count)
        g_string_append_printf(out, "<ul class='errors' aria-label='Errors in the source'>%s</ul>",
                               errors->str);
    g_string_append_printf(out, "<pre tabindex='0'>%s</pre>", text->str);
}

static bool is_wanted(const GArray *wanted, unsigned line)
{
    EACH_VAL(const unsigned, each, wanted)
        if (line + LINES_AROUND >= *each && line <= *each + LINES_AROUND)
            return true;
    return false;
}

/* The style numbers each <i>, unless it has a number of its own. */
void listings_write_source(struct listings *listings, size_t room)
{
    GString *out = listings->page->out;
    size_t start = out->len, written = 0, length;
    unsigned number = 1;
    MARKUP(out, "<pre class='listing' id='$' tabindex='0'>", listings->source_id);
    for (const char *line = listings->source; *line; line += length, number++) {
        size_t shown;
        length = length_of_line(line);
        if (out->len - start < room) {
            g_string_append(out, "<i></i>");
            shown = MIN(length, room);
        } else if (is_wanted(listings->wanted, number)) {
            g_string_append_printf(out, "<i data-number='%u'></i>", number);
            shown = MIN(length, LONGEST_LATE_LINE);
        } else {
            continue;
        }
        markup_text(out, line, shown);
        if (shown < length)
            MARKUP(out, "…\n");
        written += shown;
    }
    MARKUP(out, "</pre>");
    if (written < listings->source_size)
        MARKUP(out,
               "<p class='faint'>$ more are left out; <code>ocltrace extract</code> writes it "
               "all.</p>",
               units_bytes(listings->source_size - written).text);
}
