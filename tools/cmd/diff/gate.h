/* What --fail-above makes of a comparison. */
#pragma once

#include "cmd/diff/comparison.h"

enum gate_outcome {
    GATE_PASSED,
    GATE_FAILED,
    GATE_NO_TIMES, /* nothing that it judges has device times in both runs */
    GATE_UNEQUAL,  /* the runs did different work */
    GATE_NOISY,    /* the noise may hide growth above the limit */
};

struct gate {
    double limit; /* on growth, as a fraction */
    enum gate_outcome outcome;

    /* Interned, such as "saxpy (+31%)". The last are above the limit by less than any two runs can
     * be trusted to, or are too small a part of the run to hold it up. */
    GPtrArray *failed, *noisy, *slight;
    GPtrArray *vague; /* these did not move, but their times are too spread to rule it out */
};

struct gate gate_judge(const struct comparison *comparison, double limit);
void gate_clear(struct gate *gate);

const char *gate_word(enum gate_outcome outcome); /* such as "noisy" */
