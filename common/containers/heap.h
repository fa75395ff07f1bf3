/* Allocation for code that needs only libc. Its callers bound what they ask for, so running out of
 * memory ends the process, as it does in GLib. Nothing in the traced program may use it. */
#pragma once

#include <stdlib.h>
#include <string.h>

static inline void *heap_checked(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

static inline void *heap_zeros(size_t count, size_t size)
{
    return heap_checked(calloc(count ? count : 1, size));
}

static inline void *heap_resize(void *memory, size_t size)
{
    return heap_checked(realloc(memory, size ? size : 1));
}

static inline void *heap_copy(const void *memory, size_t size)
{
    void *copy = heap_resize(NULL, size);
    return size ? memcpy(copy, memory, size) : copy;
}

#define HEAP_NEW(type) ((type *)heap_zeros(1, sizeof(type)))
