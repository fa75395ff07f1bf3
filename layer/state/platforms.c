#include "state/platforms.h"

#include "common/drivers/listing.h"
#include "os/locks.h"
#include "os/modules.h"
#include "os/readable.h"
#include "record/call.h"
#include "record/facts.h"
#include "record/table.h"
#include "state/description.h"

#include <stdlib.h>

static struct table platforms;
static uint32_t platform_count, loader_count; /* under LOCK_OBJECTS */

static const struct description_field fields[] = {
    {"name", CL_PLATFORM_NAME, 0},
    {"vendor", CL_PLATFORM_VENDOR, 0},
    {"version", CL_PLATFORM_VERSION, 0},
    {"profile", CL_PLATFORM_PROFILE, 0},
    {"extensions", CL_PLATFORM_EXTENSIONS, 0},
};

void platforms_note_loader(struct loader *loader)
{
    static const char *const ways[] = {"preload", "dlsym", "layer"};
    if (loader->id)
        return;
    lock_take(LOCK_OBJECTS);
    if (!loader->id) {
        struct note note = note_new("loader");
        note_number(&note, "id", ++loader_count);
        note_text(&note, "path", loader->path);
        note_text(&note, "way", ways[loader->way]);
        facts_add_lasting(&note);
        loader->id = loader_count;
    }
    lock_drop(LOCK_OBJECTS);
}

/* A driver's object opens with the address of its table of functions, which lie in the driver.
 * Nothing is called through it. The driver is kept loaded, so that no other gets its handles. */
static const char *keep_driver(cl_platform_id handle)
{
    enum { GET_PLATFORM_INFO = 1 };
    void *const *const *object = (void *const *const *)handle;
    struct module module;
    if (!readable_bytes(object, sizeof *object) ||
        !readable_bytes(*object, (GET_PLATFORM_INFO + 1) * sizeof **object))
        return NULL;
    if (!modules_at(*object, &module) && !modules_at((*object)[GET_PLATFORM_INFO], &module))
        return NULL;
    modules_pin(&module);
    return module.name;
}

static struct platform *describe(struct loader *loader, cl_platform_id handle, const cl_uint *index)
{
    struct query query = ABOUT(loader, clGetPlatformInfo, handle);
    struct note note = note_new("platform");
    note_number(&note, "handle", (uintptr_t)handle);
    note_number(&note, "loader", loader->id);
    if (index)
        note_number(&note, "index", *index);
    description_add(&note, query, fields, COUNT_OF(fields));
    const char *library = keep_driver(handle);
    note_text(&note, "library", library);
    if (library)
        note_number(&note, "dispatch", *(const uintptr_t *)handle);
    char *name = query_copy(query, CL_PLATFORM_NAME, NULL);

    lock_take(LOCK_OBJECTS);
    struct platform *platform = table_find(&platforms, (uintptr_t)handle);
    if (!platform && (platform = calloc(1, sizeof *platform))) {
        platform->id = ++platform_count;
        platform->name = name;
        name = NULL;
        note_number(&note, "id", platform->id);
        facts_add_lasting(&note);
        table_put(&platforms, (uintptr_t)handle, platform);
    }
    lock_drop(LOCK_OBJECTS);
    note_free(&note);
    free(name);
    return platform;
}

void platforms_note_all(struct loader *loader)
{
    if (loader->listed)
        return;
    platforms_note_loader(loader);
    struct listing all = listing_of_platforms(DRIVER(loader, clGetPlatformIDs));
    for (cl_uint i = 0; i < all.count; i++)
        if (!table_find(&platforms, (uintptr_t)all.handles[i]))
            describe(loader, all.handles[i], &i);
    free(all.handles);
    loader->listed = true;
}

struct platform *platforms_get(struct loader *loader, cl_platform_id handle)
{
    platforms_note_all(loader);
    struct platform *platform = table_find(&platforms, (uintptr_t)handle);
    return platform ? platform : describe(loader, handle, NULL);
}

cl_platform_id platforms_named_in(const cl_context_properties *pair)
{
    for (; pair && readable_bytes(pair, 2 * sizeof *pair) && pair[0]; pair += 2)
        if (pair[0] == CL_CONTEXT_PLATFORM)
            return call_as_pointer((uintptr_t)pair[1]);
    return NULL;
}
