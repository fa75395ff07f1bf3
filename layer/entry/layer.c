/* The way in as a layer. Loaders call these inside their own initialisation, so no OpenCL call
 * may be made from here. */
#include "entry/loaders.h"
#include "entry/pointers.h"
#include "entry/slots.h"
#include "os/compiler.h"
#include "os/modules.h"

#include <stdlib.h>
#include <string.h>

/* From cl_layer.h, whose older versions lack half of the protocol. */
enum { LAYER_API_VERSION = 0x4240, LAYER_NAME = 0x4241, LAYER_API_VERSION_100 = 100 };

EXPORTED cl_int clGetLayerInfo(cl_uint name, size_t room, void *value, size_t *size);
EXPORTED cl_int clInitLayer(cl_uint entries, void *const *target, cl_uint *our_entries,
                            void *const **ours);
EXPORTED cl_int clInitLayerWithProperties(cl_uint entries, void *const *target,
                                          cl_uint *our_entries, void *const **ours,
                                          const void *properties);
EXPORTED cl_int clDeinitLayer(void);

cl_int clGetLayerInfo(cl_uint name, size_t room, void *value, size_t *size)
{
    static const cl_uint version = LAYER_API_VERSION_100;
    static const char title[] = "ocltrace " OCLTRACE_VERSION;
    size_t needed = name == LAYER_NAME ? sizeof title : sizeof version;
    if ((name != LAYER_NAME && name != LAYER_API_VERSION) || (value && room < needed))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, name == LAYER_NAME ? (const void *)title : &version, needed);
    if (size)
        *size = needed;
    return CL_SUCCESS;
}

/* Our table is as long as the loader's, and passes on the slots that we do not know. */
static cl_int join(cl_uint entries, void *const *target, cl_uint *our_entries, void *const **ours,
                   const void *caller)
{
    if (!entries || !target || !our_entries || !ours)
        return CL_INVALID_VALUE;
    void *real[CALL_CORE_COUNT];
    for (enum call_id id = 0; id < (enum call_id)CALL_CORE_COUNT; id++)
        real[id] = slots_of(id) < entries ? target[slots_of(id)] : NULL;
    struct loader *loader = loaders_add(WAY_LAYER, real, caller);
    void **table = loader ? malloc(entries * sizeof *table) : NULL;
    if (!table)
        return CL_OUT_OF_HOST_MEMORY;

    memcpy(table, target, entries * sizeof *table);
    for (enum call_id id = 0; id < (enum call_id)CALL_CORE_COUNT; id++)
        if (real[id])
            table[slots_of(id)] = pointers_bind(id, loader->core[id]);
    loader->layer_table = table;
    *our_entries = entries;
    *ours = table;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, void *const *target, cl_uint *our_entries, void *const **ours)
{
    return join(entries, target, our_entries, ours, __builtin_return_address(0));
}

cl_int clInitLayerWithProperties(cl_uint entries, void *const *target, cl_uint *our_entries,
                                 void *const **ours, const void *properties)
{
    (void)properties;
    return join(entries, target, our_entries, ours, __builtin_return_address(0));
}

static size_t retire(const struct module *leaving)
{
    size_t count = 0;
    for (struct loader *loader = loaders_newest(); loader; loader = loader->next) {
        if (!leaving || modules_contains(leaving, loader->base)) {
            loader->retired = true;
            count++;
        }
    }
    return count;
}

/* Only the return address says which loader is leaving. If that fails, none can be trusted. */
cl_int clDeinitLayer(void)
{
    struct module leaving;
    if (!modules_at(__builtin_return_address(0), &leaving) || !retire(&leaving))
        retire(NULL);
    return CL_SUCCESS;
}
