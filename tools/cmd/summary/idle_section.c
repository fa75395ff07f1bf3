#include "cmd/summary/idle_section.h"

#include "output/words.h"

enum { LEAST_IDLE_NS = 1000000, LEAST_SHARE = 100 /* one part in so many of the time */ };

static const char *tell_processor_time(const struct profile *profile)
{
    uint64_t cpu_ns = 0, wall_ns = 0;
    EACH_PTR(const struct process_row, row, profile->processes) {
        if (!row->commands)
            continue;
        const struct ocltrace_process *process = row->process;
        if (!process->cpu_ns)
            return "";
        cpu_ns += process->cpu_ns;
        wall_ns += span_length((struct span){process->start_ns, process->seen_ns});
    }
    return wall_ns ? words_intern("Over the whole run, threads used %s of processor time, the "
                                  "driver's included: %.1f processors on average.",
                                  units_time(cpu_ns).text, (double)cpu_ns / (double)wall_ns)
                   : "";
}

static size_t rows_that_matter(const struct profile *profile, const struct idle *idle,
                               size_t most_rows)
{
    uint64_t running_ns = time_split_running_ns(&profile->split);
    size_t count = 0;
    EACH_FIRST(const struct idle_place, place, idle->places, most_rows)
        count += most_rows == SIZE_MAX ||
                 place->total_ns >= MAX(running_ns / LEAST_SHARE, LEAST_IDLE_NS);
    return count;
}

static bool has_stacks(const struct idle *idle)
{
    return idle->places->len && ((const struct idle_place *)idle->places->pdata[0])->until.stack;
}

const char *idle_sentences(const struct profile *profile, const struct idle *idle)
{
    g_autoptr(GPtrArray) sentences = g_ptr_array_new();
    if (*tell_processor_time(profile))
        words_add(sentences, tell_processor_time(profile));
    if (idle->total_ns >= LEAST_IDLE_NS)
        words_addf(sentences, "The %s waited for the program for %s, or %s of the time, in %s.",
                   text_plural(profile->devices->len, "device", "devices"),
                   units_time(idle->total_ns).text,
                   units_share(idle->total_ns, profile->split.wall_ns).text,
                   words_count(idle->count, "long gap"));
    if (idle->building_ns >= LEAST_IDLE_NS)
        words_addf(sentences, "Gaps that are mostly builds make up %s of that.",
                   units_time(idle->building_ns).text);
    if (idle->least_asleep_ns >= MAX(idle->total_ns / 2, LEAST_IDLE_NS) && !has_stacks(idle))
        words_addf(sentences, "For at least %s of the gaps, no thread of the program ran.",
                   units_time(idle->least_asleep_ns).text);
    if (idle->unjudged_ns >= MAX(idle->total_ns / 10, LEAST_IDLE_NS))
        words_addf(sentences,
                   "Pauses of %s are not counted as gaps, since commands without times may have "
                   "been running.",
                   units_time(idle->unjudged_ns).text);
    return words_paragraph(sentences);
}

const char *idle_footnote(const struct profile *profile, const struct idle *idle)
{
    return !rows_that_matter(profile, idle, 1) || has_stacks(idle)
               ? ""
               : "`ocltrace run --stacks` tells where these calls are, and whether the host "
                 "computes or sleeps.";
}

static const char *call_cell(const struct idle_call *call)
{
    const struct frame *frame = stacks_own_frame(call->stack);
    g_autofree char *site = frame ? stacks_frame_text(frame) : NULL;
    return words_intern("%s%s%s%s", call->kernel ? "launch of " : "",
                        call->kernel ?: call->function, site ? " in " : "", site ?: "");
}

table *idle_table(const struct profile *profile, const struct idle *idle, size_t most_rows)
{
    table *rows = TABLE("Idle after", "Until", ">Gaps", ">Total", ">Longest", "The host was");
    size_t count = rows_that_matter(profile, idle, most_rows);
    EACH_FIRST(const struct idle_place, place, idle->places, count)
        TABLE_ROW(rows, call_cell(&place->after), call_cell(&place->until),
                  units_count(place->count).text, units_time(place->total_ns).text,
                  units_time(span_length(place->longest)).text, idle_activity(place));
    return rows;
}

void section_idle(const struct page *page)
{
    const struct idle *idle = page->idle;
    const char *sentences = idle_sentences(page->profile, idle);
    if (!*sentences)
        return;
    text_heading(page->out, "The host");
    text_paragraph(page->out, TEXT_INDENT, "%s", sentences);
    struct page shown = *page;
    shown.most_rows = rows_that_matter(page->profile, idle, page->most_rows);
    g_autoptr(table) rows = idle_table(page->profile, idle, page->most_rows);
    section_print(&shown, NULL, rows, shown.most_rows ? idle->places->len : 0);
    if (*idle_footnote(page->profile, idle))
        text_styled(page->out, TEXT_FAINT, TEXT_INDENT, "%s", idle_footnote(page->profile, idle));
}

/* A gap that is as long as the guess for all the host's own time takes that guess's place. */
void idle_offer(const struct profile *profile, const struct idle *idle, struct next_step *best)
{
    const struct idle_place *place = idle->places->len ? idle->places->pdata[0] : NULL;
    if (!place || place->calls_ns > place->total_ns / 2)
        return;
    uint64_t all_ns = next_step_host_worth(profile);
    bool is_asleep = place->asleep_ns > place->total_ns / 2;
    next_step_offer(
        best, "idle-device", MAX(next_step_guess(place->total_ns), MIN(place->total_ns, all_ns)),
        "Shorten the host's %s between %s and %s (%s idle).", is_asleep ? "sleep" : "work",
        call_cell(&place->after), call_cell(&place->until), units_time(place->total_ns).text);
}

static json_t *call_json(const struct idle_call *call)
{
    return JSON_NEW(MEMBER("name", call->function), FIELD(call, kernel),
                    MEMBER("stack", stacks_json(call->stack)));
}

static json_t *place_json(const struct idle_place *place)
{
    return JSON_NEW(
        MEMBER("after", call_json(&place->after)), MEMBER("until", call_json(&place->until)),
        FIELD(place, count), FIELD(place, total_ns), FIELD(place, computing_ns),
        FIELD(place, asleep_ns), FIELD(place, calls_ns), FIELD(place, slowest_call),
        MEMBER("longest",
               JSON_NEW(FIELD(place->process, pid),
                        MEMBER("start_ns", place->longest.start_ns - place->process->start_ns),
                        MEMBER("length_ns", span_length(place->longest)))));
}

json_t *idle_json(const struct idle *idle)
{
    return JSON_NEW(
        FIELD(idle, count), FIELD(idle, total_ns), FIELD(idle, building_ns),
        FIELD(idle, unjudged_ns), FIELD(idle, least_asleep_ns),
        MEMBER("places", JSON_LIST(struct idle_place, place, idle->places, place_json(place))));
}
