/* Large runs of private memory that can be given back piece by piece. */
#pragma once

#include <stddef.h>

/* NULL is failure. */
void *pages_map(size_t size);
void pages_unmap(void *bytes, size_t size);

/* Gives back the whole pages within that range. They read as zeros afterwards. */
void pages_discard(void *bytes, size_t size);
