/* The top of the page: verdicts, the split of wall time, and notes on the trace. */
#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"
#include "model/warnings.h"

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

static void write_notes(const struct html_page *page)
{
    g_autoptr(GArray) warnings = summary_warnings(page->profile);
    EACH_VAL(const struct warning, warning, page->warnings)
        markup_note(page->out, "warning", warning->message, ".");
    for (guint i = 0; i < MIN(warnings->len, PAGE_MOST_NOTES); i++)
        markup_note(page->out, "note", g_array_index(warnings, struct warning, i).message, "");
    markup_rest(page->out, warnings->len, PAGE_MOST_NOTES, "notes");
}

static void write_verdict(GString *out, const char *title, const char *verdict)
{
    MARKUP(out, "<article><h2>$</h2>", title);
    markup_paragraph(out, "verdict", verdict);
}

/* It counts all that the page shows as a finding or a warning. */
static void write_problems(const struct html_page *page)
{
    struct finding warning = {.severity = FINDING_WARNING};
    g_autoptr(GPtrArray) all = page_all_findings(page);
    bool has_section = all->len;
    for (guint i = 0; i < page->warnings->len; i++)
        g_ptr_array_add(all, &warning);
    write_verdict(page->out, "Errors and waste", check_verdict_of(page->check, all));
    if (has_section)
        MARKUP(page->out, "<p><a href='#findings'>Findings</a></p>");
    MARKUP(page->out, "</article>");
}

void page_verdicts(const struct html_page *page)
{
    GString *out = page->out;
    page_endings(page);
    MARKUP(out, "<div class='verdicts'>");
    write_verdict(out, "Which device", page->audit->verdict);
    MARKUP(out, "</article>");
    if (!profile_sickest(page->profile)) {
        write_verdict(out, "Where the time went", summary_verdict(page->profile));
        MARKUP(out, "</article>");
    }
    write_problems(page);
    MARKUP(out, "</div>\n");
    if (page->answers->step.message) {
        write_verdict(out, "Next", page->answers->step.message);
        MARKUP(out, "</article>");
    }
    write_split(out, page->profile);
    write_notes(page);
}
