#include "cmd/diff/comparison.h"

#include "cmd/diff/transfers.h"
#include "cmd/diff/wall.h"
#include "output/words.h"

enum { NOTABLE_SHARE = 20 }; /* one part in so many */

struct comparison comparison_new(const struct profile *a, const struct profile *b, bool whole_runs)
{
    struct amount_change amount = whole_runs ? (struct amount_change){0} : amounts_compare(a, b);
    struct comparison self = {{a, b}, .work = equal_work_of(a, b, amount, whole_runs)};
    self.changes = changes_between(a, b, self.work.amount);
    self.kernels = kernels_compare(a, b, &self.work);
    self.timings[SUBJECT_KERNELS] = self.kernels.list;
    self.timings[SUBJECT_TRANSFERS] = transfers_compare(a, b, &self.work);
    self.timings[SUBJECT_WALL] = wall_compare(a, b, &self.work);
    return self;
}

void comparison_clear(struct comparison *comparison)
{
    equal_work_clear(&comparison->work);
    g_ptr_array_unref(comparison->changes);
    for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
        g_array_unref(comparison->timings[subject]);
}

bool comparison_matters(const struct comparison *comparison, enum subject subject,
                        const struct timing *timing)
{
    const struct profile *b = comparison->profiles[1];
    const uint64_t *phase_ns = b->split.phase_ns;
    uint64_t all_ns = time_split_busy_ns(&b->split);
    if (subject == SUBJECT_TRANSFERS)
        all_ns += phase_ns[PHASE_ENQUEUES] + phase_ns[PHASE_WAITS];
    return subject == SUBJECT_WALL ||
           MAX(timing->a.total_ns, timing->b.total_ns) >= all_ns / NOTABLE_SHARE;
}

const char *comparison_label(enum subject subject, const struct timing *timing)
{
    if (subject == SUBJECT_WALL)
        return words_intern("%s's wall time",
                            g_str_equal(timing->name, "run") ? "the run" : "an iteration");
    if (subject == SUBJECT_TRANSFERS)
        return words_intern("%s transfers", timing->name);
    return timing->code ? words_intern("%s @%s", timing->name, timing->code) : timing->name;
}

const char *comparison_amount(double change)
{
    return change >= 1 ? words_intern("%.1fx", 1 + change) : words_intern("%+.0f%%", 100 * change);
}
