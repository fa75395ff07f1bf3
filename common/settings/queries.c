#include "common/settings/queries.h"

#include "common/api/opencl.h"
#include "common/settings/nearest.h"

#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* clang-format off */
#define DATA            .form = QUERY_OTHER
#define UUID            DATA
#define POINTER         DATA
#define PARTITION       DATA
#define OBJECT(type)    DATA
#define SIZE_ENUM(name) DATA
#define TEXT            .form = QUERY_TEXT
#define UINT            .form = QUERY_NUMBER, .width = sizeof(cl_uint)
#define HEX             UINT
#define INT             UINT
#define ULONG           .form = QUERY_NUMBER, .width = sizeof(cl_ulong)
#define SIZE            .form = QUERY_NUMBER, .width = sizeof(size_t)
#define BOOL            .form = QUERY_BOOL, .width = sizeof(cl_bool)
#define VERSION         .form = QUERY_VERSION, .width = sizeof(cl_version)
#define NAME_VERSION    .form = QUERY_NAME_VERSION
#define ENUM(name)      .form = QUERY_ENUM, .width = sizeof(cl_uint), .group = #name
#define LONG_ENUM(name) .form = QUERY_ENUM, .width = sizeof(cl_ulong), .group = #name
#define FLAGS(name)     .form = QUERY_FLAGS, .width = sizeof(cl_bitfield), .group = #name
#define LIST(...)       __VA_ARGS__, .is_list = true
#define VARYING(...)    __VA_ARGS__

#define KEY(name, ...)                 {#name, name, __VA_ARGS__},
#define NUMBERED_KEY(name, value, ...) {#name, value, __VA_ARGS__},
#define NAME(name)                     {#name, (uint64_t)(name)},
#define NUMBERED(name, value)          {#name, (uint64_t)(value)},
/* clang-format on */

static const struct query_kind kinds[] = {
#define GROUP(family, ...) __VA_ARGS__
#include "common/api/names/device_queries.def"
#undef GROUP
};

/* Each group's constants follow a row that has its name. */
static const struct {
    const char *name;
    uint64_t value;
} constants[] = {
#define GROUP(family, ...) {#family, 0}, __VA_ARGS__
#include "common/api/names/enums.def"
#include "common/api/names/flags.def"
#undef GROUP
};

static const struct query_pair pairs[] = {
    {CL_PLATFORM_VERSION, CL_PLATFORM_NUMERIC_VERSION, "OpenCL "},
    {CL_DEVICE_VERSION, CL_DEVICE_NUMERIC_VERSION, "OpenCL "},
    {CL_DEVICE_OPENCL_C_VERSION, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR, "OpenCL C "},
    {CL_PLATFORM_EXTENSIONS, CL_PLATFORM_EXTENSIONS_WITH_VERSION, NULL},
    {CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION, NULL},
    {CL_DEVICE_IL_VERSION, CL_DEVICE_ILS_WITH_VERSION, NULL},
    {CL_DEVICE_BUILT_IN_KERNELS, CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION, NULL},
};

const struct query_kind *queries_find(uint32_t value)
{
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (kinds[i].value == value)
            return &kinds[i];
    return NULL;
}

const struct query_kind *queries_named(const char *word, struct value_problem *problem)
{
    const char *names[COUNT(kinds)];
    size_t index;
    for (size_t i = 0; i < COUNT(kinds); i++)
        names[i] = kinds[i].name;
    if (nearest_constant(word, names, COUNT(names), &index))
        return &kinds[index];
    value_refuse(problem, "'%s' is not a device or platform query; the nearest is %s", word,
                 names[index]);
    return NULL;
}

bool queries_constant(const char *group, const char *word, uint64_t *value,
                      struct value_problem *problem)
{
    const char *names[COUNT(constants)];
    size_t first = 0, count = 0, index;
    while (first < COUNT(constants) && strcmp(constants[first++].name, group) != 0)
        ;
    for (; first + count < COUNT(constants) && *constants[first + count].name == 'C'; count++)
        names[count] = constants[first + count].name;
    if (!count)
        return value_refuse(problem, "'%s' is not a number", word);
    if (!nearest_constant(word, names, count, &index))
        return value_refuse(problem, "'%s' is not a value of this query; the nearest is %s", word,
                            names[index]);
    *value = constants[first + index].value;
    return true;
}

const struct query_pair *queries_pair(uint32_t value)
{
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (pairs[i].text == value || pairs[i].versioned == value)
            return &pairs[i];
    return NULL;
}

const char *queries_read_version(const char *text, uint32_t *version)
{
    uint64_t parts[3] = {0};
    size_t count = 0;
    for (const char *at = text, *end; count < COUNT(parts); at = end + 1) {
        if ((end = value_read_integer(at, &parts[count])) == at)
            break;
        count++;
        text = end;
        if (*end != '.')
            break;
    }
    *version = (uint32_t)CL_MAKE_VERSION(parts[0], parts[1], parts[2]);
    bool fits = parts[0] <= CL_VERSION_MAJOR_MASK && parts[1] <= CL_VERSION_MINOR_MASK &&
                parts[2] <= CL_VERSION_PATCH_MASK;
    return count > 1 && fits ? text : NULL;
}

uint32_t queries_version_in(const struct query_pair *pair, const char *answer)
{
    uint32_t version;
    size_t length = strlen(pair->prefix);
    bool is_right = strncmp(answer, pair->prefix, length) == 0 &&
                    queries_read_version(answer + length, &version);
    return is_right ? version : 0;
}
