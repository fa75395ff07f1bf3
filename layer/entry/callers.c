#include "entry/callers.h"

#include "entry/loaders.h"
#include "os/compiler.h"
#include "os/errno_guard.h"
#include "os/locks.h"
#include "os/symbols.h"

#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

static struct caller *_Atomic callers;
static _Atomic uint64_t generation;

/* The global scope comes first, but only with what it held when the module was loaded. */
static struct loader *loader_of(const struct module *module)
{
    struct module global;
    bool has_global = modules_at(modules_find(RTLD_NEXT, "clGetPlatformIDs"), &global);
    bool global_wins = has_global && global.place < module->place;
    struct loader *loader = global_wins ? NULL : loaders_add_dependency(module);
    return loader || !has_global ? loader : loaders_add_scope(WAY_PRELOAD, RTLD_NEXT);
}

static void describe(struct caller *caller, const void *address)
{
    struct module found, *module = &found;
    if (!modules_at(address, module)) {
        /* Generated code, or the heap. More than its page might take in a module. */
        uintptr_t start = (uintptr_t)address - (uintptr_t)address % PAGE_BYTES;
        caller->code = (struct module_segment){start, PAGE_BYTES};
        caller->loader = loaders_add_scope(WAY_PRELOAD, RTLD_NEXT);
        return;
    }
    caller->code = modules_segment(module, address);
    if (modules_is_ours(address)) {
        caller->is_runtime = true;
        return;
    }
    bool lists_platforms = symbols_defines(module, "clGetPlatformIDs");
    caller->is_driver = symbols_defines(module, "clIcdGetPlatformIDsKHR");
    caller->is_runtime = lists_platforms || caller->is_driver ||
                         symbols_defines(module, "clGetExtensionFunctionAddress");
    if (caller->is_runtime && (caller->own = calloc(CALL_CORE_COUNT, sizeof(void *))))
        symbols_find_preempted(module, caller->own);
    if (lists_platforms || !caller->is_driver)
        caller->loader = loader_of(module);
}

static const struct caller *meet(const void *address)
{
    struct errno_guard guard = errno_guard_begin();
    struct caller *caller = calloc(1, sizeof *caller);
    if (caller) {
        describe(caller, address);
        lock_take(LOCK_OBJECTS);
        caller->generation = generation;
        caller->next = callers;
        callers = caller;
        lock_drop(LOCK_OBJECTS);
    }
    errno_guard_end(guard);
    return caller;
}

const struct caller *callers_find(const void *address)
{
    uint64_t current = atomic_load_explicit(&generation, memory_order_relaxed);
    for (const struct caller *at = callers; at && at->generation == current; at = at->next)
        if (LIKELY(modules_segment_holds(at->code, address)))
            return at;
    return meet(address);
}

void callers_refresh(void)
{
    generation = modules_generation();
}
