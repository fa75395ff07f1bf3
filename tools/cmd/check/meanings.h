/* What an error says about the call that returned it. */
#pragma once

#include "cmd/check/causes.h"

/* Interned sentences, or NULL. The first lists the causes that the specification gives for that
 * function. The second names the cause instead, where the trace shows it. */
const char *meanings_of_status(const char *function, int32_t status);
const char *meanings_of_call(const struct failure *failure);
