/* The passes over one process of a whole run. Each works inside isolated_run(). The first is timed
 * and finds the reads that differ; the others run only then, to say why. */
#pragma once

#include "cmd/replay/request.h"

enum { PASS_MOST_READS = 1 << 28, PASS_DEVICES_BYTES = 64 << 10 };

/* In memory that the passes share with the tool, so that it outlasts a crash. */
struct pass_tally {
    uint64_t launches, reads, reads_matching, reads_exact;
    uint64_t first_wrong, last_wrong, edits;
    char devices[PASS_DEVICES_BYTES];      /* the player's, as JSON */
    uint8_t is_wrong[PASS_MOST_READS / 8]; /* by read number; later reads all count as wrong */
};

struct pass {
    const struct replay_request *request;
    const struct ocltrace *trace;
    const struct ocltrace_process *process;
    struct pass_tally *tally;
    const char *output; /* a trace for the first pass to leave, or NULL */
    bool is_brief, poisons;
    const json_t *mismatches; /* for pass_twins() to explain */
};

/* Fills the tally. Adds "elapsed_ns", "build_ns" and what the steps' account has. */
void pass_timed(void *pass, json_t *result);

/* Waits for each launch, so that a crash or a hang has the right one's name. */
void pass_careful(void *pass, json_t *result);

/* Adds "mismatches": the wrong reads in groups, each with a "cause" and its "upstream" kernels. If
 * it `poisons`, a second replay runs beside it, whose new memory holds something else. If
 * it `is_brief`, it runs no command after the first wrong read, and only the first cause is true.
 */
void pass_survey(void *pass, json_t *result);

/* Adds "nondeterministic": the kernels for which a second replay gave another output from the same
 * inputs, each with the first "launch" and "argument" where it did. It stops once every mismatch
 * has a culprit, or if it `is_brief`, soon after the first wrong read. */
void pass_twins(void *pass, json_t *result);

/* The first of those kernels whose output may have reached a mismatch's memory, or NULL. */
json_t *pass_find_culprit(const json_t *nondeterministic, const json_t *mismatch);
bool pass_explains_all(const json_t *nondeterministic, const json_t *mismatches);
