#include "common/api/api.h"

#include <string.h>

#define DESCRIBE_ARG(call, type, name, shape, style, group, ...) \
    {#name, #group, API_LAYOUT(call, shape, style, group, __VA_ARGS__)},
#define DESCRIBE_RESULT(call, valued, type, ...) DESCRIBE_ARG(call, type, result, __VA_ARGS__)

#define CALL(name, class, action, result, ...)                 \
    static const struct api_arg name##_arguments[] = {         \
        API_EACH(DESCRIBE_ARG, API_NOTHING, name, __VA_ARGS__) \
            API_APPLY(DESCRIBE_RESULT, name, API_OPEN result)};
#include "common/api/all.def"
#undef CALL

const struct api_function api_functions[CALL_COUNT] = {
#define CALL(name, class, action, ...) {#name, class, action, name##_arg_count, name##_arguments},
#include "common/api/all.def"
#undef CALL
};

enum call_id api_find(const char *name)
{
    enum call_id id = 0;
    while (id < CALL_COUNT && strcmp(api_functions[id].name, name) != 0)
        id++;
    return id;
}

int api_find_role(enum call_id id, enum api_role role)
{
    const struct api_function *function = &api_functions[id];
    for (unsigned i = 0; i < function->arg_count; i++)
        if (function->args[i].layout.role == role)
            return (int)i;
    return -1;
}
