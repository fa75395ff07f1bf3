/* Live objects in eight bytes each, for programs that leak them by the million. Objects from one
 * place in a program differ only in handle and number, so all else is stored once. */
#ifndef MODEL_COMPACT_STORE_H
#define MODEL_COMPACT_STORE_H

#include "model/objects.h"

struct object_shelf;

struct object_shelf *object_shelf_new(void);
void object_shelf_free(struct object_shelf *shelf);

/* Returns false if the object is unlike the others, and there is no room for another kind. */
bool object_shelf_put(struct object_shelf *shelf, const struct object *object);

/* An object comes back with the `created_ns` of the first of its like. */
bool object_shelf_take(struct object_shelf *shelf, uint64_t handle, struct object *object);
void object_shelf_each(const struct object_shelf *shelf,
                       void (*visit)(struct object *object, void *context), void *context);

#endif
