/* The loaders that calls have reached. Each stays loaded: we hold its events and pointers. */
#pragma once

#include "record/loader.h"

/* The loader with these functions, which is made if it is new. `inside` is any address in its
 * image. NULL means that it is in no module, or that memory ran out. */
struct loader *loaders_add(enum loader_way way, void *const real[CALL_CORE_COUNT],
                           const void *inside);

/* The loader whose functions dlsym finds through `handle`, or NULL if there is none. */
struct loader *loaders_add_scope(enum loader_way way, void *handle);

/* The newest loader, from which `next` leads to all the others. */
struct loader *loaders_newest(void);
