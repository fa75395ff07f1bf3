/* The way in by LD_PRELOAD: the loaders' own symbols, unversioned so that they match any. The
 * compiler checks each row of the table against the installed headers here. */
#include "entry/routing.h"
#include "entry/wrappers.h"

/* clang-format off */
#define CALL(name, class, action, result, ...) \
    static __attribute__((noinline)) API_RESULT_TYPE(result) routed_##name( \
        API_EACH(API_PARAMETER, API_COMMA, , __VA_ARGS__) __VA_OPT__(,) const void *caller) \
    { \
        const uint64_t words[] = {API_EACH(WRAPPER_WORD, API_COMMA, , __VA_ARGS__) __VA_OPT__(,) 0}; \
        struct route route = routing_by_caller(CALL_##name, caller, words); \
        if (LIKELY(route.binding)) \
            return WRAPPER_CALL(name, route.binding, __VA_ARGS__); \
        if (route.unrecorded) \
            return ((name##_call *)route.unrecorded)(API_ARGUMENTS(__VA_ARGS__)); \
        uint64_t failure = routing_fail(CALL_##name, words); \
        WRAPPER_RETURN(result, failure); \
    } \
    \
    EXPORTED name##_call name; \
    API_RESULT_TYPE(result) name(API_PARAMETERS(__VA_ARGS__)) \
    { \
        const struct binding *binding = \
            atomic_load_explicit(&routing_global[CALL_##name], memory_order_acquire); \
        if (LIKELY(binding)) \
            return WRAPPER_CALL(name, binding, __VA_ARGS__); \
        return routed_##name(API_ARGUMENTS(__VA_ARGS__) __VA_OPT__(,) __builtin_return_address(0)); \
    }
/* clang-format on */

#include "common/api/core.def"
