/* A device's peak bandwidth. */
#pragma once

#include "cmd/measure/trial.h"

/* Times a plain copy of ever more memory. Returns the list that measurements_store() takes. */
json_t *peak_copies(const struct trial *trial, const struct device *recorded);
