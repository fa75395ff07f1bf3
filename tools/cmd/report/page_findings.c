/* What `audit` and `check` have found. */
#include "cmd/report/links.h"
#include "cmd/report/listings.h"

#include "model/diagnostics.h"

enum { MOST_FINDINGS = 100, LONGEST_EVIDENCE = 4000 };

GPtrArray *page_all_findings(const struct html_page *page)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    const GPtrArray *checked = check_findings(page->check);
    /* Of some things, such as a failed build, both commands tell. */
    EACH_PTR(struct finding, finding, page->audit->findings)
        if (!findings_find(checked, finding->id))
            g_ptr_array_add(all, finding);
    g_ptr_array_extend(all, (GPtrArray *)checked, NULL, NULL);
    return findings_sorted(all);
}

static const struct build_cost *failed_build(const struct profile *profile,
                                             const struct finding *finding)
{
    if (g_str_equal(finding->id, "build-failed"))
        EACH_VAL(const struct build_cost, cost, profile->builds)
            if (cost->catalog->process == finding->process &&
                cost->build->start_ns == finding->time_ns && cost->build->status == BUILD_ERROR)
                return cost;
    return NULL;
}

static void write_evidence(const struct html_page *page, const struct finding *finding)
{
    g_autofree char *excerpt = diagnostics_excerpt(finding->evidence, LONGEST_EVIDENCE);
    const struct build_cost *cost = failed_build(page->profile, finding);
    if (cost) {
        struct listings listings = listings_open(page, cost, 0);
        listings_write_log(&listings, excerpt);
        listings_close(&listings);
        return;
    }
    MARKUP(page->out, "<pre tabindex='0'>");
    markup_text(page->out, excerpt, strlen(excerpt));
    MARKUP(page->out, "</pre>");
}

static void write_finding(const struct html_page *page, const struct finding *finding)
{
    GString *out = page->out;
    const char *severity = findings_word(finding->severity);
    MARKUP(out, "<div class='finding $'><p><b class='tag'>$</b> ", severity, severity);
    markup_prose(out, finding->message);
    MARKUP(out, " <code class='faint'>[$]</code>", finding->id);
    if (finding->process && finding->time_ns)
        links_span_anchor(page, finding->process, (struct span){finding->time_ns, finding->time_ns},
                          "On the timeline");
    MARKUP(out, "</p>");
    if (finding->evidence)
        write_evidence(page, finding);
    markup_paragraph(out, "faint", finding->fix);
    if (finding->command)
        MARKUP(out, "<pre tabindex='0'>$</pre>", finding->command);
    MARKUP(out, "</div>\n");
}

void page_findings(const struct html_page *page)
{
    g_autoptr(GPtrArray) all = page_all_findings(page);
    EACH_FIRST(const struct finding, finding, all, MOST_FINDINGS)
        write_finding(page, finding);
    markup_rest(page->out, all->len, MOST_FINDINGS, "findings");
    EACH_FIRST(const struct audit_advice, item, page->audit->advice, PAGE_MOST_NOTES)
        MARKUP(page->out, "<p>$:</p><pre tabindex='0'>$</pre>\n", item->purpose, item->command);
    EACH_FIRST(const char, limit, check_warnings(page->check), PAGE_MOST_NOTES)
        markup_note(page->out, "check", limit, "");
}
