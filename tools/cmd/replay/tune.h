/* The search for the fastest work-group size whose output is right. */
#pragma once

#include "cmd/replay/run.h"

/* `baseline` is the run's own result, which took `baseline_us`. Returns an object with "sizes",
 * the right ones first and by speed, and with "setting" if one clearly beats the baseline. */
json_t *tune_search(struct replay_run run, const json_t *baseline, gint64 baseline_us);

/* "16x16", or "auto" for zeros. Interned. */
const char *tune_size_text(const size_t size[3], unsigned dimensions);
