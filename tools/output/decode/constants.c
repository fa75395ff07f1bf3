#include "output/decode/constants.h"

#include "common/api/opencl.h"
#include "common/model/objects.h"

#include <string.h>

/* clang-format off */
#define DATA                   .form = FORM_DATA
#define TEXT                   .form = FORM_TEXT
#define UUID                   .form = FORM_UUID
#define UINT                   .form = FORM_UNSIGNED, .width = 4
#define ULONG                  .form = FORM_UNSIGNED, .width = 8
#define SIZE                   .form = FORM_UNSIGNED
#define INT                    .form = FORM_SIGNED, .width = 4
#define HEX                    .form = FORM_HEX, .width = 4
#define FLOAT                  .form = FORM_FLOAT, .width = 4
#define BOOL                   .form = FORM_BOOL, .width = 4
#define VERSION                .form = FORM_VERSION, .width = 4
#define NAME_VERSION           .form = FORM_NAME_VERSION, .width = sizeof(cl_name_version)
#define POINTER                .form = FORM_ADDRESS
#define PARTITION              .form = FORM_PARTITION
#define IMAGE_FORMAT           .form = FORM_IMAGE_FORMAT, .width = 4
#define OBJECT(type)           .form = FORM_OBJECT, .group = OBJECT_##type
#define ENUM(name)             .form = FORM_ENUM, .width = 4, .group = GROUP_##name
#define LONG_ENUM(name)        .form = FORM_ENUM, .width = 8, .group = GROUP_##name
#define SIZE_ENUM(name)        .form = FORM_ENUM, .group = GROUP_##name
#define FLAGS(name)            .form = FORM_FLAGS, .width = 8, .group = GROUP_##name
#define PROPERTIES(name)       .form = FORM_PROPERTIES, .width = 8, .group = GROUP_##name
#define SIZE_PROPERTIES(name)  .form = FORM_PROPERTIES, .group = GROUP_##name
#define LIST(...)              __VA_ARGS__, .is_list = true
#define VARYING(...)           __VA_ARGS__, .varies = true

#define NAME(name)                     {#name, (uint64_t)(name), {0}},
#define NUMBERED(name, value)          {#name, (uint64_t)(value), {0}},
#define KEY(name, ...)                 {#name, (uint64_t)(name), {__VA_ARGS__}},
#define NUMBERED_KEY(name, value, ...) {#name, (uint64_t)(value), {__VA_ARGS__}},
/* clang-format on */

#define GROUP(name, ...) static const struct constant name##_rows[] = {__VA_ARGS__};
#include "common/api/names/all.def"
#undef GROUP

static const struct {
    const char *name;
    const struct constant *rows;
    size_t count;
} groups[GROUP_COUNT] = {
    {"none", NULL, 0},
#define GROUP(name, ...) {#name, name##_rows, sizeof name##_rows / sizeof *name##_rows},
#include "common/api/names/all.def"
#undef GROUP
};

enum constant_group constants_group(const char *name)
{
    for (enum constant_group group = 0; group < GROUP_COUNT; group++)
        if (strcmp(groups[group].name, name) == 0)
            return group;
    return GROUP_none;
}

const struct constant *constants_list(enum constant_group group, size_t *count)
{
    *count = groups[group].count;
    return groups[group].rows;
}

const struct constant *constants_find(enum constant_group group, uint64_t value)
{
    for (size_t i = 0; i < groups[group].count; i++)
        if ((uint32_t)groups[group].rows[i].value == (uint32_t)value)
            return &groups[group].rows[i];
    return NULL;
}
