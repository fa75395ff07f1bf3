/* Where calls go on to: one ICD loader, as reached by one way in. */
#pragma once

#include "common/api/api.h"

#include <stdatomic.h>

enum loader_way { WAY_PRELOAD, WAY_DLSYM, WAY_LAYER };

/* One real function. Bindings and loaders are never freed. */
struct binding {
    void *real;
    struct loader *loader;
    bool by_symbol; /* not as a layer */
};

struct loader {
    struct loader *next;
    enum loader_way way;
    const char *path;
    const void *base;    /* of the loader's image */
    uint32_t instance;   /* shared by the ways to one image; new when that is loaded again */
    bool is_initial;     /* it came with the program */
    atomic_size_t users; /* what may call it at any time, and so keeps it loaded */
    void **layer_table;  /* what we gave the loader, which may keep it */
    atomic_uint id;      /* 0 until it has its note */
    atomic_bool listed;  /* its platforms have their notes */
    atomic_bool retired; /* it is unloaded or has shut its layers down: we must not call it */
    atomic_bool unloaded;
    struct binding core[CALL_CORE_COUNT];
};

/* For our own calls, which are not recorded: DRIVER(loader, clFlush)(queue). Drivers leave the
 * functions of later versions NULL, so call those only on objects that prove the version. */
#define DRIVER(loader, name) ((name##_call *)(loader)->core[CALL_##name].real)
