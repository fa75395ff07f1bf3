/* Whether a trace holds all that a gate needs to know. A gate that finds nothing wrong in a trace
 * that does not must not pass it. */
#pragma once

#include "ocltrace.h"

enum evidence_need {
    EVIDENCE_OF_LAUNCHES, /* every kernel launch, with its device and its times */
    EVIDENCE_OF_FAULTS,   /* every call */
};

/* Returns NULL if it does, or else a new clause that says what is missing. Reading can find damage,
 * so ask afterwards. */
char *evidence_lacking(const struct ocltrace *trace, enum evidence_need need);
