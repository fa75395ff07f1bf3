#include "cmd/diff/report.h"

#include "output/json.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <math.h>

/* The verdict on all of a kernel's launches together. */
static enum timing_verdict overall(const struct timing *timing)
{
    if (!timing_is_compared(timing))
        return timing->verdict;
    if (timing->growth >= 0.005)
        return TIMING_SLOWER;
    if (timing->growth <= -0.005)
        return timing->verdict == TIMING_FASTER && timing->b.launches >= timing->a.launches
                   ? TIMING_FASTER
                   : TIMING_LESS_WORK;
    return timing->verdict == TIMING_UNCLEAR ? TIMING_UNCLEAR : TIMING_SAME;
}

static const char *with_growth(enum subject subject, const struct timing *timing)
{
    double launches = (1 + timing->raw_growth) / (1 + timing->change);
    return words_intern("%s (%s%s)", comparison_label(subject, timing),
                        comparison_amount(timing->growth),
                        subject != SUBJECT_KERNELS || fabs(launches - 1) < 1e-6 ? ""
                        : launches > 1 ? ", in more launches"
                                       : ", in fewer launches");
}

static void add_verdict(GPtrArray *sentences, const struct comparison *comparison,
                        enum timing_verdict verdict, const char *opening)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        bool names_all = subject == SUBJECT_KERNELS && verdict != TIMING_UNCLEAR;
        EACH_VAL(const struct timing, timing, comparison->timings[subject])
            if (overall(timing) == verdict &&
                (names_all || comparison_matters(comparison, subject, timing)))
                words_add(names, verdict >= TIMING_UNCLEAR ? comparison_label(subject, timing)
                                                           : with_growth(subject, timing));
    }
    if (names->len)
        words_addf(sentences, "%s: %s.", opening, words_join(names));
}

static void add_basis(GPtrArray *sentences, const struct comparison *comparison)
{
    const struct loop *a = comparison->profiles[0]->loop, *b = comparison->profiles[1]->loop;
    enum work_basis basis = comparison->work.basis;
    if (basis == BASIS_UNEQUAL || fabs(comparison->work.ratio - 1) > 0.02)
        words_addf(sentences, "The main loop ran %s times in A and %s in B, %s.",
                   units_count(a->iterations).text, units_count(b->iterations).text,
                   basis == BASIS_ITERATION
                       ? "so they are compared by the iteration"
                       : "with other work in each iteration: the runs did different work");
}

/* It comes first, since it may be all that the times show. */
static void add_caveat(GPtrArray *sentences, const struct comparison *comparison)
{
    const struct equal_work *work = &comparison->work;
    if (work->amount.kernel)
        words_addf(sentences,
                   "A launch may do other work in B: argument %u of %s went from %s to %s.",
                   work->amount.index, work->amount.kernel, units_count(work->amount.a).text,
                   units_count(work->amount.b).text);
    else if (work->has_lighter_iterations)
        words_addf(sentences, "A launch may do less work in B: %s has fewer work-items.",
                   work->unit);
}

static const char *verdict_of(const struct comparison *comparison)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new(), topics = g_ptr_array_new();
    add_caveat(sentences, comparison);
    guint caveats = sentences->len;
    add_verdict(sentences, comparison, TIMING_SLOWER, "Slower in B");
    add_verdict(sentences, comparison, TIMING_FASTER, "Faster in B");
    add_verdict(sentences, comparison, TIMING_LESS_WORK, "Less time in B, but for less work");
    if (sentences->len == caveats)
        words_add(sentences, comparison->kernels.compared
                                 ? "No time changed by more than its noise."
                                 : "No kernel has device times in both runs.");
    add_verdict(sentences, comparison, TIMING_UNCLEAR, "Too noisy to judge");
    add_verdict(sentences, comparison, TIMING_ADDED, "Only in B");
    add_verdict(sentences, comparison, TIMING_REMOVED, "Only in A");
    add_basis(sentences, comparison);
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

/* Shares of a time that is shorter than the least change that counts would only mislead. */
static bool has_shares(const struct timing *timing)
{
    return timing_is_compared(timing) && (timing->verdict != TIMING_SAME || timing->noise <= 1);
}

static const char *change_cell(const struct timing *timing)
{
    return has_shares(timing) ? comparison_amount(timing->change) : "";
}

static const char *noise_cell(const struct timing *timing)
{
    return has_shares(timing) ? words_intern("%.0f%%", 100 * timing->noise) : "";
}

static void print_kernels(FILE *out, const GArray *timings, size_t most_rows)
{
    bool is_rough = false;
    g_autoptr(table) rows = TABLE("Kernel", ">Launches A", ">Launches B", ">Each A", ">Each B",
                                  ">Change", ">Noise", "Each launch");
    for (guint i = 0; i < MIN(timings->len, most_rows); i++) {
        const struct timing *timing = &g_array_index(timings, struct timing, i);
        is_rough |= timing->a.is_rough || timing->b.is_rough;
        TABLE_ROW(rows, comparison_label(SUBJECT_KERNELS, timing),
                  units_count(timing->a.launches).text, units_count(timing->b.launches).text,
                  launch_time(timing->a).text, launch_time(timing->b).text, change_cell(timing),
                  noise_cell(timing), timing_word(timing->verdict));
    }
    table_print_section(rows, out, TEXT_INDENT, "Kernels");
    text_rest(out, timings->len, most_rows);
    if (is_rough)
        text_styled(out, TEXT_FAINT, TEXT_INDENT,
                    "~ Timed by driver events, which add microseconds. The usual excess is taken "
                    "off, and the noise covers the rest.");
}

static void print_transfers(FILE *out, const GArray *timings)
{
    g_autoptr(table) rows = TABLE("Direction", ">Count A", ">Count B", ">Each A", ">Each B",
                                  ">Change", ">Noise", "Each transfer");
    EACH_VAL(const struct timing, timing, timings)
        TABLE_ROW(rows, timing->name, units_count(timing->a.launches).text,
                  units_count(timing->b.launches).text, launch_time(timing->a).text,
                  launch_time(timing->b).text, change_cell(timing), noise_cell(timing),
                  timing_word(timing->verdict));
    table_print_section(rows, out, TEXT_INDENT, "Transfers");
}

static void print_wall(FILE *out, const struct comparison *comparison)
{
    g_autoptr(table) rows = TABLE("Of", ">A", ">B", ">Change", ">Noise", "");
    EACH_VAL(const struct timing, timing, comparison->timings[SUBJECT_WALL])
        TABLE_ROW(rows,
                  !g_str_equal(timing->name, "run") ? "One iteration"
                  : comparison->work.ratio == 1     ? "The run, without first builds and start-up"
                                                : "As much of the run, without builds and start-up",
                  launch_time(timing->a).text, launch_time(timing->b).text, change_cell(timing),
                  noise_cell(timing), timing_word(timing->verdict));
    table_print_section(rows, out, TEXT_INDENT, "Wall time");
}

static void print_gate(FILE *out, const struct comparison *comparison, const struct gate *gate)
{
    fputc('\n', out);
    if (gate->outcome == GATE_FAILED)
        text_styled(out, TEXT_BAD, 0, "Failed: time grew by more than %g%% for %s.",
                    100 * gate->limit, words_join(gate->failed));
    else if (gate->outcome == GATE_NOISY)
        text_styled(out, TEXT_WARNING, 0,
                    "Cannot tell: the noise may hide growth of more than %g%% for %s.",
                    100 * gate->limit, words_join(gate->noisy));
    else
        text_styled(out, TEXT_GOOD, 0, "Passed: no time clearly grew by more than %g%%.",
                    100 * gate->limit);
    if (gate->outcome == GATE_PASSED && comparison->work.ratio > 1.02 + gate->limit)
        text_styled(out, TEXT_WARNING, 0,
                    "B's loop ran more often (%s). To count that as growth, add --whole-run.",
                    comparison_amount(comparison->work.ratio - 1));
    if (gate->slight->len)
        text_styled(out, TEXT_WARNING, 0, "For %s it is above the limit, but within the noise.",
                    words_join(gate->slight));
    if (gate->vague->len && gate->outcome == GATE_PASSED)
        text_styled(out, TEXT_WARNING, 0,
                    "The times of %s agree, but they vary so much that this proves little.",
                    words_join(gate->vague));
}

void diff_print(FILE *out, char *const paths[2], const struct comparison *comparison,
                const struct gate *gate, size_t most_rows)
{
    for (int side = 0; side < 2; side++) {
        const struct profile *profile = comparison->profiles[side];
        text_item(out, TEXT_FAINT, 0, side ? "B  " : "A  ", "%s: %s, %s", paths[side],
                  words_launches(profile->launches), units_time(profile->split.wall_ns).text);
    }
    fputc('\n', out);
    text_styled(out, TEXT_STRONG, 0, "%s", verdict_of(comparison));
    print_kernels(out, comparison->kernels.list, most_rows);
    print_transfers(out, comparison->timings[SUBJECT_TRANSFERS]);
    print_wall(out, comparison);
    print_changes(out, comparison->changes, most_rows);
    if (gate && gate->outcome != GATE_NO_TIMES && gate->outcome != GATE_UNEQUAL)
        print_gate(out, comparison, gate);
}

static json_t *side_json(enum subject subject, struct timing_side side)
{
    bool is_kernel = subject == SUBJECT_KERNELS;
    return JSON_NEW(
        MEMBER(is_kernel ? "launches" : "count", side.launches), MEMBER("total_ns", side.total_ns),
        MEMBER(is_kernel ? "launch_ns" : "each_ns", (uint64_t)MIN(side.launch_ns, 1e18)),
        MEMBER("rough", side.is_rough),
        MEMBER("bytes", subject == SUBJECT_TRANSFERS ? output_json_number(side.bytes) : NULL));
}

static json_t *timings_json(const struct comparison *comparison, enum subject subject,
                            bool of_variants)
{
    json_t *list = json_array();
    EACH_VAL(const struct timing, timing, comparison->timings[subject])
        if ((timing->code != NULL) == of_variants)
            json_array_append_new(
                list, JSON_NEW(FIELD(timing, name),
                               MEMBER("code", timing->code ? output_json_text(timing->code) : NULL),
                               MEMBER("verdict", timing_word(timing->verdict)),
                               MEMBER("a", side_json(subject, timing->a)),
                               MEMBER("b", side_json(subject, timing->b)), FIELD(timing, change),
                               FIELD(timing, noise), FIELD(timing, growth)));
    return list;
}

static json_t *change_json(const struct change *change)
{
    return JSON_NEW(FIELD(change, id), MEMBER("subjects", output_json_texts(change->subjects)),
                    FIELD(change, a), FIELD(change, b),
                    MEMBER("line", change->line ? output_json_number(change->line) : json_null()));
}

json_t *diff_json(const struct comparison *comparison, const struct gate *gate)
{
    return JSON_ADD(output_json_report(), MEMBER("verdict", verdict_of(comparison)),
                    MEMBER("basis", equal_work_word(comparison->work.basis)),
                    MEMBER("kernels", timings_json(comparison, SUBJECT_KERNELS, false)),
                    MEMBER("variants", timings_json(comparison, SUBJECT_KERNELS, true)),
                    MEMBER("transfers", timings_json(comparison, SUBJECT_TRANSFERS, false)),
                    MEMBER("wall", timings_json(comparison, SUBJECT_WALL, false)),
                    MEMBER("growth", comparison->kernels.growth),
                    MEMBER("changes", JSON_LIST(struct change, change, comparison->changes,
                                                change_json(change))),
                    MEMBER("gate", gate ? gate_word(gate->outcome) : NULL),
                    MEMBER("failed", (bool)(gate && gate->outcome == GATE_FAILED)));
}
