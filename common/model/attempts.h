/* Requests that met a limit, which are no fault if the program then falls back on one that works.
 */
#pragma once

#include "ocltrace.h"

enum { ATTEMPTS_MOST = 64 };

/* A thread's latest calls, while they are all such requests. Starts as zeros. */
struct attempts {
    const char *fallback; /* a pattern for the functions that would be one */
    uint64_t last_size;
    size_t count;
    uint64_t *excused[ATTEMPTS_MOST];
};

/* Takes each of a thread's calls; queries that succeed may be left out. For a failed call,
 * `excused` is raised by one if a fallback follows, and must last until then. It may be NULL. */
void attempts_follow(struct attempts *attempts, const struct ocltrace_call *call,
                     uint64_t *excused);
