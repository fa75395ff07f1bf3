#include "entry/thunks.h"

#include "entry/wrappers.h"
#include "os/locks.h"

enum { COPIES = 8 };

static struct binding bindings[CALL_COUNT][COPIES];

/* clang-format off */
#define EACH_COPY(f, ...) \
    f(0, __VA_ARGS__) f(1, __VA_ARGS__) f(2, __VA_ARGS__) f(3, __VA_ARGS__) \
    f(4, __VA_ARGS__) f(5, __VA_ARGS__) f(6, __VA_ARGS__) f(7, __VA_ARGS__)
#define DEFINE(copy, function, result, ...) \
    static API_RESULT_TYPE(result) CL_API_CALL function##_##copy(API_PARAMETERS(__VA_ARGS__)) \
    { \
        API_RETURN(result) WRAPPER_CALL(function, &bindings[CALL_##function][copy], __VA_ARGS__); \
    }
#define ADDRESS_OF(copy, function) (void *)function##_##copy,
/* clang-format on */

#define CALL(name, class, action, result, ...) EACH_COPY(DEFINE, name, result, __VA_ARGS__)
#include "common/api/all.def"
#undef CALL

static void *const thunks[CALL_COUNT][COPIES] = {
#define CALL(name, ...) {EACH_COPY(ADDRESS_OF, name)},
#include "common/api/all.def"
#undef CALL
};

/* The copy that serves the binding, or else a free one, or else COPIES. */
static size_t choose_copy(const struct binding *slots, struct binding binding)
{
    size_t unused = COPIES;
    for (size_t copy = COPIES; copy-- > 0;) {
        if (!slots[copy].real || slots[copy].loader->unloaded)
            unused = copy;
        else if (slots[copy].real == binding.real && slots[copy].by_symbol == binding.by_symbol)
            return copy;
    }
    return unused;
}

void *thunks_bind(enum call_id id, struct binding binding)
{
    lock_take(LOCK_OBJECTS);
    size_t copy = choose_copy(bindings[id], binding);
    struct binding *slot = &bindings[id][copy];
    if (copy < COPIES && (!slot->real || slot->loader->unloaded))
        *slot = binding;
    lock_drop(LOCK_OBJECTS);
    return copy < COPIES ? thunks[id][copy] : NULL;
}
