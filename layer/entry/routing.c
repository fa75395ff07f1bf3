#include "entry/routing.h"

#include "entry/callers.h"
#include "entry/loaders.h"
#include "entry/slots.h"
#include "os/errno_guard.h"
#include "os/message.h"
#include "os/readable.h"
#include "os/symbols.h"
#include "record/call.h"
#include "state/platforms.h"

#include <dlfcn.h>

const struct binding *_Atomic routing_global[CALL_CORE_COUNT];
static atomic_bool looked_for_global;
static struct loader *_Atomic last_used;

/* A loader that joins the global scope later must not take over the callers that are bound to
 * another, so it gets no short cut. */
static void look_for_global(void)
{
    struct errno_guard guard = errno_guard_begin();
    struct module module;
    bool is_initial = modules_at(modules_find(RTLD_NEXT, "clGetPlatformIDs"), &module) &&
                      modules_is_initial(&module);
    struct loader *loader = is_initial ? loaders_add_scope(WAY_PRELOAD, RTLD_NEXT) : NULL;
    for (size_t id = 0; loader && id < CALL_CORE_COUNT; id++)
        if (loader->core[id].real)
            routing_global[id] = &loader->core[id];
    looked_for_global = true;
    errno_guard_end(guard);
}

/* The first loaded module that is a driver with its own `id`, or else a loader. */
static const struct caller *search(bool for_driver, enum call_id id)
{
    const char *name = api_functions[id].name;
    struct module module;
    for (size_t place = 0; symbols_search(name, place, &module); place = module.place + 1) {
        const struct caller *found = callers_find((const void *)module.start);
        if (found && (for_driver ? found->is_driver && callers_own(found, id) : !!found->loader))
            return found;
    }
    return NULL;
}

/* For a reference that has not been mended, a tail call or a function pointer hides its module. */
static struct loader *any_loader(void)
{
    struct loader *last = last_used;
    if (last && !last->unloaded)
        return last;
    const struct caller *found = search(false, CALL_clGetPlatformIDs);
    return found ? found->loader : NULL;
}

static const void *read_pointer(const void *array, size_t index)
{
    const void *const *at = (const void *const *)((uintptr_t)array + index * sizeof *at);
    return at && readable_bytes(at, sizeof *at) ? *at : NULL;
}

static bool takes_context_properties(enum call_id id)
{
    return id == CALL_clCreateContextFromType || id == CALL_clGetGLContextInfoKHR;
}

/* The object through whose table a loader dispatches the call. */
static const void *dispatching_object(enum call_id id, const uint64_t *args)
{
    if (takes_context_properties(id))
        return platforms_named_in(call_as_pointer(args[0]));
    const struct api_function *function = &api_functions[id];
    for (unsigned i = 0; i < function->arg_count; i++) {
        struct api_layout layout = function->args[i].layout;
        const void *argument = call_as_pointer(args[i]);
        if (layout.style == STYLE_OBJECT && !layout.out)
            return layout.shape == SHAPE_VALUE ? argument : read_pointer(argument, 0);
    }
    return NULL;
}

static void *own_at(const void *address, enum call_id id)
{
    const struct caller *driver = address ? callers_find(address) : NULL;
    return driver ? callers_own(driver, id) : NULL;
}

static bool is_inside_call(void)
{
    return thread_self && thread_self->by_symbol;
}

/* A driver's table may name the driver's own exports, and then holds ours instead. Sending a call
 * that came through it to the loader again would never end. */
static void *meant_by_table(enum call_id id, const uint64_t *args)
{
    const void *table = read_pointer(dispatching_object(id, args), 0);
    if (!table && takes_context_properties(id)) {
        /* The loader has chosen the platform, and does not say which. */
        const struct caller *driver = search(true, id);
        return driver ? callers_own(driver, id) : NULL;
    }
    if (!table || !modules_is_ours(read_pointer(table, slots_of(id))))
        return NULL;
    void *own = own_at(table, id);
    for (size_t slot = 0; !own && slot < CALL_CORE_COUNT; slot++)
        own = own_at(read_pointer(table, slot), id);
    return own;
}

/* For a call that returns to us, a loader or a driver. It may still be the program's: the last
 * thing that a callback does is often a jump. */
static void *meant_by_runtime(enum call_id id, const struct caller *caller, const uint64_t *args)
{
    void *own = meant_by_table(id, args);
    return own || !(caller->is_driver || is_inside_call()) ? own : callers_own(caller, id);
}

/* With these a module starts to use OpenCL, perhaps where another has been unloaded. */
static bool is_opening(enum call_id id)
{
    return id == CALL_clGetPlatformIDs || id == CALL_clCreateContextFromType ||
           id == CALL_clGetExtensionFunctionAddress;
}

struct route routing_by_caller(enum call_id id, const void *address, const uint64_t *args)
{
    if (UNLIKELY(!looked_for_global))
        look_for_global();
    if (UNLIKELY(routing_global[id]))
        return (struct route){.binding = routing_global[id]};
    if (UNLIKELY(is_opening(id)))
        callers_refresh();
    const struct caller *caller = callers_find(address);
    if (!caller)
        return (struct route){0};

    struct loader *loader = caller->loader;
    if (UNLIKELY(caller->is_runtime)) {
        void *own = meant_by_runtime(id, caller, args);
        if (own)
            return (struct route){.unrecorded = own};
        if (!callers_own(caller, id))
            loader = NULL;
    }
    if (UNLIKELY(!loader))
        loader = any_loader();
    if (!loader || !loader->core[id].real)
        return (struct route){0};
    if (UNLIKELY(atomic_load_explicit(&last_used, memory_order_relaxed) != loader))
        last_used = loader;
    return (struct route){.binding = &loader->core[id]};
}

uint64_t routing_fail(enum call_id id, const uint64_t *args)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const struct api_function *function = &api_functions[id];
    if (!atomic_flag_test_and_set(&said))
        message_say("the program called %s, but no OpenCL library that it has loaded defines it.",
                    function->name);

    cl_int status = id == CALL_clGetPlatformIDs ? CL_PLATFORM_NOT_FOUND_KHR : CL_INVALID_OPERATION;
    int errcode = api_find_role(id, ROLE_STATUS);
    if (errcode >= 0 && args[errcode])
        *(cl_int *)call_as_pointer(args[errcode]) = status;
    return function->args[function->arg_count].layout.shape == SHAPE_STATUS ? (uint32_t)status : 0;
}
