/* The cause of a failed call, where the trace's own facts show it. Each function returns an
 * interned sentence, or NULL if they do not. */
#pragma once

#include "cmd/check/origins.h"
#include "model/source/sources.h"
#include "model/walk.h"
#include "output/units.h"
#include "output/words.h"

struct failure {
    const struct walk *walk;
    const struct ocltrace_call *call;
    GHashTable *origins;
    struct sources *sources;
    bool has_history; /* every earlier call has been read */
};

const char *causes_of_handles(const struct failure *failure);
const char *causes_of_kernel(const struct failure *failure);
const char *causes_of_launch(const struct failure *failure);
const char *causes_of_creation(const struct failure *failure);
const char *causes_of_transfer(const struct failure *failure);

/* For bytes that may lie outside memory of `room` bytes, which is 0 if that is unknown. */
const char *causes_of_range(const char *name, uint64_t room, uint64_t offset, uint64_t size);

static inline const struct ocltrace_value *failure_value(const struct failure *failure,
                                                         const char *name)
{
    return ocltrace_arg_by_name(failure->call, name);
}

static inline uint64_t failure_number(const struct failure *failure, const char *name)
{
    return failure_value(failure, name)->number;
}

static inline bool failure_has(const struct failure *failure, const char *name)
{
    return ocltrace_param_index(failure->call->function, name) >= 0;
}

/* NULL if the trace does not know it. */
static inline const struct object *failure_object(const struct failure *failure, const char *name)
{
    return objects_look_up(failure->walk->objects, failure_number(failure, name));
}

static inline const struct origin *failure_origin(const struct failure *failure, const char *name)
{
    return origins_find(failure->origins, failure_number(failure, name));
}

/* What the source says of the call's kernel, or NULL. */
static inline const struct parameters *failure_parameters(const struct failure *failure)
{
    const struct object *kernel = failure_object(failure, "kernel");
    if (!kernel || kernel->type != OBJECT_KERNEL)
        return NULL;
    return sources_parameters(failure->sources, failure->walk->process,
                              catalog_kernel(failure->walk->catalog, kernel->id));
}
