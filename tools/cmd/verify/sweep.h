/* The first pass, which takes a run at nearly full speed. */
#pragma once

#include "cmd/verify/job.h"

struct sweep_plan {
    uint64_t exact_until; /* no launch up to this one is passed over in the search for NaNs */
    bool blames;     /* it looks at the guard bands that were hit after each of their launches */
    bool looks_afar; /* and after every other launch too */
    bool is_wary;    /* it runs each launch alone, and looks at all of its guard bands */
};

/* Looks for overruns and NaNs, with unwritten memory as zeros, and fills the job's ledger and
 * digests. The result is isolated_run()'s, with "launches", "reads", "devices", "refusal",
 * "overrun" (the first memory whose bands were hit at its end), "last_new" (the last launch that is
 * a kernel's first) and the members of not_finite_account. */
json_t *sweep_check(const struct job *job, struct sweep_plan plan);
