#include "model/pool.h"

#include "common/containers/array.h"

struct kept {
    void *thing;
    GDestroyNotify destroy;
};

struct pool {
    struct array kept;
};

struct pool *pool_new(void)
{
    return g_new0(struct pool, 1);
}

void pool_free(struct pool *pool)
{
    for (size_t i = pool->kept.count; i-- > 0;) {
        struct kept kept = ARRAY_AT(&pool->kept, struct kept, i);
        kept.destroy(kept.thing);
    }
    array_clear(&pool->kept);
    g_free(pool);
}

void *pool_keep(struct pool *pool, void *thing, GDestroyNotify destroy)
{
    ARRAY_ADD(&pool->kept, struct kept) = (struct kept){thing, destroy};
    return thing;
}

GPtrArray *pool_list(struct pool *pool)
{
    return POOL_KEEP(pool, g_ptr_array_new(), g_ptr_array_unref);
}

GHashTable *pool_table(struct pool *pool, GHashFunc hash, GEqualFunc equal)
{
    return POOL_KEEP(pool, g_hash_table_new(hash, equal), g_hash_table_unref);
}

static void free_string(void *string)
{
    g_string_free(string, TRUE);
}

GString *pool_string(struct pool *pool)
{
    return POOL_KEEP(pool, g_string_new(NULL), free_string);
}
