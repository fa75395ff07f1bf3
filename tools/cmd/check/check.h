/* Errors, leaks, misuse and wasted time, found in one walk.
 *
 *     struct check *check = check_new();
 *     struct consumer consumer = check_consumer(check);
 *     walk_trace(trace, &consumer, 1, NULL);
 *     check_finish(check);
 *     findings_print(check_findings(check), stdout);
 */
#pragma once

#include "model/walk.h"
#include "output/findings.h"

struct check;

struct check *check_new(void);
void check_free(struct check *check);

/* Also report probing, waste too small to matter, and more than a few findings of one kind. */
void check_keep_everything(struct check *check);

/* Findings then tell their times from that instant, and not from their own process's start. */
void check_set_clock(struct check *check, uint64_t zero_realtime_ns);

struct consumer check_consumer(struct check *check);
void check_finish(struct check *check);

/* The most severe first. Within a severity, waste comes last, the most expensive first. */
const GPtrArray *check_findings(const struct check *check);

/* The same, with each one's count, cost_ns and stack. */
json_t *check_json(const struct check *check);

/* Interned: one sentence, and a list of sentences on what could not be judged. */
const char *check_verdict(const struct check *check);
const GPtrArray *check_warnings(const struct check *check);

/* An interned clause that tells why there may be a fault among what was not judged; or NULL. */
const char *check_doubt(const struct check *check);

/* The verdict, for a list that holds other commands' findings too. */
const char *check_verdict_of(const struct check *check, const GPtrArray *findings);
