#include "cmd/replay/context.h"

#include "common/api/errors.h"
#include "common/drivers/listing.h"
#include "common/settings/selector.h"
#include "host/probe.h"
#include "output/json.h"
#include "output/safe.h"

#include <dlfcn.h>
#include <unistd.h>

enum { NAME_BYTES = 1024 };

struct candidate {
    cl_device_id handle;
    struct selector_device identity;
    char name[NAME_BYTES], platform[NAME_BYTES], driver[NAME_BYTES];
};

struct replay_context replay;

void replay_reply(void)
{
    fflush(stdout);
    _exit(json_dumpfd(replay.result, replay.reply, JSON_COMPACT) != 0);
}

void replay_fail(const char *format, ...)
{
    SAFE_FORMAT(text, format);
    output_json_set_text(replay.result, "error", text);
    replay_reply();
}

void replay_check(cl_int status, const char *what, ...)
{
    if (status == CL_SUCCESS)
        return;
    SAFE_FORMAT(text, what);
    replay_fail("cannot %s: %s (%d)", text, error_name(status) ? error_name(status) : "error",
                status);
}

static void load(void)
{
    void *loader = dlopen(PROBE_LOADER, RTLD_NOW);
    if (!loader)
        replay_fail("a replay needs OpenCL: %s", dlerror());
    for (size_t id = 0; id < CALL_CORE_COUNT; id++)
        replay.functions[id] = dlsym(loader, api_functions[id].name);
}

static void add_devices(cl_platform_id platform, cl_uint index, GArray *all)
{
    struct listing devices = listing_of_devices(CL(clGetDeviceIDs), platform);
    for (cl_uint i = 0; i < devices.count; i++) {
        struct candidate one = {devices.handles[i],
                                .identity = {.platform_index = index, .device_index = i}};
        CL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, NAME_BYTES - 1, one.platform, NULL);
        CL(clGetDeviceInfo)(one.handle, CL_DEVICE_NAME, NAME_BYTES - 1, one.name, NULL);
        CL(clGetDeviceInfo)(one.handle, CL_DRIVER_VERSION, NAME_BYTES - 1, one.driver, NULL);
        CL(clGetDeviceInfo)
        (one.handle, CL_DEVICE_TYPE, sizeof(cl_device_type), &one.identity.type, NULL);
        g_strstrip(one.name);
        g_array_append_val(all, one);
    }
}

static GArray *list_devices(void)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    struct listing platforms = listing_of_platforms(CL(clGetPlatformIDs));
    for (cl_uint i = 0; i < platforms.count; i++)
        add_devices(platforms.handles[i], i, all);
    return all;
}

static bool is_same_text(const char *a, const char *b)
{
    g_autofree char *left = g_strstrip(g_strdup(a)), *right = g_strstrip(g_strdup(b));
    return g_str_equal(left, right);
}

enum likeness { OTHER_DEVICE, SAME_TYPE, SAME_DEVICE, SAME_DRIVER };

static enum likeness likeness_of(const struct candidate *candidate, const struct device *recorded)
{
    if (!is_same_text(candidate->name, recorded->name) || !recorded->platform ||
        !is_same_text(candidate->platform, recorded->platform->name))
        return selector_type_word(candidate->identity.type) == selector_type_word(recorded->type)
                   ? SAME_TYPE
                   : OTHER_DEVICE;
    return is_same_text(candidate->driver, recorded->driver_version) ? SAME_DRIVER : SAME_DEVICE;
}

/* Of the devices that the selector allows, the first that is most like the recorded one. */
static const struct candidate *choose(GArray *all)
{
    const struct device *recorded = replay.capture->device;
    const struct candidate *best = NULL;
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < all->len; i++) {
        struct candidate *one = &g_array_index(all, struct candidate, i);
        one->identity.name = one->name;
        one->identity.platform_name = one->platform;
        g_string_append_printf(names, "%s%u.%u %s", i ? ", " : "",
                               (unsigned)one->identity.platform_index,
                               (unsigned)one->identity.device_index, one->name);
        if (selector_offers(replay.run->device, NULL, &one->identity) &&
            (!best || likeness_of(one, recorded) > likeness_of(best, recorded)))
            best = one;
    }
    if (!all->len)
        replay_fail("this machine offers no OpenCL device; `ocltrace doctor` may say why");
    if (!best)
        replay_fail("no device matches '%s'; there are: %s", replay.run->device, names->str);
    return best;
}

void replay_context_open(void)
{
    load();
    const struct candidate *chosen = choose(list_devices());
    char *id = g_strdup_printf("%u.%u", (unsigned)chosen->identity.platform_index,
                               (unsigned)chosen->identity.device_index);
    replay.device = chosen->handle;
    replay.is_same_driver = likeness_of(chosen, replay.capture->device) == SAME_DRIVER;
    json_object_set_new(replay.result, "device",
                        json_pack("{ss so so sb}", "id", id, "name", output_json_text(chosen->name),
                                  "platform", output_json_text(chosen->platform), "as_recorded",
                                  replay.is_same_driver));
    char version[NAME_BYTES] = "";
    CL(clGetDeviceInfo)(replay.device, CL_DEVICE_VERSION, NAME_BYTES - 1, version, NULL);
    replay.knows_arguments = strcmp(version, "OpenCL 1.2") >= 0;
    cl_int status;
    replay.context = CL(clCreateContext)(NULL, 1, &replay.device, NULL, NULL, &status);
    replay_check(status, "create a context");
    replay.queue =
        CL(clCreateCommandQueue)(replay.context, replay.device, CL_QUEUE_PROFILING_ENABLE, &status);
    replay_check(status, "create a queue");
}
