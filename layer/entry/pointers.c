#include "entry/pointers.h"

#include "entry/lifetime.h"
#include "entry/thunks.h"
#include "os/locks.h"
#include "os/modules.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/devices.h"

static void *leave_unrecorded(const char *name, void *real, const char *reason)
{
    static struct table noted;
    uint64_t key = hash_text(name);
    if (!lifetime_thread())
        return real;
    lock_take(LOCK_OBJECTS);
    if (!table_find(&noted, key) && table_put(&noted, key, real)) {
        struct note note = note_new("unrecorded");
        note_text(&note, "name", name);
        note_text(&note, "reason", reason);
        facts_add_lasting(&note);
    }
    lock_drop(LOCK_OBJECTS);
    return real;
}

/* These gained arguments while their extensions were provisional. The table has the later form. */
static bool has_our_signature(enum call_id id, struct loader *loader, cl_platform_id platform)
{
    if (id == CALL_clUpdateMutableCommandsKHR)
        return devices_have_extension(loader, platform, "cl_khr_command_buffer_mutable_dispatch",
                                      CL_MAKE_VERSION(0, 9, 2));
    if (api_functions[id].action == ACTION_RECORD && id != CALL_clCommandNDRangeKernelKHR)
        return devices_have_extension(loader, platform, "cl_khr_command_buffer",
                                      CL_MAKE_VERSION(0, 9, 5));
    return true;
}

void *pointers_bind(enum call_id id, struct binding binding)
{
    void *thunk = thunks_bind(id, binding);
    return thunk ? thunk
                 : leave_unrecorded(api_functions[id].name, binding.real,
                                    "too many libraries offer it");
}

/* For the functions in its table, a loader hands out its own entry points, which lead to layers. */
static bool leads_to_layer(const struct loader *loader, const void *real)
{
    struct module module;
    return loader->way == WAY_LAYER && modules_at(real, &module) &&
           modules_contains(&module, loader->base);
}

void *pointers_wrap(struct loader *loader, cl_platform_id platform, const char *name, void *real)
{
    enum call_id id = api_find(name);
    bool is_core = id < (enum call_id)CALL_CORE_COUNT;
    if (modules_is_ours(real)) {
        /* Our export has taken the place of the loader's, and could not tell whose it stood for. */
        bool is_opened = is_core && loader->way == WAY_DLSYM && loader->core[id].real;
        return is_opened ? pointers_bind(id, loader->core[id]) : real;
    }
    if (is_core && leads_to_layer(loader, real))
        return real;
    if (id == CALL_COUNT)
        return leave_unrecorded(name, real, "ocltrace does not know this function");
    if (!has_our_signature(id, loader, platform))
        return leave_unrecorded(name, real, "the driver may have an earlier form of it");
    /* A driver's function outlives the loader that found it, and our hooks then need that loader.
     */
    if (!is_core)
        loader->users++;
    return pointers_bind(id, (struct binding){real, loader, loader->way != WAY_LAYER});
}

static bool wants(enum call_id id)
{
    return id == CALL_clGetExtensionFunctionAddress ||
           id == CALL_clGetExtensionFunctionAddressForPlatform;
}

static void around(struct call *call)
{
    hook_proceed(call);
    bool for_platform = call->id == CALL_clGetExtensionFunctionAddressForPlatform;
    const char *name = for_platform ? POINTER(call, clGetExtensionFunctionAddressForPlatform, name)
                                    : POINTER(call, clGetExtensionFunctionAddress, name);
    cl_platform_id platform =
        for_platform ? POINTER(call, clGetExtensionFunctionAddressForPlatform, platform) : NULL;
    if (call->result && name)
        call->result = (uintptr_t)pointers_wrap(call_loader(call), platform, name,
                                                call_as_pointer(call->result));
}

HOOK(lookup, .stage = STAGE_DRIVER, .wants = wants, .around = around);
