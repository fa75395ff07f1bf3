/* What every command that reads traces does first and last.
 *
 *     struct ocltrace *trace = reading_open(invocation);
 *     if (!trace)
 *         return STATUS_TROUBLE;
 *     reading_walk(trace, consumers, count);
 *     ...print the report...
 *     reading_close(trace);
 */
#pragma once

#include "cli/command.h"
#include "model/evidence.h"
#include "model/profile.h"

#include <jansson.h>

#define INPUTS_USAGE "[TRACE|DIRECTORY...]"
#define INPUTS_DETAILS "With no TRACE, reads the newest *.oclt in the working directory."

/* With no paths, these open the newest trace here. They return NULL after saying what is wrong. */
struct ocltrace *reading_open(const struct invocation *invocation);
struct ocltrace *reading_open_paths(char *const *arguments, size_t count);

/* walk_trace(), with progress on a terminal. */
void reading_walk(struct ocltrace *trace, const struct consumer *consumers, size_t count);

/* The same, for the profile alone. It is finished, and must be freed before the trace. One to
 * compare is split by size, and lacks the devices' busy time; any other lacks the main loop. */
struct profile *reading_profile(struct ocltrace *trace, bool to_compare);

/* The trace's warnings, as [{"id", "message"}]. Reading can find more, so ask afterwards. */
json_t *reading_warnings_json(const struct ocltrace *trace);
json_t *reading_list_json(const GArray *warnings); /* the same for any list of struct warning */

/* Prints the same on stderr, and closes the trace. */
void reading_close(struct ocltrace *trace);

/* Likewise, but does not repeat a verdict that has said that the choice of device was forced. */
void reading_close_after_verdict(struct ocltrace *trace, bool named_forcing);

/* The option that lets a gate pass on what a partial trace holds. */
#define READING_ALLOW_PARTIAL(key)                                                               \
    {                                                                                            \
        "allow-partial", key, NULL, 0,                                                           \
            "Judge what the trace holds, and do not exit with 2 if it is cut, damaged or lacks " \
            "calls",                                                                             \
            0                                                                                    \
    }

/* For a gate that has found nothing wrong. Returns false, after saying why, if the trace lacks what
 * `gate` would need to know. */
bool reading_can_tell(const struct ocltrace *trace, enum evidence_need need, const char *gate);

/* The same for what the gate itself found lacking: a clause, or NULL. */
bool reading_has_no_doubt(const char *lacking, const char *gate);
