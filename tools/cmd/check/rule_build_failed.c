/* Builds that failed, with their logs. One that runs in the background fails no call. */
#include "cmd/check/meanings.h"
#include "cmd/check/rule.h"
#include "model/build_logs.h"
#include "model/diagnostics.h"

enum { MOST_LOG_BYTES = 16384 };

static struct occurrence *count_failure(struct inspection *in, const struct build *build)
{
    struct occurrence_key key = {
        build->step,
        build->options,
        {(uint32_t)build->error, build->program ? build->program->blob : 0}};
    struct occurrence *seen =
        rule_count_many(in, key, rule_build_stack(in, build), build->start_ns, build->count);
    if (seen->is_new) {
        g_autofree char *log = build_logs_of(in->walk->catalog, build);
        g_autofree char *excerpt = diagnostics_excerpt(log, MOST_LOG_BYTES);
        g_string_append(seen->evidence, excerpt);
        seen->advice = *log ? NULL : meanings_of_status("clBuildProgram", build->error);
    }
    return seen;
}

/* The same source with other options, or source in place of a stale binary. */
static bool is_fallback(const struct build *failed, const struct build *next)
{
    if (!next || next->status != BUILD_SUCCESS || !failed->program || !next->program)
        return false;
    if (g_str_equal(failed->program->origin, "binary"))
        return !g_str_equal(next->program->origin, "binary");
    return failed->program->blob == next->program->blob && failed->options != next->options;
}

static void end(struct inspection *in)
{
    const GPtrArray *builds = in->walk->catalog->builds;
    for (guint i = 0; i < builds->len; i++) {
        const struct build *build = builds->pdata[i],
                           *next = i + 1 < builds->len ? builds->pdata[i + 1] : NULL;
        if (build->status == BUILD_ERROR)
            count_failure(in, build)->excused +=
                is_fallback(build, next) ? MIN(build->count, next->count) : 0;
    }
}

static void describe(struct report *report, const struct occurrence *seen)
{
    const char *options = seen->key.detail;
    const char *what = words_intern(
        "A %s %s failed with %s", *seen->key.subject ? seen->key.subject : "build",
        *options ? words_intern("with the options \"%s\"", options) : "with no options",
        words_status((int32_t)seen->key.numbers[0]));
    if (seen->excused == seen->count)
        rule_find(report, seen, FINDING_NOTE,
                  "%s %s, and the program fell back on one that worked.", what,
                  rule_times(seen->count));
    else
        rule_find(report, seen, FINDING_FAULT, "%s %s.", what, rule_when(seen));
}

RULE(.id = "build-failed", .reads_totals = true, .may_hide_faults = true, .end = end,
     .describe = describe)
