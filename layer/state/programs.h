/* Programs: their code, stored once, and what they were last built as. */
#pragma once

#include "record/note.h"
#include "state/objects.h"

/* All zeros for a program that we know nothing of. */
struct program {
    uint32_t id;
    uint32_t build;      /* the latest */
    uint64_t content;    /* a hash of the code */
    uint64_t built;      /* a hash of the code and the latest options */
    uint32_t kept_build; /* the latest whose binaries are in the trace */
    bool is_specialised;
};

/* `handle` may be invalid: no call is made to the driver. */
struct program programs_find(cl_program handle);

/* Under LOCK_OBJECTS. */
struct program programs_of(const struct object *entry);
void programs_set(cl_program handle, struct program program);

/* A program that is new, and so replaces whatever had its address. */
void programs_add(cl_program handle, struct program program);

/* Gives a `program` note its id, which is returned, and writes it. */
uint32_t programs_add_note(struct note *note);

/* The pieces of a source as one text, to be freed, or NULL. The pointers must be valid. */
char *programs_join_source(cl_uint count, const char *const *pieces, const size_t *lengths,
                           size_t *size);

/* The length of a source without the line that PyOpenCL makes up anew for each build. */
size_t programs_stable_length(const char *source, size_t size);
