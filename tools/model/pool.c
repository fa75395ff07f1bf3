#include "model/pool.h"

struct kept {
    void *thing;
    GDestroyNotify destroy;
};

struct pool *pool_new(void)
{
    return (struct pool *)g_array_new(FALSE, FALSE, sizeof(struct kept));
}

void pool_free(struct pool *pool)
{
    g_autoptr(GArray) all = (GArray *)pool;
    for (guint i = all->len; i-- > 0;)
        g_array_index(all, struct kept, i).destroy(g_array_index(all, struct kept, i).thing);
}

void *pool_keep(struct pool *pool, void *thing, GDestroyNotify destroy)
{
    g_array_append_vals((GArray *)pool, &(struct kept){thing, destroy}, 1);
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
