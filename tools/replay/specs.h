/* How to build a recorded program again, from the notes, which tell what the driver really got. */
#pragma once

#include "replay/changes.h"
#include "replay/step.h"

struct spec_request {
    const struct ocltrace *trace; /* any of whose processes may have a binary's source */
    const struct ocltrace_facts *facts;
    const struct catalog *catalog;
    const struct device *device;
    uint64_t program;
    const struct build *build; /* NULL for a program that is used as it was created */
    GHashTable *constants;     /* from a struct build to a GArray of them; or NULL */
    struct changes changes;
    const char *kernel; /* see struct change_request */
    struct pool *pool;  /* for the answer */
};

struct spec_answer {
    struct code_choice code;
    bool is_edited;
    const char *problem; /* interned; then there is no code */
};

struct spec_answer specs_make(const struct spec_request *request);

/* Whether any part of it is a binary. */
bool specs_have_binary(const struct build_spec *spec);
