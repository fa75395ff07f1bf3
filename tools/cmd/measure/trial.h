/* What `measure` does with a device. All of it runs inside isolated_run(). */
#pragma once

#include "model/limits.h"
#include "replay/target.h"

struct trial {
    const struct target *target;
    cl_context context;
};

/* Fails unless this machine has the recorded device, under the same driver. */
struct trial trial_open(const struct device *recorded);

/* Times a plain copy of ever more memory. Returns the list that measurements_store() takes. */
json_t *trial_copies(const struct trial *trial, const struct device *recorded);

/* Builds the row's program again, and returns what the compiler said. No kernel is made or run. */
char *trial_verbose_log(const struct trial *trial, const struct ocltrace *trace,
                        const struct limits_row *row, bool *includes_files);
