/* The limits that a refused launch may have met, which no call of the program need show. */
#pragma once

#include "record/call.h"

/* Takes any enqueue that has failed. */
void refusals_note(const struct call *call);
