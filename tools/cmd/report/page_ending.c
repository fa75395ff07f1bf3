/* Hangs and crashes, with the way to the calls and the commands that they concern. */
#include "cmd/report/links.h"

#include "cmd/summary/summary.h"
#include "output/ending/story.h"
#include "output/words.h"

enum { MOST_ENDINGS = 4, MOST_OPEN_CALLS = 4 };

static void link_command(const struct html_page *page, const struct ending *ending,
                         const char *name)
{
    MARKUP(page->out, " <a class='place' href='#timeline' data-unfinished");
    g_string_append_printf(page->out, " data-process='%zu'", ending->process->index);
    links_slices(page->out, name, NULL, NULL);
    MARKUP(page->out, ">$</a>", name);
}

static void write_places(const struct html_page *page, const struct process_row *row)
{
    const struct ending *ending = &row->ending;
    g_autoptr(GPtrArray) commands = g_ptr_array_new();
    for (size_t i = 0; i < ending->suspects.count; i++)
        words_add(commands, ending->suspects.names[i]);
    for (size_t i = MIN(ending->chain.length, ENDING_MOST_LINKS); i-- > 0;)
        words_add(commands, ending->chain.links[i].name);
    if (!page->lod->pieces.rows->len || (!commands->len && !row->open_calls->len))
        return;
    MARKUP(page->out, "<p><span class='faint'>On the timeline:</span>");
    EACH_PTR(const char, name, commands)
        link_command(page, ending, name);
    EACH_FIRST(const struct open_call, call, row->open_calls, MOST_OPEN_CALLS) {
        int64_t since_ns = profile_open_call_ns(row, call);
        links_span_anchor(page, row->process, (struct span){since_ns, since_ns},
                          words_intern("%s in thread %u", call->function, call->thread));
    }
    MARKUP(page->out, "</p>");
}

static void write_ending(const struct html_page *page, const struct process_row *row,
                         const char *title, const char *story)
{
    GString *out = page->out;
    const struct ending *ending = &row->ending;
    MARKUP(out, "<article class='ending'><h2>$</h2>", title);
    markup_paragraph(out, "verdict", story);
    if (*story_chain(ending))
        MARKUP(out, "<pre tabindex='0'>$</pre>", story_chain(ending));
    markup_paragraph(out, "faint", story_advice(ending));
    if (story_needs_finish(ending))
        MARKUP(out, "<pre tabindex='0'>$</pre>", story_finish_command(ending));
    write_places(page, row);
    MARKUP(out, "</article>\n");
}

void page_endings(const struct html_page *page)
{
    const struct ending *sickest = profile_sickest(page->profile);
    size_t count = sickest != NULL;
    EACH_PTR(const struct process_row, row, page->profile->processes)
        if (&row->ending == sickest)
            write_ending(page, row, "What went wrong", summary_verdict(page->profile));
    EACH_PTR(const struct process_row, row, page->profile->processes)
        if (row->ending.kind != ENDING_PLAIN && &row->ending != sickest && count++ < MOST_ENDINGS)
            write_ending(page, row,
                         words_intern("In %s, pid %" G_GUINT64_FORMAT, row->process->program,
                                      row->process->pid),
                         story_of(&row->ending));
    markup_rest(page->out, count, MOST_ENDINGS, "processes that hung or crashed");
}
