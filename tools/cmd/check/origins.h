/* What the calls that made a process's live objects said of them, where an error may turn on it. */
#pragma once

#include "common/model/objects.h"

#include <glib.h>

struct origin {
    uint64_t handle;
    uint64_t context;   /* N, as in context#N; or 0 */
    uint64_t device_id; /* of a context that has one device, and of what belongs to it; or 0 */
    uint64_t flags;     /* of memory */
    uint64_t size;      /* of a buffer or a sub-buffer */
    uint64_t extent[3]; /* of an image: 1 where it lacks a dimension, and layers after the last */
    bool is_sub_buffer;
};

GHashTable *origins_new(void);
void origins_add(GHashTable *origins, struct objects *objects, const struct object *object,
                 const struct ocltrace_call *call);
void origins_remove(GHashTable *origins, const struct object *object);

/* All zeros for a handle that it does not know. */
const struct origin *origins_find(GHashTable *origins, uint64_t handle);
