/* Tells the failures by which a program finds out what it can have from those that are errors. */
#pragma once

#include "ocltrace.h"

/* A question to which failing is a fair answer, such as whether there is a GPU. */
bool probing_is_question(const struct ocltrace_call *failed);
