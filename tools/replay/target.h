/* The device that a replay runs on, in the place of a recorded one. Inside isolated_run() only. */
#pragma once

#include "common/api/api.h"
#include "common/settings/selector.h"
#include "model/catalog.h"

#include <jansson.h>

enum { TARGET_NAME_BYTES = 1024 };

struct target {
    cl_device_id device;
    cl_platform_id platform;
    void *functions[CALL_COUNT]; /* NULL where the driver has none */
    bool knows_arguments;        /* OpenCL 1.2 tells their names and types */
    struct selector_device identity;
    char name[TARGET_NAME_BYTES], platform_name[TARGET_NAME_BYTES], driver[TARGET_NAME_BYTES];
};

#define TARGET_CL(target, name) ((name##_call *)(target)->functions[CALL_##name])

/* Of the devices that the selector allows, which may be NULL, the one that is most like the
 * recorded one. It lasts as long as the process. */
const struct target *target_choose(const char *selector, const struct device *recorded);

static inline bool target_is_cpu(const struct target *target)
{
    return target->identity.type & CL_DEVICE_TYPE_CPU;
}

/* The same device, under the same version of its driver. */
bool target_is_as_recorded(const struct target *target, const struct device *recorded);

/* {"id", "name", "platform", "as_recorded"} */
json_t *target_json(const struct target *target, const struct device *recorded);
