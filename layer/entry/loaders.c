#include "entry/loaders.h"

#include "os/locks.h"
#include "os/modules.h"

#include <stdlib.h>

static struct loader *_Atomic newest;

struct loader *loaders_newest(void)
{
    return newest;
}

static bool is_same(const struct loader *loader, enum loader_way way, void *const *real)
{
    for (size_t id = 0; id < CALL_CORE_COUNT; id++)
        if (loader->core[id].real != real[id])
            return false;
    return loader->way == way && !loader->retired;
}

static struct loader *create(enum loader_way way, void *const *real, const struct module *module)
{
    struct loader *loader = calloc(1, sizeof *loader);
    if (!loader)
        return NULL;
    loader->next = newest;
    loader->way = way;
    /* It may be linked into the program, or opened by a relative name. */
    loader->path = *module->name == '/' ? module->name : modules_path(module);
    loader->base = (const void *)module->start;
    for (size_t id = 0; id < CALL_CORE_COUNT; id++)
        loader->core[id] = (struct binding){real[id], loader, way != WAY_LAYER};
    newest = loader;
    return loader;
}

struct loader *loaders_add(enum loader_way way, void *const real[CALL_CORE_COUNT],
                           const void *inside)
{
    struct module module;
    if (!modules_at(inside, &module))
        return NULL;
    modules_pin(&module);

    lock_take(LOCK_OBJECTS);
    struct loader *loader = newest;
    while (loader && !is_same(loader, way, real))
        loader = loader->next;
    if (!loader)
        loader = create(way, real, &module);
    lock_drop(LOCK_OBJECTS);
    return loader;
}

struct loader *loaders_add_scope(enum loader_way way, void *handle)
{
    void *real[CALL_CORE_COUNT];
    for (size_t id = 0; id < CALL_CORE_COUNT; id++) {
        real[id] = modules_find(handle, api_functions[id].name);
        /* Every implementation has this, and so it tells a loader from anything else. */
        if (id == CALL_clGetPlatformIDs && !real[id])
            return NULL;
    }
    return loaders_add(way, real, real[CALL_clGetPlatformIDs]);
}
