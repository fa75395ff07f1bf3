#include "entry/loaders.h"

#include "os/locks.h"

#include <stdlib.h>
#include <string.h>

struct held {
    struct loader loader;
    char *name;
    void *_Atomic handle; /* NULL while a thread is letting go of it, and once it is unloaded */
    struct held *next_let_go;
};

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

static uint32_t instance_at(const void *base)
{
    static uint32_t count;
    for (const struct loader *loader = newest; loader; loader = loader->next)
        if (loader->base == base && !loader->unloaded)
            return loader->instance;
    return ++count;
}

static struct loader *create(enum loader_way way, void *const *real, const struct module *module,
                             void *handle)
{
    struct held *held = calloc(1, sizeof *held);
    if (!held || !(held->name = strdup(module->name))) {
        free(held);
        return NULL;
    }
    held->handle = handle;
    struct loader *loader = &held->loader;
    loader->next = newest;
    loader->way = way;
    /* It may be linked into the program, or opened by a relative name. */
    loader->path = *module->name == '/' ? held->name : modules_path(module);
    loader->base = (const void *)module->start;
    loader->instance = instance_at(loader->base);
    loader->is_initial = modules_is_initial(module);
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
    void *handle = modules_open(&module);

    lock_take(LOCK_OBJECTS);
    struct loader *known = newest;
    while (known && !is_same(known, way, real))
        known = known->next;
    struct loader *loader = known ? known : create(way, real, &module, handle);
    lock_drop(LOCK_OBJECTS);
    if (handle && (known || !loader))
        modules_close(handle);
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
    struct loader *loader = loaders_add(way, real, real[CALL_clGetPlatformIDs]);
    /* Without us, the dynamic linker would keep a global loader for the modules bound to it. */
    if (loader && handle == RTLD_NEXT)
        loader->users++;
    return loader;
}

struct loader *loaders_add_dependency(const struct module *module)
{
    void *handle = modules_open(module);
    if (!handle)
        return NULL;
    struct loader *loader = loaders_add_scope(WAY_PRELOAD, handle);
    modules_close(handle);
    return loader;
}

static void hold_again(struct held *held)
{
    struct module module;
    void *handle = modules_at(held->loader.base, &module) && strcmp(module.name, held->name) == 0
                       ? modules_open(&module)
                       : NULL;
    if (!handle)
        held->loader.unloaded = held->loader.retired = true;
    held->handle = handle;
}

/* Only closing tells whether a reference was the last, and each way to a loader has its own. */
void loaders_let_go(void)
{
    struct held *let_go = NULL;
    for (struct loader *loader = newest; loader; loader = loader->next) {
        struct held *held = (struct held *)loader;
        void *handle =
            loader->is_initial || loader->users ? NULL : atomic_exchange(&held->handle, NULL);
        if (handle) {
            held->next_let_go = let_go;
            let_go = held;
            modules_close(handle);
        }
    }
    for (struct held *held; (held = let_go); hold_again(held))
        let_go = held->next_let_go;
}
