#include "common/api/errors.h"

#include "common/api/opencl.h"

const char *const error_names[] = {
#define NAME(name) #name,
#define NUMBERED(name, code) #name,
#include "common/api/errors.def"
#undef NAME
#undef NUMBERED
};

const int32_t error_codes[] = {
#define NAME(name) name,
#define NUMBERED(name, code) code,
#include "common/api/errors.def"
#undef NAME
#undef NUMBERED
};

const size_t error_count = sizeof error_codes / sizeof *error_codes;

const char *error_name(int32_t code)
{
    for (size_t i = 0; i < error_count; i++)
        if (error_codes[i] == code)
            return error_names[i];
    return NULL;
}
