/* What a replay is asked to do. */
#pragma once

#include "replay/capture.h"
#include "replay/changes.h"
#include "values/compare.h"

struct replay_request {
    const char *device; /* a selector, or NULL for the recorded one */
    struct changes changes;
    struct tolerance tolerance;
    unsigned timeout_s; /* 0: none */
};

/* One run of a captured launch. */
struct replay_run {
    struct replay_request request;
    const struct capture *capture;
    size_t local[3]; /* zeros leave it to the driver */
    unsigned runs;   /* 0: as many as fit in a moment */
    bool times_only_if_right;
};

/* --as is for buffers whose declaration says nothing: bytes, structs and unknown typedefs. */
static inline const struct element_type *request_type(const struct replay_request *request,
                                                      const struct element_type *declared,
                                                      bool is_image, size_t size)
{
    const char *assumed = request->tolerance.type;
    const struct element_type *type =
        assumed && !is_image && declared->size == 1 ? elements_of_declaration(assumed) : declared;
    return size % type->size ? elements_bytes() : type;
}
