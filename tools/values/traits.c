#include "values/traits.h"

#include "trace/containers.h"

static const struct {
    const char *prefix;
    enum kernel_trait trait;
} prefixes[] = {
    {"atom_", TRAIT_ATOMICS},
    {"atomic_", TRAIT_ATOMICS},
    {"__sync_", TRAIT_ATOMICS},
    {"__atomic_", TRAIT_ATOMICS},
    {"__asm", TRAIT_ATOMICS},
    {"HUGE_VAL", TRAIT_INFINITY},
    {"__builtin_inf", TRAIT_INFINITY},
    {"__builtin_huge", TRAIT_INFINITY},
    {"__builtin_nan", TRAIT_NAN},
    {"as_float", TRAIT_BIT_CASTS},
    {"as_double", TRAIT_BIT_CASTS},
    {"as_half", TRAIT_BIT_CASTS},
    {"half_", TRAIT_FAST_MATH},
    {"float", TRAIT_FLOATS},
    {"half", TRAIT_FLOATS},
    {"convert_float", TRAIT_FLOATS},
    {"read_imagef", TRAIT_FLOATS},
    {"double", TRAIT_DOUBLES},
    {"native_", TRAIT_FAST_MATH},
    {"fast_", TRAIT_FAST_MATH},
    {"get_local_linear_id", TRAIT_LANES},
    {"get_global_linear_id", TRAIT_LANES},
    {"get_sub_group", TRAIT_LANES},
    {"sub_group_", TRAIT_LANES},
    {"intel_sub_group", TRAIT_LANES},
    {"work_group_scan", TRAIT_LANES},
    {"work_group_broadcast", TRAIT_LANES},
    {"__builtin_amdgcn", TRAIT_LANES},
    {"__nvvm", TRAIT_LANES},
    {"volatile", TRAIT_LANES},
    {"get_local_", TRAIT_GROUPS},
    {"get_group_id", TRAIT_GROUPS},
    {"get_num_groups", TRAIT_GROUPS},
    {"get_enqueued_local_size", TRAIT_GROUPS},
    {"work_group_", TRAIT_GROUPS},
};

static unsigned traits_of_token(const struct token *token)
{
    if (!tokens_is_name(token))
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (tokens_starts_with(token, prefixes[i].prefix))
            return prefixes[i].trait;
    return tokens_is(token, "asm")        ? TRAIT_ATOMICS
           : tokens_is(token, "INFINITY") ? TRAIT_INFINITY
           : tokens_is(token, "NAN nan")  ? TRAIT_NAN
           : tokens_is(token, "union")    ? TRAIT_BIT_CASTS
                                          : 0;
}

static unsigned traits_of_program(const struct definitions *definitions)
{
    unsigned traits = 0;
    EACH_PTR(const GArray, tokens, definitions->tokens)
        EACH_VAL(const struct token, token, tokens)
            traits |= traits_of_token(token);
    return traits;
}

static void reach(const struct definition *first, GHashTable *seen, GQueue *waiting)
{
    if (first && g_hash_table_add(seen, (void *)first))
        for (const struct definition *one = first; one; one = one->next)
            g_queue_push_tail(waiting, (void *)one);
}

unsigned traits_of(const struct definitions *definitions, const char *kernel)
{
    const struct definition *one = definitions_find(definitions, kernel, strlen(kernel));
    unsigned traits = definitions->is_whole ? 0 : TRAIT_NO_SOURCE;
    traits |= definitions->has_fast_math ? TRAIT_FAST_MATH : 0;
    bool is_unclear = definitions->is_unclear || !one;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GQueue waiting = G_QUEUE_INIT;
    reach(one, seen, &waiting);
    while ((one = g_queue_pop_head(&waiting))) {
        is_unclear |= one->pastes;
        for (const struct token *at = one->begin; at < one->end; at++) {
            traits |= traits_of_token(at);
            if (tokens_is_name(at))
                reach(definitions_find(definitions, at->text, at->length), seen, &waiting);
        }
    }
    return is_unclear ? traits | traits_of_program(definitions) : traits;
}
