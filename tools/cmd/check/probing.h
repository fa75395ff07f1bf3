/* Tells the failures by which a program finds out what it can have from those that are errors. */
#pragma once

#include "ocltrace.h"

/* A question to which failing is a fair answer, such as whether there is a GPU. */
bool probing_is_question(const struct ocltrace_call *failed);

/* For a request that met a limit: a pattern for the functions whose success, if it comes next,
 * shows that the program had a fallback. Otherwise NULL. */
const char *probing_fallback(const struct ocltrace_call *failed);
