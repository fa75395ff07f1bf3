/* Objects that a call is given after the program's last reference to them has gone. */
#pragma once

#include "common/model/accesses.h"

/* Set the first two members, and leave the rest as zeros. */
struct stale {
    struct objects *objects;
    unsigned pointer_bytes;
    uint32_t handles[OCLTRACE_MAX_FUNCTIONS]; /* a bit for each parameter that takes objects */
    bool is_known[OCLTRACE_MAX_FUNCTIONS], has_callback[OCLTRACE_MAX_FUNCTIONS];
};

/* Visits each such object among the call's arguments. It must see every call, after
 * objects_update(), since an answer or a callback can hand a released object to the program. */
void stale_each_handle(struct stale *stale, const struct ocltrace_call *call,
                       void (*visit)(const struct object *object, void *context), void *context);

/* The same among a launch's kernel arguments, which a kernel does not keep alive. */
void stale_each_argument(struct objects *objects, struct accesses *accesses,
                         const struct ocltrace_call *call,
                         void (*visit)(const struct object *kernel, const struct access *argument,
                                       void *context),
                         void *context);
