#include "common/containers/array.h"

#include "common/containers/heap.h"

void *array_extend(struct array *array, size_t item_size, size_t count)
{
    if (!array->items || array->count + count > array->room) {
        array->room = array->count + array->count / 2 + count;
        array->items = heap_resize(array->items, array->room * item_size);
    }
    array->count += count;
    return (char *)array->items + (array->count - count) * item_size;
}

void array_remove(struct array *array, size_t item_size, size_t index)
{
    char *item = (char *)array->items + index * item_size;
    memmove(item, item + item_size, (--array->count - index) * item_size);
}

struct array array_copy(const struct array *array, size_t item_size)
{
    return (struct array){heap_copy(array->items, array->count * item_size), array->count,
                          array->count};
}

void array_clear(struct array *array)
{
    free(array->items);
    *array = (struct array){0};
}

void array_free_each(struct array *addresses)
{
    for (size_t i = 0; i < addresses->count; i++)
        free(ARRAY_AT(addresses, void *, i));
    array_clear(addresses);
}
