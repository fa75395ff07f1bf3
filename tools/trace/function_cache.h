/* The functions that a trace describes. Its processes mostly describe the same ones, and each
 * process's facts are opened more than once, so equal notes are parsed once and shared. */
#pragma once

#include "common/format/cursor.h"
#include "ocltrace.h"

struct function_cache;

struct function_cache *function_cache_new(void);
void function_cache_free(struct function_cache *cache);

/* Shared by count. */
struct shared_function {
    struct ocltrace_function *function; /* NULL if the note describes none that can be read */
    size_t size;
    uint8_t note[];
};

/* A reference to what the body of a `function` note describes, or NULL if it is malformed. */
struct shared_function *function_cache_get(struct function_cache *cache, struct cursor note);
void function_cache_release(struct shared_function *shared);
