#include "replay/invoke.h"

/* No argument that a replay passes is wider than a pointer: the tool is for 64-bit hosts. */
/* clang-format off */
#define ARGUMENT(call, type, name, ...) (type)(uintptr_t)arguments[call##_##name]
#define RESULT(result) API_APPLY(RESULT_, API_OPEN result)
#define RESULT_(valued, ...) RESULT_##valued
#define RESULT_VALUED result = (uintptr_t)
#define RESULT_VOID
#define CALL(name, class, action, returns, ...) \
    case CALL_##name: \
        RESULT(returns)((name##_call *)function)(API_EACH(ARGUMENT, API_COMMA, name, __VA_ARGS__)); \
        break;
/* clang-format on */

uint64_t invoke(enum call_id id, void *function, const uint64_t *arguments)
{
    uint64_t result = 0;
    switch (id) {
#include "common/api/all.def"
    case CALL_COUNT:
        break;
    }
    return result;
}
