/* Copies an object's properties from the driver into a note. */
#pragma once

#include "record/note.h"
#include "state/query.h"

struct description_field {
    const char *key;
    cl_uint name;
    size_t width; /* of a number; 0 for text */
};

void description_add(struct note *note, struct query query, const struct description_field *fields,
                     size_t count);
