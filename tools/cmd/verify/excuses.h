/* Whether rounding explains the difference between the outputs of two builds of a kernel. */
#pragma once

#include "cmd/verify/snapshot.h"

/* Of the latest launch. What its type's own rounding explains is not `wrong`. */
struct comparison excuses_compare(const struct pass *pass, const struct copy *copy);
/* A sentence on what may explain the rest, with a blank before it; or "". */
const char *excuses_find(const struct pass *pass, snapshot *after, const struct copy *copy,
                         const struct comparison *comparison);
