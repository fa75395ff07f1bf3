/* The frame that the scripts draw the timeline in, and what it lacks. */
#include "cmd/report/sections.h"

#include "output/text.h"

static const char FRAME[] =
    "<div class='tools'><span id='found' hidden><span id='found-text' role='status'></span>"
    "<button id='found-previous' aria-label='Previous match'>‹</button>"
    "<button id='found-next' aria-label='Next match'>›</button>"
    "<button id='found-end' aria-label='End the search'>×</button></span>"
    "<button id='zoom-all'>Whole run</button><button id='zoom-work'>Device work</button>"
    "<button id='zoom-stretch' hidden>Exact stretch</button>"
    "<button id='zoom-out' aria-label='Zoom out'>−</button>"
    "<button id='zoom-in' aria-label='Zoom in'>+</button></div>\n"
    "<div id='frame' tabindex='0' role='application' aria-label='Timeline' "
    "aria-describedby='keys'><div><canvas id='canvas'></canvas></div></div>"
    "<div id='tip' aria-hidden='true'></div>\n"
    "<aside id='pin' aria-label='The pinned slice' hidden><div class='pin-head'>"
    "<p id='pin-title' role='status'></p><div class='tools'><button id='pin-back'>Back</button>"
    "<button id='pin-previous' aria-label='Previous in its row'>‹</button>"
    "<button id='pin-next' aria-label='Next in its row'>›</button>"
    "<button id='pin-fit'>Fit</button><button id='pin-close' aria-label='Unpin'>×</button>"
    "</div></div><div id='pin-body' tabindex='0'></div></aside>\n"
    "<ul class='legend'><li class='calls'>Call<li class='waits'>Waiting call"
    "<li class='builds'>Build<li class='kernels'>Kernel, coloured as in its table"
    "<li class='transfers'>Transfer<li class='tracer'>ocltrace's own work"
    "<li class='failed'>Failed or unfinished</ul>"
    "<noscript><p>The timeline needs JavaScript.</p></noscript>"
    "<p id='touches' class='faint'>Tap to pin, drag to move, pinch to zoom.</p>"
    "<p id='keys' class='faint'>Click to pin, drag to move, <kbd>Ctrl</kbd> + wheel to zoom. "
    "Keys: <kbd>←</kbd> <kbd>→</kbd> <kbd>↑</kbd> <kbd>↓</kbd> pin, <kbd>Enter</kbd> fit, "
    "<kbd>E</kbd> enqueue, <kbd>B</kbd> what it was behind, <kbd>Backspace</kbd> back, "
    "<kbd>N</kbd> next match, <kbd>+</kbd> <kbd>−</kbd> zoom, <kbd>A</kbd> <kbd>D</kbd> move, "
    "<kbd>0</kbd> reset.</p><p id='left-out' class='faint' hidden></p>\n";

static void tell_of_grains(GString *out, const struct pieces *pieces)
{
    uint64_t commands_ns = pieces->commands.grain_ns, calls_ns = pieces->others.grain_ns;
    if (!commands_ns && !calls_ns)
        return;
    MARKUP(out, "<p class='faint'>Neighbouring ");
    if (calls_ns)
        MARKUP(out, "calls shorter than $$", units_time(calls_ns).text, commands_ns ? " and " : "");
    if (commands_ns)
        MARKUP(out, "commands shorter than $", units_time(commands_ns).text);
    MARKUP(out,
           " are drawn together, as high as they are busy. <code>ocltrace report --from T --to "
           "T</code> gives each of them.</p>\n");
}

static void tell_of_window(GString *out, const struct lod_timeline *lod)
{
    struct span window = lod->window;
    if (window.start_ns || window.end_ns != INT64_MAX)
        MARKUP(out,
               "<p class='faint'>The timeline runs from $ to $$. The rest of the page covers the "
               "whole run.</p>\n",
               units_time((uint64_t)window.start_ns).text,
               window.end_ns == INT64_MAX ? "the end" : units_time((uint64_t)window.end_ns).text,
               lod->pieces.rows->len ? "" : ", where nothing happened");
}

void page_timeline(const struct html_page *page)
{
    const struct lod_timeline *lod = page->lod;
    if (lod->pieces.rows->len)
        g_string_append(page->out, FRAME);
    tell_of_window(page->out, lod);
    if (!lod->pieces.rows->len)
        return;
    tell_of_grains(page->out, &lod->pieces);
    struct tally work = profile_all_work(page->profile);
    uint64_t untimed = work.outcomes[WORK_UNWATCHED] + work.outcomes[WORK_UNTIMED];
    if (untimed)
        MARKUP(page->out,
               "<p class='faint'>The queues are busier than they look: $ $ no device times.</p>\n",
               units_count(untimed).text, text_plural(untimed, "command has", "commands have"));
    markup_rest(page->out, lod->hidden_processes, 0, "processes");
}
