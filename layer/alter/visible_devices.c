#include "alter/visible_devices.h"

#include "common/drivers/listing.h"
#include "common/settings/selector.h"
#include "os/locks.h"
#include "os/message.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/table.h"
#include "state/devices.h"
#include "state/query.h"

#include <stdlib.h>

struct filter {
    struct loader *loader;
    struct note note;
    bool shows_none;
    cl_uint chosen, hidden, left; /* devices that each selector matches, and that remain */
};

static void free_visible(struct visible_devices *visible)
{
    for (cl_uint i = 0; i < visible->platform_count; i++)
        free(visible->platforms[i].devices);
    free(visible->platforms);
    free(visible->listed);
    free(visible);
}

static bool keeps(struct filter *filter, cl_device_id handle, cl_uint platform_index, cl_uint index)
{
    const struct settings *settings = &config.settings;
    const struct device *device = devices_get(filter->loader, handle);
    if (!device)
        return false;
    struct selector_device described = {device->type, platform_index, index, device->name,
                                        device->platform ? device->platform->name : NULL};
    filter->chosen += settings->device && selector_matches(settings->device, &described);
    filter->hidden += settings->hide && selector_matches(settings->hide, &described);
    bool kept =
        !filter->shows_none && selector_offers(settings->device, settings->hide, &described);
    if (!kept)
        note_number(&filter->note, "hidden", device->id);
    filter->left += kept;
    return kept;
}

static void filter_devices(struct filter *filter, struct visible_platform *platform, cl_uint index)
{
    struct listing all =
        listing_of_devices(DRIVER(filter->loader, clGetDeviceIDs), platform->handle);
    platform->devices = (cl_device_id *)all.handles;
    for (cl_uint i = 0; i < all.count; i++)
        if (keeps(filter, all.handles[i], index, i))
            platform->devices[platform->count++] = all.handles[i];
    platform->hidden_count = all.count - platform->count;
}

/* Without OCLTRACE_DEVICE, the loader's own default stays for as long as it has a device. */
static void choose_for_null(struct loader *loader, struct visible_devices *visible)
{
    cl_device_id device = NULL;
    if (!config.settings.device &&
        DRIVER(loader, clGetDeviceIDs)(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
        visible->for_null = visible_devices_platform(
            visible, query_handle(ABOUT(loader, clGetDeviceInfo, device), CL_DEVICE_PLATFORM));
    for (cl_uint i = 0;
         !(visible->for_null && visible->for_null->count) && i < visible->platform_count; i++)
        visible->for_null = &visible->platforms[i];
}

static struct visible_devices *make_visible(struct filter *filter)
{
    struct visible_devices *visible = calloc(1, sizeof *visible);
    if (!visible)
        return NULL;
    struct listing all = listing_of_platforms(DRIVER(filter->loader, clGetPlatformIDs));
    visible->listed = (cl_platform_id *)all.handles;
    if (!all.count || !(visible->platforms = calloc(all.count, sizeof *visible->platforms)))
        return visible;
    visible->platform_count = all.count;
    for (cl_uint i = 0; i < all.count; i++) {
        struct visible_platform *platform = &visible->platforms[i];
        platform->handle = visible->listed[i];
        filter_devices(filter, platform, i);
        /* A platform that never had a device gives way only to one that was asked for. */
        if (platform->count ||
            (!platform->hidden_count && !config.settings.device && !filter->shows_none))
            visible->listed[visible->listed_count++] = platform->handle;
    }
    choose_for_null(filter->loader, visible);
    return visible;
}

static struct filter start_filter(struct loader *loader, bool shows_none)
{
    struct filter filter = {.loader = loader, .note = note_new("choice"), .shows_none = shows_none};
    platforms_note_loader(loader);
    note_number(&filter.note, "loader", loader->id);
    note_text(&filter.note, "only", config.settings.device);
    note_text(&filter.note, "hide", config.settings.hide);
    if (config.settings.device_as)
        note_number(&filter.note, "as", config.settings.device_as);
    return filter;
}

static void say_if_empty(const struct filter *filter)
{
    const struct settings *settings = &config.settings;
    bool blames_device = settings->device && !filter->chosen;
    if (filter->left || (!blames_device && !settings->hide))
        return;
    message_say(
        "%s=%s %s no device, so the program is offered none. `ocltrace devices` lists them.",
        settings_table[blames_device ? SETTING_device : SETTING_hide].variable,
        blames_device ? settings->device : settings->hide,
        blames_device || !filter->hidden ? "matches" : "leaves");
}

const struct visible_devices *visible_devices_of(struct loader *loader)
{
    static struct table by_loader;
    struct visible_devices *rival = table_find(&by_loader, loader->instance);
    if (rival)
        return rival;

    struct filter filter = start_filter(loader, false);
    struct visible_devices *visible = make_visible(&filter);
    if (visible && config.settings.hide && !filter.hidden) {
        /* A misspelt name must not let the program use the very device that was to be hidden. */
        free_visible(visible);
        note_free(&filter.note);
        filter = start_filter(loader, true);
        visible = make_visible(&filter);
    }

    lock_take(LOCK_OBJECTS);
    rival = table_find(&by_loader, loader->instance);
    bool is_first = visible && !rival && table_put(&by_loader, loader->instance, visible);
    lock_drop(LOCK_OBJECTS);
    if (is_first) {
        facts_add_lasting(&filter.note);
        say_if_empty(&filter);
        return visible;
    }
    note_free(&filter.note);
    if (visible)
        free_visible(visible);
    return rival;
}

const struct visible_platform *visible_devices_platform(const struct visible_devices *visible,
                                                        cl_platform_id handle)
{
    for (cl_uint i = 0; i < visible->platform_count; i++)
        if (visible->platforms[i].handle == handle)
            return &visible->platforms[i];
    return handle ? NULL : visible->for_null;
}
