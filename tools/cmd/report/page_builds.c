/* Each build, with its options, log and source. Equal builds are shown once, and counted. */
#include "cmd/report/links.h"
#include "cmd/report/listings.h"

#include "cmd/summary/summary.h"
#include "model/build_logs.h"
#include "model/diagnostics.h"

enum {
    MOST_BUILDS = 200,
    NOTABLE_SHARE = 100,    /* what a driver put off is shown from one part in so many */
    LOG_BUDGET = 512 << 10, /* in bytes of the page, over all builds */
    SOURCE_BUDGET = 2 << 20,
    LONGEST_LOG = 64 << 10,
    SHORTEST_FAILED_LOG = 1 << 10, /* whatever is left of the budget */
    LONGEST_SOURCE = 1 << 20,
};

struct builds {
    const struct html_page *page;
    size_t log_room, source_room;
    GHashTable *sources; /* the ids of those that are on the page */
};

static void write_log(struct builds *builds, const struct build_cost *cost,
                      struct listings *listings)
{
    GString *out = builds->page->out;
    g_autofree char *log = g_strchomp(build_logs_of(cost->catalog, cost->build));
    size_t start = out->len, most = MIN(builds->log_room, LONGEST_LOG);
    if (!*log)
        return;
    if (cost->build->status != BUILD_SUCCESS)
        most = MAX(most, SHORTEST_FAILED_LOG);
    MARKUP(out, "<h3>Log</h3>");
    if (most) {
        g_autofree char *excerpt = diagnostics_excerpt(log, most);
        listings_write_log(listings, excerpt);
    }
    if (strlen(log) > most)
        MARKUP(out, "<p class='faint'>The log has $; <code>ocltrace extract</code> writes it.</p>",
               units_bytes(strlen(log)).text);
    builds->log_room -= MIN(builds->log_room, out->len - start);
}

static void write_texts(struct builds *builds, const struct build_cost *cost)
{
    GString *out = builds->page->out;
    size_t room = MIN(builds->source_room, LONGEST_SOURCE);
    struct listings listings = listings_open(builds->page, cost, room);
    write_log(builds, cost, &listings);
    if (listings.source && g_hash_table_add(builds->sources, (void *)listings.source_id)) {
        size_t start = out->len;
        MARKUP(out, "<h3>Source</h3>");
        listings_write_source(&listings, room);
        builds->source_room -= MIN(builds->source_room, out->len - start);
    } else if (listings.source) {
        MARKUP(out, "<p>It has <a href='#$' data-line='1'>an earlier build's source</a>.</p>",
               listings.source_id);
    }
    listings_close(&listings);
}

static void write_build(struct builds *builds, const struct build_group *group)
{
    GString *out = builds->page->out;
    const struct build *build = group->first.build;
    bool is_good = build->status == BUILD_SUCCESS;
    MARKUP(out, "<details class='build' $><summary><b>$</b> <span class='tag $'>$</span> ",
           is_good ? "" : "open", summary_build_label(builds->page->profile, build),
           is_good ? "good" : "fault", catalog_status_word(build->status));
    if (group->count > 1)
        MARKUP(out, "$ builds, ", units_count(group->count).text);
    MARKUP(out, "$</summary><dl><dt>Options<dd><code>$</code>",
           build->status == BUILD_UNFINISHED ? "" : units_time(group->total_ns).text,
           *build->options ? build->options : "(none)");
    if (group->total_ns - group->own_ns > group->total_ns / NOTABLE_SHARE)
        MARKUP(out, "<dt>Time<dd>$ in the build, $ in later calls, $ in first launches",
               units_time(group->own_ns).text, units_time(group->later_calls_ns).text,
               units_time(group->first_launch_ns).text);
    MARKUP(out, "</dl><p>");
    links_span_anchor(builds->page, group->first.catalog->process,
                      (struct span){build->start_ns, build->start_ns}, "On the timeline");
    MARKUP(out, "</p>");
    write_texts(builds, &group->first);
    MARKUP(out, "</details>\n");
}

static int compare_failed_first(const void *a, const void *b)
{
    const struct build_group *first = *(void *const *)a, *second = *(void *const *)b;
    return (first->first.build->status == BUILD_SUCCESS) -
           (second->first.build->status == BUILD_SUCCESS);
}

void page_builds(const struct html_page *page)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_ptr_array_extend(groups, page->profile->build_groups.list, NULL, NULL);
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL);
    struct builds builds = {page, LOG_BUDGET, SOURCE_BUDGET, sources};
    g_ptr_array_sort(groups, compare_failed_first);
    for (guint i = 0; i < MIN(groups->len, MOST_BUILDS); i++)
        write_build(&builds, groups->pdata[i]);
    markup_rest(page->out, groups->len, MOST_BUILDS, "builds");
}
