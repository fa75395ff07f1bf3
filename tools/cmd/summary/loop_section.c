#include "cmd/summary/loop_section.h"

#include "cmd/summary/sections.h"
#include "cmd/summary/summary.h"
#include "model/bound.h"
#include "output/words.h"

#include <inttypes.h>

enum { NOTABLE_SHARE = 20 }; /* one part in so many */

enum { MOST_KINDS = 3, PRECISION = 1000000 };

/* Several times what a driver needs to start a command on a free device. */
enum { LATE_START_NS = 50000 };

static const char *tell_extent(const struct profile *profile, const struct loop *loop)
{
    return words_intern(
        "%s%s%s, one every %s%s from %s to %s%s.", words_count(loop->iterations, "iteration"),
        profile->processes_in_split > 1 ? words_intern(" in pid %" PRIu64, loop->process->pid) : "",
        loop->threads > 1 ? words_intern(" over %s", words_count(loop->threads, "thread")) : "",
        units_time(loop->iteration_ns).text, loop->threads > 1 ? " in all," : ",",
        summary_instant(profile, loop->process, loop->span.start_ns).text,
        summary_instant(profile, loop->process, loop->span.end_ns).text,
        loop->warm_up ? words_intern("; the first %s as set-up",
                                     loop->warm_up > 1
                                         ? words_intern("%s count", units_count(loop->warm_up).text)
                                         : "counts")
                      : "");
}

/* Each kind is known by its most expensive kernel. */
static const char *tell_kinds(const struct loop *loop)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    EACH_PTR(const struct loop_part, part, loop->parts)
        if ((part->kind == WORK_KERNEL || part->kind == WORK_REPLAY) && kinds->len < MOST_KINDS &&
            g_hash_table_add(seen, GUINT_TO_POINTER(part->which)))
            words_addf(kinds, kinds->len ? "%s in %s" : "%s runs in %s of them", part->name,
                       units_share((uint64_t)(part->presence * PRECISION), PRECISION).text);
    return words_intern("They are not all alike: %s. So they need not be the program's own frames "
                        "or steps, and the figures are means over all kinds.",
                        words_join(kinds));
}

/* Such as "bound by builds (73%), then start-up (20%)". */
static const char *tell_bound(struct bound bound, uint64_t wall_ns)
{
    bool has_second =
        bound.runner_up != BOUND_NONE && bound.ns[bound.runner_up] > wall_ns / NOTABLE_SHARE;
    return words_intern("bound by %s (%s)%s", bound_title(bound.kind),
                        units_share(bound.ns[bound.kind], wall_ns).text,
                        has_second
                            ? words_intern(", then %s (%s)", bound_title(bound.runner_up),
                                           units_share(bound.ns[bound.runner_up], wall_ns).text)
                            : "");
}

static const char *tell_best_case(const struct loop *loop)
{
    if (!loop->best_ns)
        return "Device times are missing, so its idle gaps are not known.";
    if (loop->iteration_ns - loop->best_ns < loop->iteration_ns / NOTABLE_SHARE)
        return "It leaves next to no idle gaps to close.";
    double factor = (double)loop->iteration_ns / (double)loop->best_ns;
    return words_intern(
        "With its idle gaps closed, an iteration would take %s%s: at best %s times as fast.",
        loop->is_estimate ? "about " : "", units_time(loop->best_ns).text,
        factor < 10 ? words_intern("%.*f", factor < 2 ? 2 : 1, factor)
                    : units_count((uint64_t)(factor + 0.5)).text);
}

/* The gaps begin with the enqueue call itself. A host that waits has flushed its queue. */
static void add_late_starts(GPtrArray *sentences, const struct loop *loop)
{
    const uint64_t *phase_ns = loop->split.phase_ns;
    uint64_t late_ns =
        loop->path_launch_ns - MIN(phase_ns[PHASE_ENQUEUES] / loop->measured, loop->path_launch_ns);
    if (loop->has_path && late_ns > loop->iteration_ns / 2 &&
        late_ns / LATE_START_NS * loop->measured >= loop->commands.all)
        words_addf(sentences,
                   "Its commands start unusually long after their enqueues: %ssee whether another "
                   "program was using the device.",
                   phase_ns[PHASE_HOST] > loop->split.wall_ns / 2
                       ? "call clFlush before the host's own work, or "
                       : "");
}

/* Set-up holds ocltrace's own work from all over the run, which is none of the program's. */
static void add_outside(GPtrArray *sentences, const char *subject, const struct profile *profile,
                        const struct time_split *side)
{
    struct bound bound = bound_beside_loop(profile, side);
    uint64_t ns = side->wall_ns - side->phase_ns[PHASE_TRACER];
    if (bound.kind != BOUND_NONE)
        words_addf(sentences, "%s took %s, %s.", subject, units_time(ns).text,
                   tell_bound(bound, ns));
}

GPtrArray *loop_sentences(const struct profile *profile)
{
    GPtrArray *sentences = g_ptr_array_new();
    const struct loop *loop = profile->loop;
    if (!loop)
        return sentences;
    uint64_t notable_ns = loop->split.wall_ns / NOTABLE_SHARE;
    words_add(sentences, tell_extent(profile, loop));
    if (loop->is_mixed)
        words_add(sentences, tell_kinds(loop));
    words_addf(sentences, "%s is %s.", loop->is_mixed ? "The loop" : "It",
               tell_bound(bound_of_loop(loop), loop->split.wall_ns));
    words_add(sentences, tell_best_case(loop));
    add_late_starts(sentences, loop);
    if (!profile->range || loop->before.wall_ns > notable_ns)
        add_outside(sentences, profile->range ? "What came before" : "Set-up", profile,
                    &loop->before);
    if (loop->lone_builds_ns > loop->split.wall_ns / NOTABLE_SHARE && loop->before.wall_ns)
        words_addf(sentences, "Builds between its iterations (%s) count as set-up.",
                   units_time(loop->lone_builds_ns).text);
    if (loop->after.wall_ns > MAX(notable_ns, loop->before.wall_ns / NOTABLE_SHARE))
        add_outside(sentences, "What followed", profile, &loop->after);
    if (loop->is_sample)
        words_add(sentences, "The trace does not hold every call, so the pattern is that of "
                             "the first iterations that it does.");
    return sentences;
}

static const char *count_cell(double count)
{
    uint64_t whole = (uint64_t)(count + 0.5);
    if (count < 0.095)
        return words_intern("1 in %s", units_count((uint64_t)(1 / count + 0.5)).text);
    if (count >= 100 || ABS(count - (double)whole) < 0.005)
        return words_intern("%s", units_count(whole).text);
    return words_intern("%.*f", count < 10 ? 2 : 1, count);
}

static struct unit_text part_time(const struct loop_part *part, uint64_t ns)
{
    return part->ns ? units_about(units_time(ns), part->is_estimate) : UNITS_BLANK;
}

static void add_gap(table *rows, const struct loop *loop, const char *name, uint64_t ns)
{
    if (ns)
        TABLE_ROW(rows, name, "", "", "", loop->has_queues ? "" : units_time(ns).text,
                  loop->has_queues ? "" : units_share(ns, loop->iteration_ns).text,
                  loop->has_queues ? units_time(ns).text : "");
}

/* With one queue, everything is on the critical path. */
table *loop_table(const struct profile *profile, size_t most_rows)
{
    const struct loop *loop = profile->loop;
    table *rows = TABLE("In one iteration", ">Queue", ">Count", ">Bytes", ">Time", ">Share",
                        ">Critical path");
    if (!loop)
        return rows;
    EACH_FIRST(const struct loop_part, part, loop->parts, most_rows)
        TABLE_ROW(rows, part->name,
                  !loop->has_queues ? ""
                  : part->queue     ? words_intern("%" PRIu64, part->queue)
                                    : "several",
                  count_cell(part->count), part->bytes ? units_bytes(part->bytes).text : "",
                  part_time(part, part->ns).text,
                  part->ns ? units_share(part->ns, loop->iteration_ns).text : "",
                  !loop->has_path || !loop->has_queues ? ""
                  : part->ns && !part->path_ns         ? "hidden"
                                                       : part_time(part, part->path_ns).text);
    if (loop->has_path) {
        add_gap(rows, loop, "(gaps until the next enqueue)", loop->path_host_ns);
        add_gap(rows, loop, "(gaps from enqueue to start)", loop->path_launch_ns);
    } else if (loop->best_ns && !loop->has_queues) {
        add_gap(rows, loop, "(gaps)", loop->iteration_ns - loop->best_ns);
    }
    return rows;
}

void section_loop(const struct page *page)
{
    if (!page->profile->loop)
        return;
    g_autoptr(GPtrArray) sentences = loop_sentences(page->profile);
    g_autoptr(table) rows = loop_table(page->profile, page->most_rows);
    text_heading(page->out, "Main loop");
    text_paragraph(page->out, TEXT_INDENT, "%s", words_paragraph(sentences));
    section_print(page, NULL, rows, page->profile->loop->parts->len);
}
