/* Each build, with its options, log and source. Equal builds are shown once, and counted. */
#include "cmd/report/sections.h"

#include "cmd/summary/summary.h"
#include "model/build_logs.h"
#include "trace/number_hash.h"

enum {
    MOST_BUILDS = 200,
    NOTABLE_SHARE = 100,    /* what a driver put off is shown from one part in so many */
    LOG_BUDGET = 512 << 10, /* in bytes of the page, over all builds */
    SOURCE_BUDGET = 2 << 20,
    LONGEST_LOG = 64 << 10,
    LONGEST_SOURCE = 1 << 20,
};

struct builds {
    const struct html_page *page;
    size_t log_room, source_room;
    GHashTable *first_with_source; /* from a blob's id, which is a hash, to a build's number */
};

/* Writes whole lines while there is room, each in an element that the style numbers. */
static void write_listing(GString *out, const char *text, size_t length, uint64_t whole_length,
                          size_t *room)
{
    size_t done = 0, start = out->len;
    MARKUP(out, "<pre class='listing' tabindex='0'>");
    while (done < length && out->len - start < *room) {
        const char *newline = memchr(text + done, '\n', length - done);
        size_t line = newline ? (size_t)(newline + 1 - text) - done : length - done;
        line = MIN(line, *room);
        MARKUP(out, "<i></i>");
        markup_text(out, text + done, line);
        done += line;
    }
    MARKUP(out, "</pre>");
    *room -= MIN(*room, out->len - start);
    if (done < whole_length)
        MARKUP(out,
               "<p class='faint'>$ more are left out; <code>ocltrace extract</code> writes it "
               "all.</p>",
               units_bytes(whole_length - done).text);
}

static void write_log(struct builds *builds, const struct build_cost *cost)
{
    g_autofree char *log = g_strchomp(build_logs_of(cost->catalog, cost->build));
    if (!*log)
        return;
    MARKUP(builds->page->out, "<h3>Log</h3>");
    write_listing(builds->page->out, log, strnlen(log, LONGEST_LOG), strlen(log),
                  &builds->log_room);
}

static void write_source(struct builds *builds, const struct build_cost *cost, guint number)
{
    GString *out = builds->page->out;
    const struct program *program = cost->build->program;
    uint64_t size;
    if (!builds->page->with_sources || !program || !g_str_equal(program->origin, "source") ||
        !ocltrace_blob_size(cost->catalog->process, program->blob, &size))
        return;
    guint first = GPOINTER_TO_UINT(g_hash_table_lookup(builds->first_with_source, &program->blob));
    if (first) {
        g_string_append_printf(
            out, "<p>It has <a href='#source-%u'>an earlier build's source</a>.</p>", first);
        return;
    }
    g_hash_table_insert(builds->first_with_source, (void *)&program->blob,
                        GUINT_TO_POINTER(number));
    size_t length = MIN(size, MIN(builds->source_room, LONGEST_SOURCE));
    g_autofree char *source = g_malloc(length + 1);
    length = ocltrace_blob_read(cost->catalog->process, program->blob, 0, source, length);
    g_string_append_printf(out, "<h3 id='source-%u'>Source</h3>", number);
    write_listing(out, source, length, size, &builds->source_room);
}

static void write_build(struct builds *builds, const struct build_group *group, guint number)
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
    MARKUP(out, "</dl>");
    write_log(builds, &group->first);
    write_source(builds, &group->first, number);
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
    g_autoptr(GHashTable) sources = g_hash_table_new(number_hash, g_int64_equal);
    struct builds builds = {page, LOG_BUDGET, SOURCE_BUDGET, sources};
    g_ptr_array_sort(groups, compare_failed_first);
    for (guint i = 0; i < MIN(groups->len, MOST_BUILDS); i++)
        write_build(&builds, groups->pdata[i], i + 1);
    markup_rest(page->out, groups->len, MOST_BUILDS, "builds");
}
