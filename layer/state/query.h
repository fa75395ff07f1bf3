/* Our own queries, which the trace does not record. */
#pragma once

#include "record/loader.h"

/* One clGet*Info function and the object to ask about. */
struct query {
    struct loader *loader;
    enum call_id function;
    void *object;
    cl_device_id device; /* only for the functions that take one after the object */
};

#define ABOUT(loader_, function_, object_) \
    ((struct query){.loader = (loader_), .function = CALL_##function_, .object = (object_)})

cl_int query_into(struct query query, cl_uint name, size_t room, void *value, size_t *size);

/* An answer of any length, with a NUL after it, to be freed. NULL means failure. */
void *query_copy(struct query query, cl_uint name, size_t *size);

/* An answer of `width` bytes, up to 8, or 0 on failure. */
uint64_t query_number(struct query query, cl_uint name, size_t width);

static inline void *query_handle(struct query query, cl_uint name)
{
    return (void *)(uintptr_t)query_number(query, name, sizeof(void *));
}
