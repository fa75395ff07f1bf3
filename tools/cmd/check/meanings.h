/* What an error says about the call that returned it. */
#pragma once

#include "model/walk.h"

/* Interned sentences, or NULL. The second uses the call's own numbers where they show the cause. */
const char *meanings_of_status(const char *function, int32_t status);
const char *meanings_of_call(const struct walk *walk, const struct ocltrace_call *call);
