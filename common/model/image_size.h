#pragma once

#include "ocltrace.h"

/* The bytes of pixels that a call which creates an image asks for. 0 for an image that is a view
 * of other memory, or whose format is not known. */
uint64_t image_size_of(const struct ocltrace_call *call);
