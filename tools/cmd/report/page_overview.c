/* The top of the page: verdicts, the split of wall time, the timeline's frame, and findings. */
#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"
#include "model/warnings.h"
#include "output/text.h"

enum { MOST_FINDINGS = 100, MOST_NOTES = 20 };

static void write_paragraph(GString *out, const char *class, const char *text)
{
    MARKUP(out, "<p class='$'>", class);
    markup_prose(out, text);
    MARKUP(out, "</p>\n");
}

static void write_split(GString *out, const struct profile *profile)
{
    const struct time_split *split = &profile->split;
    if (!split->wall_ns)
        return;
    g_autoptr(GString) legend = g_string_new(NULL);
    uint64_t before_ns = 0;
    MARKUP(out, "<svg class='split' viewBox='0 0 10000 1' preserveAspectRatio='none' "
                "aria-hidden='true'>");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        uint64_t ns = split->phase_ns[phase];
        if (!ns)
            continue;
        double scale = 10000 / (double)split->wall_ns;
        g_string_append_printf(out, "<rect class='%s' x='%.0f' width='10000' height='1'/>",
                               time_split_word(phase), (double)before_ns * scale);
        MARKUP(legend, "<li class='$'>$ <b>$</b> <span class='faint'>$</span>",
               time_split_word(phase), summary_phase_title(phase),
               units_share(ns, split->wall_ns).text, units_time(ns).text);
        before_ns += ns;
    }
    g_string_append_printf(out, "</svg><ul class='legend' aria-label='Wall time'>%s</ul>\n",
                           legend->str);
}

static void write_note(GString *out, const char *tag, const char *text, const char *ending)
{
    MARKUP(out, "<p class='notice $'><b class='tag'>$</b> ", tag, tag);
    markup_prose(out, text);
    MARKUP(out, "$</p>\n", ending);
}

static void write_notes(const struct html_page *page)
{
    g_autoptr(GArray) warnings = summary_warnings(page->profile);
    EACH_VAL(const struct warning, warning, page->warnings)
        write_note(page->out, "warning", warning->message, ".");
    for (guint i = 0; i < MIN(warnings->len, MOST_NOTES); i++)
        write_note(page->out, "note", g_array_index(warnings, struct warning, i).message, "");
    markup_rest(page->out, warnings->len, MOST_NOTES, "notes");
}

static void write_verdict(GString *out, const char *title, const char *verdict)
{
    MARKUP(out, "<article><h2>$</h2>", title);
    write_paragraph(out, "verdict", verdict);
    MARKUP(out, "</article>");
}

void page_verdicts(const struct html_page *page)
{
    const char *problems = check_verdict(page->check);
    MARKUP(page->out, "<div class='verdicts'>");
    bool is_sick = profile_sickest(page->profile);
    if (is_sick)
        write_verdict(page->out, "What went wrong", summary_verdict(page->profile));
    write_verdict(page->out, "Which device", page->audit->verdict);
    if (!is_sick)
        write_verdict(page->out, "Where the time went", summary_verdict(page->profile));
    write_verdict(page->out, "Errors and waste", problems);
    MARKUP(page->out, "</div>\n");
    write_split(page->out, page->profile);
    write_notes(page);
}

void page_timeline(const struct html_page *page)
{
    const struct lod_timeline *lod = page->lod;
    if (!lod->rows->len)
        return;
    MARKUP(page->out,
           "<div class='tools'><button id='zoom-all'>Whole run</button>"
           "<button id='zoom-work'>Device work</button>"
           "<button id='zoom-out' aria-label='Zoom out'>−</button>"
           "<button id='zoom-in' aria-label='Zoom in'>+</button></div>\n"
           "<div id='frame' tabindex='0' role='application' aria-label='Timeline' "
           "aria-describedby='keys'><div><canvas id='canvas'></canvas></div></div>"
           "<div id='tip' role='status'></div>\n"
           "<ul class='legend'><li class='calls'>Call<li class='waits'>Waiting call"
           "<li class='builds'>Build<li class='kernels'>Kernel, coloured as in its table"
           "<li class='transfers'>Transfer<li class='tracer'>ocltrace's own work"
           "<li class='failed'>Failed or unfinished</ul>"
           "<noscript><p>The timeline needs JavaScript.</p></noscript>"
           "<p id='keys' class='faint'>Drag to move; double-click or <kbd>Ctrl</kbd> + wheel to "
           "zoom. Keys: <kbd>←</kbd> <kbd>→</kbd> <kbd>↑</kbd> <kbd>↓</kbd> select, "
           "<kbd>Enter</kbd> fit, <kbd>+</kbd> <kbd>−</kbd> zoom, <kbd>A</kbd> <kbd>D</kbd> move, "
           "<kbd>0</kbd> reset.</p>\n");
    if (lod->grain_ns)
        MARKUP(page->out,
               "<p class='faint'>Neighbours shorter than $ are drawn together, as high as they are "
               "busy. <code>ocltrace export --from T --to T</code> gives each of them.</p>\n",
               units_time(lod->grain_ns).text);
    struct tally work = profile_all_work(page->profile);
    uint64_t untimed = work.outcomes[WORK_UNWATCHED] + work.outcomes[WORK_UNTIMED];
    if (untimed)
        MARKUP(page->out,
               "<p class='faint'>The queues are busier than they look: $ $ no device times.</p>\n",
               units_count(untimed).text, text_plural(untimed, "command has", "commands have"));
    markup_rest(page->out, lod->hidden_processes, 0, "processes");
}

static void write_finding(GString *out, const struct finding *finding)
{
    const char *severity = findings_word(finding->severity);
    MARKUP(out, "<div class='finding $'><p><b class='tag'>$</b> ", severity, severity);
    markup_prose(out, finding->message);
    MARKUP(out, " <code class='faint'>[$]</code></p>", finding->id);
    if (finding->evidence)
        MARKUP(out, "<pre tabindex='0'>$</pre>", finding->evidence);
    if (finding->fix)
        write_paragraph(out, "faint", finding->fix);
    if (finding->command)
        MARKUP(out, "<pre tabindex='0'>$</pre>", finding->command);
    MARKUP(out, "</div>\n");
}

void page_findings(const struct html_page *page)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    const GPtrArray *checked = check_findings(page->check);
    /* Of some things, such as a failed build, both commands tell. */
    EACH_PTR(struct finding, finding, page->audit->findings)
        if (!findings_find(checked, finding->id))
            g_ptr_array_add(all, finding);
    g_ptr_array_extend(all, (GPtrArray *)checked, NULL, NULL);
    const GPtrArray *limits = check_warnings(page->check);
    const GPtrArray *advice = page->audit->advice;

    g_autoptr(GPtrArray) sorted = findings_sorted(all);
    EACH_FIRST(const struct finding, finding, sorted, MOST_FINDINGS)
        write_finding(page->out, finding);
    markup_rest(page->out, all->len, MOST_FINDINGS, "findings");
    EACH_FIRST(const struct audit_advice, item, advice, MOST_NOTES)
        MARKUP(page->out, "<p>$:</p><pre tabindex='0'>$</pre>\n", item->purpose, item->command);
    for (guint i = 0; i < MIN(limits->len, MOST_NOTES); i++)
        write_note(page->out, "check", limits->pdata[i], "");
}
