/* For each function, traced_NAME(its arguments, binding) records a call and forwards it. */
#pragma once

#include "os/compiler.h"
#include "record/loader.h"

#include <string.h>

#define WRAPPER_SIGNATURE(name, result, ...)                                       \
    API_RESULT_TYPE(result)                                                        \
    traced_##name(API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__) __VA_OPT__(, ) \
                      const struct binding *binding)

/* Calls the wrapper from a function whose parameters have the table's names. */
#define WRAPPER_CALL(name, binding, ...) \
    traced_##name(API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(, ) binding)

#define CALL(name, class, action, result, ...) \
    INTERNAL WRAPPER_SIGNATURE(name, result, __VA_ARGS__);
#include "common/api/all.def"
#undef CALL

/* Any argument or result fits a zero-extended word. */
SPECIALISED uint64_t wrapper_word(const void *value, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, value, size);
    return word;
}

#define WRAPPER_WORD(call, type, name, ...) wrapper_word((const void *)&name, sizeof(type))

/* clang-format off */
#define WRAPPER_AS(type, expression) ((union { uint64_t word; type value; }){expression}).value
#define WRAPPER_RETURN(result, word) API_APPLY(WRAPPER_RETURN_, word, API_OPEN result)
#define WRAPPER_RETURN_(word, valued, type, ...) WRAPPER_RETURN_##valued(type, word)
#define WRAPPER_RETURN_VALUED(type, word) return WRAPPER_AS(type, word)
#define WRAPPER_RETURN_VOID(type, word) (void)(word); return
/* clang-format on */
