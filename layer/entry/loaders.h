/* The loaders that calls have reached. We hold a reference to each, so none is unloaded unawares.
 */
#pragma once

#include "os/modules.h"
#include "record/loader.h"

/* The loader with these functions, which is made if it is new. `inside` is any address in its
 * image. NULL means that it is in no module, or that memory ran out. */
struct loader *loaders_add(enum loader_way way, void *const real[CALL_CORE_COUNT],
                           const void *inside);

/* The loader whose functions dlsym finds through `handle`, or NULL if there is none. */
struct loader *loaders_add_scope(enum loader_way way, void *handle);

/* The loader among the module and its dependencies, or NULL. */
struct loader *loaders_add_dependency(const struct module *module);

/* Unloads the loaders that have no users and that nothing but our reference keeps. */
void loaders_let_go(void);

/* The newest loader, from which `next` leads to all the others. */
struct loader *loaders_newest(void);
