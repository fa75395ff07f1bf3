/* Loaders and platforms, each described in the trace once. */
#pragma once

#include "record/loader.h"

struct platform {
    uint32_t id;
    char *name;
    atomic_bool devices_listed;
};

void platforms_note_loader(struct loader *loader);

/* Only once the program has made the loader load its drivers. */
void platforms_note_all(struct loader *loader);

/* `handle` is valid. NULL means no memory. */
struct platform *platforms_get(struct loader *loader, cl_platform_id handle);

/* The one among a context's properties, which may be invalid; or NULL. */
cl_platform_id platforms_named_in(const cl_context_properties *pair);
