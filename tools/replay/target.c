#include "replay/target.h"

#include "common/drivers/listing.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/hushed.h"
#include "replay/isolated.h"

#include <dlfcn.h>

/* A loader has every function, and jumps through whatever an older driver has in its place. */
static void drop_missing(struct target *one, const char *version)
{
    clGetDeviceInfo_call *ask = TARGET_CL(one, clGetDeviceInfo);
    void **functions = one->functions;
    cl_device_svm_capabilities svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
    char il[TARGET_NAME_BYTES] = "?";
    ask(one->device, CL_DEVICE_SVM_CAPABILITIES, sizeof svm, &svm, NULL);
    ask(one->device, CL_DEVICE_IL_VERSION, sizeof il, il, NULL);
    if (strcmp(version, "OpenCL 2.0") < 0)
        functions[CALL_clCreatePipe] = functions[CALL_clCreateSamplerWithProperties] = NULL;
    if (!svm || strcmp(version, "OpenCL 2.0") < 0)
        functions[CALL_clSVMAlloc] = NULL;
    if (!*il || strcmp(version, "OpenCL 2.1") < 0)
        functions[CALL_clCreateProgramWithIL] = NULL;
    if (strcmp(version, "OpenCL 2.2") < 0)
        functions[CALL_clSetProgramSpecializationConstant] = NULL;
}

static void describe(struct target *one)
{
    enum { ROOM = TARGET_NAME_BYTES - 1 };
    clGetDeviceInfo_call *ask = TARGET_CL(one, clGetDeviceInfo);
    char version[TARGET_NAME_BYTES] = "";
    TARGET_CL(one, clGetPlatformInfo)
    (one->platform, CL_PLATFORM_NAME, ROOM, one->platform_name, NULL);
    ask(one->device, CL_DEVICE_NAME, ROOM, one->name, NULL);
    ask(one->device, CL_DRIVER_VERSION, ROOM, one->driver, NULL);
    ask(one->device, CL_DEVICE_VERSION, ROOM, version, NULL);
    ask(one->device, CL_DEVICE_TYPE, sizeof(cl_device_type), &one->identity.type, NULL);
    one->identity.name = g_strstrip(one->name);
    one->identity.platform_name = one->platform_name;
    one->knows_arguments = strcmp(version, "OpenCL 1.2") >= 0;
    drop_missing(one, version);
}

static GPtrArray *list_targets(void)
{
    GPtrArray *all = g_ptr_array_new();
    struct target model = {0};
    void *loader = isolated_loader();
    for (size_t id = 0; id < CALL_CORE_COUNT; id++)
        model.functions[id] = dlsym(loader, api_functions[id].name);
    hushed_install(model.functions);
    isolated_at_call(CALL_clGetPlatformIDs);
    struct listing platforms = listing_of_platforms(TARGET_CL(&model, clGetPlatformIDs));
    for (cl_uint p = 0; p < platforms.count; p++) {
        model.platform = platforms.handles[p];
        struct listing devices =
            listing_of_devices(TARGET_CL(&model, clGetDeviceIDs), model.platform);
        for (cl_uint d = 0; d < devices.count; d++) {
            struct target *one = g_memdup2(&model, sizeof model);
            one->device = devices.handles[d];
            one->identity = (struct selector_device){.platform_index = p, .device_index = d};
            describe(one);
            g_ptr_array_add(all, one);
        }
        free(devices.handles);
    }
    free(platforms.handles);
    return all;
}

/* Unified shared memory is the one extension that steps call. */
static void find_extensions(struct target *target)
{
    clGetExtensionFunctionAddressForPlatform_call *find =
        TARGET_CL(target, clGetExtensionFunctionAddressForPlatform);
    for (size_t id = CALL_clHostMemAllocINTEL; id <= CALL_clEnqueueMemAdviseINTEL; id++)
        if (find && target->knows_arguments && !target->functions[id])
            target->functions[id] = find(target->platform, api_functions[id].name);
}

static bool is_same_text(const char *a, const char *b)
{
    g_autofree char *left = g_strstrip(g_strdup(a)), *right = g_strstrip(g_strdup(b));
    return g_str_equal(left, right);
}

enum likeness { OTHER_DEVICE, SAME_TYPE, SAME_DEVICE, SAME_DRIVER, SAME_PLACE };

static enum likeness likeness_of(const struct target *target, const struct device *recorded)
{
    if (!is_same_text(target->name, recorded->name) || !recorded->platform ||
        !is_same_text(target->platform_name, recorded->platform->name))
        return selector_type_word(target->identity.type) == selector_type_word(recorded->type)
                   ? SAME_TYPE
                   : OTHER_DEVICE;
    if (!is_same_text(target->driver, recorded->driver_version))
        return SAME_DEVICE;
    return target->identity.device_index == recorded->index ? SAME_PLACE : SAME_DRIVER;
}

bool target_is_as_recorded(const struct target *target, const struct device *recorded)
{
    return likeness_of(target, recorded) >= SAME_DRIVER;
}

static const char *id_of(const struct target *target)
{
    return words_intern("%u.%u", (unsigned)target->identity.platform_index,
                        (unsigned)target->identity.device_index);
}

const struct target *target_choose(const char *selector, const struct device *recorded)
{
    static GPtrArray *all;
    if (!all)
        all = list_targets();
    struct target *best = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    EACH_PTR(struct target, one, all) {
        g_string_append_printf(names, "%s%s %s", names->len ? ", " : "", id_of(one), one->name);
        if (selector_offers(selector, NULL, &one->identity) &&
            (!best || likeness_of(one, recorded) > likeness_of(best, recorded)))
            best = one;
    }
    if (!all->len)
        isolated_fail("this machine offers no OpenCL device; `ocltrace doctor` may say why");
    if (!best)
        isolated_fail("no device matches '%s'; there are: %s", selector, names->str);
    find_extensions(best);
    return best;
}

json_t *target_json(const struct target *target, const struct device *recorded)
{
    return JSON_NEW(MEMBER("id", id_of(target)), MEMBER("name", &target->name[0]),
                    MEMBER("platform", &target->platform_name[0]),
                    MEMBER("as_recorded", target_is_as_recorded(target, recorded)));
}
