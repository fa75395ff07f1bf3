/* Each function's place in the dispatch table, which loaders, layers and drivers share. */
#pragma once

#include "common/api/api.h"

/* Older headers end the table just before OpenCL 3.1's one function, so its slot is reckoned
 * from the one before it. */
#define SLOT(name) (offsetof(cl_icd_dispatch, name) / sizeof(void *))
#define clGetKernelSuggestedLocalWorkSize clSetContextDestructorCallback
static const uint8_t slots_in_header[CALL_CORE_COUNT] = {
#define CALL(name, ...) SLOT(name),
#include "common/api/core.def"
#undef CALL
};
#undef clGetKernelSuggestedLocalWorkSize

static inline size_t slots_of(enum call_id id)
{
    return slots_in_header[id] + (size_t)(id == CALL_clGetKernelSuggestedLocalWorkSize);
}
