/* Things that last as long as their owner, and are freed together, the newest first. */
#pragma once

#include "trace/containers.h"

struct pool;

struct pool *pool_new(void);
void pool_free(struct pool *pool);
typedef struct pool pool_owner;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(pool_owner, pool_free)

/* Returns `thing`, which pool_free() will give to `destroy`. */
void *pool_keep(struct pool *pool, void *thing, GDestroyNotify destroy);
#define POOL_KEEP(pool, thing, destroy) pool_keep(pool, thing, (GDestroyNotify)(destroy))

/* Containers that own none of their items. */
GPtrArray *pool_list(struct pool *pool);
GHashTable *pool_table(struct pool *pool, GHashFunc hash, GEqualFunc equal);
GString *pool_string(struct pool *pool);
#define POOL_ARRAY(pool, type) \
    POOL_KEEP(pool, g_array_new(FALSE, FALSE, sizeof(type)), g_array_unref)

/* A struct, from its initialisers; and a copy of what a pointer points to. */
#define POOL_NEW(pool, name, ...) POOL_COPY(pool, (&(struct name){__VA_ARGS__}))
#define POOL_COPY(pool, item) pool_keep(pool, g_memdup2(item, sizeof *(item)), g_free)
