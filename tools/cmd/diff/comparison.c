#include "cmd/diff/comparison.h"

#include "output/json.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <math.h>

static const double rounding = 1e-9; /* growth of exactly the limit passes */

static const char *amount(double change)
{
    return change >= 1 ? words_intern("%.1fx", 1 + change) : words_intern("%+.0f%%", 100 * change);
}

static const char *label(const struct timing *timing)
{
    return timing->code ? words_intern("%s @%s", timing->name, timing->code) : timing->name;
}

static bool exceeds(const struct comparison *comparison, double growth)
{
    return comparison->has_limit && growth > comparison->limit + rounding;
}

/* Such as "saxpy (+31%)". */
static GPtrArray *over_limit(const struct comparison *comparison)
{
    GPtrArray *names = g_ptr_array_new();
    EACH_VAL(const struct timing, timing, comparison->timings.kernels)
        if (exceeds(comparison, timing->growth))
            g_ptr_array_add(names,
                            (void *)words_intern("%s (%s)", label(timing), amount(timing->growth)));
    if (!names->len && exceeds(comparison, comparison->timings.growth))
        words_addf(names, "all kernels together (%s)", amount(comparison->timings.growth));
    return names;
}

bool comparison_fails(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) names = over_limit(comparison);
    return names->len > 0;
}

/* The verdict on all of a kernel's launches together. */
static enum timing_verdict overall(const struct timing *timing)
{
    if (timing->verdict > TIMING_SAME)
        return timing->verdict;
    if (fabs(timing->growth) >= 0.005)
        return timing->growth > 0 ? TIMING_SLOWER : TIMING_FASTER;
    return timing->verdict == TIMING_UNCLEAR ? TIMING_UNCLEAR : TIMING_SAME;
}

static const char *with_growth(const struct timing *timing)
{
    return words_intern("%s (%s%s)", label(timing), amount(timing->growth),
                        timing->a.launches == timing->b.launches  ? ""
                        : timing->a.launches < timing->b.launches ? ", in more launches"
                                                                  : ", in fewer launches");
}

static void add_kernels(GPtrArray *sentences, const struct comparison *comparison,
                        enum timing_verdict verdict, const char *opening)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    uint64_t least_ns = verdict == TIMING_UNCLEAR
                            ? comparison->profiles[1]->split.phase_ns[PHASE_KERNELS] / 100
                            : 0;
    EACH_VAL(const struct timing, timing, comparison->timings.kernels)
        if (overall(timing) == verdict && timing->b.total_ns >= least_ns)
            words_add(names, verdict > TIMING_FASTER ? label(timing) : with_growth(timing));
    if (names->len)
        words_addf(sentences, "%s: %s.", opening, words_join(names));
}

static const char *verdict_of(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new(), topics = g_ptr_array_new();
    add_kernels(sentences, comparison, TIMING_SLOWER, "Slower in B");
    add_kernels(sentences, comparison, TIMING_FASTER, "Faster in B");
    if (!sentences->len)
        words_add(sentences, comparison->timings.compared
                                 ? "No kernel's time changed by more than its noise."
                                 : "No kernel has device times in both runs.");
    add_kernels(sentences, comparison, TIMING_UNCLEAR, "Too noisy to judge");
    add_kernels(sentences, comparison, TIMING_ADDED, "Only in B");
    add_kernels(sentences, comparison, TIMING_REMOVED, "Only in A");
    EACH_PTR(const struct change, change, comparison->changes) {
        g_autofree char *title = g_ascii_strdown(change->is_count ? "counts" : change->title, -1);
        words_add(topics, string_intern(title));
    }
    words_add(sentences, topics->len ? words_intern("The runs differ in %s.", words_join(topics))
                                     : "Devices, code and counts are the same.");
    return words_paragraph(sentences);
}

static void print_change(FILE *out, const struct change *change)
{
    text_paragraph(out, TEXT_INDENT, "%s%s%s", change->title, change->subjects->len ? ": " : "",
                   words_join(change->subjects));
    text_item(out, TEXT_FAINT, 2 * TEXT_INDENT, "A  ", "%s%s", change->a,
              change->line ? words_intern(", line %zu: %s", change->line, change->a_line) : "");
    text_item(out, TEXT_FAINT, 2 * TEXT_INDENT, "B  ", "%s%s", change->b,
              change->line ? words_intern(", line %zu: %s", change->line, change->b_line) : "");
}

static void print_changes(FILE *out, const GPtrArray *changes, size_t most_rows)
{
    g_autoptr(table) counts = TABLE("Count", "Of", ">A", ">B");
    size_t others = 0, rows = 0;
    EACH_PTR(const struct change, change, changes) {
        if (change->is_count && rows++ < most_rows)
            TABLE_ROW(counts, change->title, words_join(change->subjects), change->a, change->b);
        if (!change->is_count && !others)
            text_heading(out, "Set-up and code");
        if (!change->is_count && others++ < most_rows)
            print_change(out, change);
    }
    text_rest(out, others, most_rows);
    table_print_section(counts, out, TEXT_INDENT, "Counts");
    text_rest(out, rows, most_rows);
}

static struct unit_text launch_time(struct timing_side side)
{
    return side.launch_ns > 0
               ? units_about(units_time((uint64_t)MIN(side.launch_ns, 1e18)), side.is_rough)
               : UNITS_WORD("-");
}

static void print_kernels(FILE *out, const struct comparison *comparison, size_t most_rows)
{
    guint count = comparison->timings.kernels->len;
    bool is_rough = false;
    g_autoptr(table) kernels = TABLE("Kernel", ">Launches A", ">Launches B", ">Each A", ">Each B",
                                     ">Change", ">Noise", "Each launch");
    for (guint i = 0; i < MIN(count, most_rows); i++) {
        const struct timing *timing = &g_array_index(comparison->timings.kernels, struct timing, i);
        bool is_compared = timing->verdict <= TIMING_SAME;
        is_rough |= timing->a.is_rough || timing->b.is_rough;
        TABLE_ROW(kernels, label(timing), units_count(timing->a.launches).text,
                  units_count(timing->b.launches).text, launch_time(timing->a).text,
                  launch_time(timing->b).text, is_compared ? amount(timing->change) : "",
                  is_compared ? words_intern("%.0f%%", 100 * timing->noise) : "",
                  timings_word(timing->verdict));
    }
    table_print_section(kernels, out, TEXT_INDENT, "Kernels");
    text_rest(out, count, most_rows);
    if (is_rough)
        text_styled(out, TEXT_FAINT, TEXT_INDENT,
                    "~ Timed by driver events, which add microseconds. The usual excess is taken "
                    "off, and the noise covers the rest.");
}

static void print_gate(FILE *out, const struct comparison *comparison)
{
    g_autoptr(GPtrArray) names = over_limit(comparison), unsure = g_ptr_array_new();
    EACH_VAL(const struct timing, timing, comparison->timings.kernels)
        if (exceeds(comparison, timing->raw_growth) && !exceeds(comparison, timing->growth))
            words_add(unsure, label(timing));
    fputc('\n', out);
    if (names->len)
        text_styled(out, TEXT_BAD, 0, "Failed: device time grew by more than %g%% for %s.",
                    100 * comparison->limit, words_join(names));
    else
        text_styled(out, TEXT_GOOD, 0,
                    "Passed: no kernel's device time clearly grew by more than %g%%.",
                    100 * comparison->limit);
    if (unsure->len)
        text_styled(out, TEXT_WARNING, 0, "For %s it is above the limit, but within the noise.",
                    words_join(unsure));
}

void comparison_print(FILE *out, const struct comparison *comparison, size_t most_rows)
{
    for (int side = 0; side < 2; side++) {
        const struct profile *profile = comparison->profiles[side];
        text_item(out, TEXT_FAINT, 0, side ? "B  " : "A  ", "%s: %s, %s", comparison->paths[side],
                  words_launches(profile->launches), units_time(profile->split.wall_ns).text);
    }
    fputc('\n', out);
    text_styled(out, TEXT_STRONG, 0, "%s", verdict_of(comparison));
    print_kernels(out, comparison, most_rows);
    print_changes(out, comparison->changes, most_rows);
    if (comparison->has_limit && comparison->timings.compared)
        print_gate(out, comparison);
}

static json_t *side_json(struct timing_side side)
{
    return JSON_NEW(MEMBER("launches", side.launches), MEMBER("total_ns", side.total_ns),
                    MEMBER("launch_ns", (uint64_t)MIN(side.launch_ns, 1e18)),
                    MEMBER("rough", side.is_rough));
}

static json_t *timing_json(const struct timing *timing)
{
    return JSON_NEW(FIELD(timing, name),
                    MEMBER("code", timing->code ? output_json_text(timing->code) : NULL),
                    MEMBER("verdict", timings_word(timing->verdict)),
                    MEMBER("a", side_json(timing->a)), MEMBER("b", side_json(timing->b)),
                    FIELD(timing, change), FIELD(timing, noise), FIELD(timing, growth));
}

static json_t *change_json(const struct change *change)
{
    return JSON_NEW(FIELD(change, id), MEMBER("subjects", output_json_texts(change->subjects)),
                    FIELD(change, a), FIELD(change, b),
                    MEMBER("line", change->line ? output_json_number(change->line) : json_null()));
}

json_t *comparison_json(const struct comparison *comparison)
{
    json_t *report = output_json_report(), *kernels = json_array(), *variants = json_array();
    EACH_VAL(const struct timing, timing, comparison->timings.kernels)
        json_array_append_new(timing->code ? variants : kernels, timing_json(timing));
    return JSON_ADD(report, MEMBER("verdict", verdict_of(comparison)), MEMBER("kernels", kernels),
                    MEMBER("variants", variants), MEMBER("growth", comparison->timings.growth),
                    MEMBER("changes", JSON_LIST(struct change, change, comparison->changes,
                                                change_json(change))),
                    MEMBER("failed", comparison_fails(comparison)));
}
