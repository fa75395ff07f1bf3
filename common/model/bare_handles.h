/* A handle that is given to clSetKernelArg in the place of its address. The call then copies the
 * start of the driver's object, which is the address of the driver's table of functions. Some
 * drivers accept that, and crash at the launch. */
#pragma once

#include "common/format/word.h"
#include "ocltrace.h"

#include <string.h>

enum { BARE_HANDLES_PLATFORMS = 16 };

/* Starts as zeros. */
struct bare_handles {
    size_t count;
    uint64_t tables[BARE_HANDLES_PLATFORMS];
};

static inline void bare_handles_learn(struct bare_handles *known,
                                      const struct ocltrace_note *platform)
{
    if (known->count < BARE_HANDLES_PLATFORMS && ocltrace_number(platform, "dispatch"))
        known->tables[known->count++] = ocltrace_number(platform, "dispatch");
}

static inline bool bare_handles_are_in(const struct bare_handles *known,
                                       const struct ocltrace_call *call, unsigned pointer_bytes)
{
    enum { VALUE = 3 };
    if (call->function->param_count != VALUE + 1 || !call->args[VALUE].bytes)
        return false;
    const struct ocltrace_value *value = &call->args[VALUE];
    bool is_word = value->count == sizeof(uint64_t) ||
                   (value->count == sizeof(uint32_t) && value->count == pointer_bytes);
    uint64_t word = is_word ? word_at(value->bytes, value->count) : 0;
    for (size_t i = 0; i < known->count; i++)
        if (word == known->tables[i])
            return !call->failed && strcmp(call->function->name, "clSetKernelArg") == 0;
    return false;
}
