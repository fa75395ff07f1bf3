/* Which function a caller of one of our exports would have reached without us. */
#pragma once

#include "os/compiler.h"
#include "record/loader.h"

/* Set for the functions of a loader that came with the program, and so serves every caller. */
extern INTERNAL const struct binding *_Atomic routing_global[CALL_CORE_COUNT];

/* At most one is set. */
struct route {
    const struct binding *binding;
    void *unrecorded; /* a driver's own function, for a call that is not the program's */
};

struct route routing_by_caller(enum call_id id, const void *caller, const uint64_t *args);

/* The outcome of a call that leads nowhere: an error, in the way that the function gives one. */
uint64_t routing_fail(enum call_id id, const uint64_t *args);
