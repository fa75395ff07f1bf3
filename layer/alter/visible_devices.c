#include "alter/visible_devices.h"

#include "common/settings/selector.h"
#include "os/locks.h"
#include "os/message.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/table.h"
#include "state/devices.h"
#include "state/query.h"

#include <stdlib.h>

struct sifting {
    struct loader *loader;
    struct note note;
    bool offers_none;
    cl_uint chosen, hidden, left; /* devices that each selector matches, and that remain */
};

static void free_offer(struct offer *offer)
{
    for (cl_uint i = 0; i < offer->platform_count; i++)
        free(offer->platforms[i].devices);
    free(offer->platforms);
    free(offer->listed);
    free(offer);
}

static bool keeps(struct sifting *sifting, cl_device_id handle, cl_uint platform_index,
                  cl_uint index)
{
    const struct settings *settings = &config.settings;
    const struct device *device = devices_get(sifting->loader, handle);
    if (!device)
        return false;
    struct selector_device described = {device->type, platform_index, index, device->name,
                                        device->platform ? device->platform->name : NULL};
    sifting->chosen += settings->device && selector_matches(settings->device, &described);
    sifting->hidden += settings->hide && selector_matches(settings->hide, &described);
    bool kept =
        !sifting->offers_none && selector_offers(settings->device, settings->hide, &described);
    if (!kept)
        note_number(&sifting->note, "hidden", device->id);
    sifting->left += kept;
    return kept;
}

static void sift_devices(struct sifting *sifting, struct offered_platform *platform, cl_uint index)
{
    clGetDeviceIDs_call *list = DRIVER(sifting->loader, clGetDeviceIDs);
    cl_uint count = 0;
    if (list(platform->handle, CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS || !count)
        return;
    cl_device_id *devices = platform->devices = calloc(count, sizeof(void *));
    if (!devices || list(platform->handle, CL_DEVICE_TYPE_ALL, count, devices, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++)
        if (keeps(sifting, devices[i], index, i))
            devices[platform->count++] = devices[i];
    platform->hidden_count = count - platform->count;
}

/* Without OCLTRACE_DEVICE, the loader's own default stays for as long as it has a device. */
static void choose_for_null(struct loader *loader, struct offer *offer)
{
    cl_device_id device = NULL;
    if (!config.settings.device &&
        DRIVER(loader, clGetDeviceIDs)(NULL, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS)
        offer->for_null = choice_offer_platform(
            offer, query_handle(ABOUT(loader, clGetDeviceInfo, device), CL_DEVICE_PLATFORM));
    for (cl_uint i = 0; !(offer->for_null && offer->for_null->count) && i < offer->platform_count;
         i++)
        offer->for_null = &offer->platforms[i];
}

static struct offer *make_offer(struct sifting *sifting)
{
    clGetPlatformIDs_call *list = DRIVER(sifting->loader, clGetPlatformIDs);
    cl_uint count = 0;
    if (list(0, NULL, &count) != CL_SUCCESS)
        count = 0;
    struct offer *offer = calloc(1, sizeof *offer);
    if (!offer || !count)
        return offer;
    offer->platforms = calloc(count, sizeof *offer->platforms);
    offer->listed = calloc(count, sizeof(void *));
    if (!offer->platforms || !offer->listed || list(count, offer->listed, NULL) != CL_SUCCESS)
        return offer;

    offer->platform_count = count;
    for (cl_uint i = 0; i < count; i++) {
        struct offered_platform *platform = &offer->platforms[i];
        platform->handle = offer->listed[i];
        sift_devices(sifting, platform, i);
        /* A platform that never had a device gives way only to one that was asked for. */
        if (platform->count ||
            (!platform->hidden_count && !config.settings.device && !sifting->offers_none))
            offer->listed[offer->listed_count++] = platform->handle;
    }
    choose_for_null(sifting->loader, offer);
    return offer;
}

static struct sifting start_sifting(struct loader *loader, bool offers_none)
{
    struct sifting sifting = {
        .loader = loader, .note = note_new("choice"), .offers_none = offers_none};
    platforms_note_loader(loader);
    note_number(&sifting.note, "loader", loader->id);
    note_text(&sifting.note, "only", config.settings.device);
    note_text(&sifting.note, "hide", config.settings.hide);
    if (config.settings.device_as)
        note_number(&sifting.note, "as", config.settings.device_as);
    return sifting;
}

static void say_if_empty(const struct sifting *sifting)
{
    const struct settings *settings = &config.settings;
    bool blames_device = settings->device && !sifting->chosen;
    if (sifting->left || (!blames_device && !settings->hide))
        return;
    message_say(
        "%s=%s %s no device, so the program is offered none. `ocltrace devices` lists them.",
        settings_table[blames_device ? SETTING_device : SETTING_hide].variable,
        blames_device ? settings->device : settings->hide,
        blames_device || !sifting->hidden ? "matches" : "leaves");
}

const struct offer *choice_offer_of(struct loader *loader)
{
    static struct table offers;
    struct offer *rival = table_find(&offers, (uintptr_t)loader->base);
    if (rival)
        return rival;

    struct sifting sifting = start_sifting(loader, false);
    struct offer *offer = make_offer(&sifting);
    if (offer && config.settings.hide && !sifting.hidden) {
        /* A misspelt name must not let the program use the very device that was to be hidden. */
        free_offer(offer);
        note_free(&sifting.note);
        sifting = start_sifting(loader, true);
        offer = make_offer(&sifting);
    }

    lock_take(LOCK_OBJECTS);
    rival = table_find(&offers, (uintptr_t)loader->base);
    bool is_first = offer && !rival && table_put(&offers, (uintptr_t)loader->base, offer);
    lock_drop(LOCK_OBJECTS);
    if (is_first) {
        facts_add_lasting(&sifting.note);
        say_if_empty(&sifting);
        return offer;
    }
    note_free(&sifting.note);
    if (offer)
        free_offer(offer);
    return rival;
}

const struct offered_platform *choice_offer_platform(const struct offer *offer,
                                                     cl_platform_id handle)
{
    for (cl_uint i = 0; i < offer->platform_count; i++)
        if (offer->platforms[i].handle == handle)
            return &offer->platforms[i];
    return handle ? NULL : offer->for_null;
}
