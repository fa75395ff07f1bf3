/* Live objects in eight bytes each, for programs that leak them by the million. Objects from one
 * place in a program differ only in handle and number, so all else is stored once. */
#pragma once

#include "common/model/object.h"

struct compact_store;

struct compact_store *compact_store_new(void);
void compact_store_free(struct compact_store *store);

/* Returns false if the object is unlike the others, and there is no room for another kind. */
bool compact_store_put(struct compact_store *store, const struct object *object);

/* An object comes back with the `created_ns` of the first of its like. */
bool compact_store_take(struct compact_store *store, uint64_t handle, struct object *object);
void compact_store_each(const struct compact_store *store,
                        void (*visit)(struct object *object, void *context), void *context);
