/* The summary as text: the verdict, the split of wall time, and then the sections. */
#include "cmd/summary/sections.h"
#include "cmd/summary/summary.h"

#include "output/text.h"
#include "output/units.h"
#include "output/words.h"

enum { BAR_WIDTH = 25 };

const char *summary_phase_title(enum phase phase)
{
    static const char *const titles[PHASE_COUNT] = {
        [PHASE_KERNELS] = "Kernels running",
        [PHASE_TRANSFERS] = "Transfers",
        [PHASE_TRACER] = "ocltrace's own work",
        [PHASE_BUILDS] = "Building",
        [PHASE_STARTUP] = "Start-up: drivers, contexts, queues",
        [PHASE_ENQUEUES] = "Enqueueing",
        [PHASE_WAITS] = "Waiting",
        [PHASE_OTHER_CALLS] = "Making and releasing objects",
        [PHASE_HOST] = "The program's own code, and small calls",
    };
    return titles[phase];
}

static void print_split(FILE *out, const struct profile *profile)
{
    const struct time_split *split = &profile->split;
    size_t processes = profile->processes_in_split;
    text_heading(out, "Wall time%s (each instant counts for the first row that applies)",
                 processes > 1 ? words_intern(", added up over %zu processes", processes) : "");
    g_autoptr(table) rows = TABLE("", ">", ">", "");
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        uint64_t ns = split->phase_ns[phase];
        if (!ns)
            continue;
        double share = MIN((double)ns / (double)split->wall_ns, 1);
        g_autofree char *bar = g_strnfill((gsize)(share * BAR_WIDTH + 0.5), '#');
        TABLE_ROW(rows, summary_phase_title(phase), units_time(ns).text,
                  units_share(ns, split->wall_ns).text, bar);
    }
    table_print(rows, out, TEXT_INDENT);
}

static void print_warnings(FILE *out, const struct profile *profile, const char *except_id)
{
    g_autoptr(GArray) warnings = summary_warnings(profile);
    EACH_VAL(const struct warning, warning, warnings)
        if (g_strcmp0(warning->id, except_id) != 0 &&
            !g_str_equal(warning->message, summary_estimates_note(profile)))
            text_item(out, TEXT_WARNING, 0, "Note: ", "%s", warning->message);
}

static void print_estimates_note(FILE *out, const struct profile *profile)
{
    if (profile->estimated_count)
        text_styled(out, TEXT_FAINT, TEXT_INDENT, "%s", summary_estimates_note(profile));
}

static void print_step(FILE *out, const struct next_step *step)
{
    if (step->message)
        text_item(out, TEXT_STRONG, 0, "Next: ", "%s", step->message);
}

void summary_print(const struct page *page)
{
    FILE *out = page->out;
    const struct profile *profile = page->profile;
    if (profile->call_count || profile->range) {
        text_paragraph(out, 0, "%s", summary_subject(profile));
        fputc('\n', out);
    }
    text_styled(out, TEXT_STRONG, 0, "%s", summary_verdict(profile));
    print_step(out, &page->step);
    print_warnings(out, profile, NULL);
    if (profile->devices->len || profile->builds->len || profile->range)
        print_split(out, profile);
    section_loop(page);
    section_kernels(page);
    print_estimates_note(out, profile);
    section_limits(page);
    section_kernel_sizes(page);
    section_transfers(page);
    section_buffers(page);
    section_builds(page);
    section_devices(page);
    section_idle(page);
    section_calls(page);
    section_processes(page);
}

void summary_print_brief(struct ocltrace *trace, struct page *page, bool is_sound)
{
    FILE *out = page->out;
    const struct profile *profile = page->profile;
    /* The audit's verdict, which comes first, says all there is about a run with no work, and
     * about a failed build. A hang or a crash has been told even before that. */
    if (is_sound && profile->devices->len && !profile_sickest(profile)) {
        fputc('\n', out);
        text_styled(out, TEXT_STRONG, 0, "%s", summary_verdict(profile));
        sections_choose_step(trace, page);
        print_step(out, &page->step);
    }
    if (!profile_sickest(profile))
        print_warnings(out, profile, "build-failed");
    section_kernels(page);
    if (!profile_sickest(profile))
        print_estimates_note(out, profile);
}
