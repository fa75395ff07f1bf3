/* Which devices did the work of a trace, out of which, and why. */
#pragma once

#include "cmd/audit/inventory.h"
#include "cmd/audit/stretch.h"
#include "output/findings.h"
#include "output/rerun.h"

/* A command that would change the outcome. The text is interned. */
struct audit_advice {
    const char *purpose; /* "To run it on the GPU" */
    const char *command;
};

typedef struct audit {
    struct survey *survey;
    GPtrArray *programs; /* of struct usage, in the trace's order */
    const GPtrArray *machines;
    inventory *fresh; /* taken for this audit, or NULL */

    const char *subject; /* "montecarlo", "4 ranks of solver" */
    bool ran, lacks_calls, has_ranks;
    GPtrArray *sentences; /* of the verdict */
    const char *verdict;  /* the same in one piece */
    const char *fallback; /* the one of them that tells of a fallback, or NULL */
    const char *sequel;   /* a clause: what followed its error */
    GPtrArray *findings;
    GPtrArray *advice; /* of struct audit_advice */
} audit;

/* Walk the trace with survey_consumer() of its survey, and then call verdict_reach(). */
audit *audit_new(struct machines *machines);
void audit_free(audit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(audit, audit_free)

/* " on HOST" if the trace has several hosts, or else "". */
const char *audit_on_host(const audit *self, const struct machine *machine);

/* "montecarlo", or among several processes "rank 3" or "montecarlo (pid 42)". */
const char *audit_process_name(const audit *self, const struct usage *usage);

/* Adds the user's `ocltrace run` with those changes to the advice, or with none, `ocltrace doctor`
 * on the same program. False if that purpose is served already, or there is no room. */
bool audit_advise(audit *self, const char *purpose, const struct rerun_change *changes,
                  const struct usage *usage);

/* Whether kernels were launched, and every one failed or was never seen to finish. */
bool audit_finished_none(const audit *self);

/* NULL if kernels ran, all on devices that match and with no fallback; or else what went wrong.
 * With a stretch, only the launches in it count. */
const char *audit_unmet_expectation(const audit *self, const char *selector,
                                    const struct stretch *stretch);
