#include "trace/function_cache.h"

#include "common/format/checksum.h"
#include "common/format/function.h"
#include "common/format/note.h"

#include <glib.h>
#include <string.h>

/* A note takes the place of any other with its hash. One that is longer is not held. */
enum { SLOTS = 1024, LONGEST_NOTE = 4096 };

struct function_cache {
    struct shared_function *slots[SLOTS];
};

struct function_cache *function_cache_new(void)
{
    return g_new0(struct function_cache, 1);
}

static void clear_function(void *shared)
{
    function_free(((struct shared_function *)shared)->function);
}

void function_cache_release(struct shared_function *shared)
{
    g_rc_box_release_full(shared, clear_function);
}

void function_cache_free(struct function_cache *cache)
{
    for (size_t i = 0; i < SLOTS; i++)
        g_clear_pointer(&cache->slots[i], function_cache_release);
    g_free(cache);
}

struct shared_function *function_cache_get(struct function_cache *cache, struct cursor note)
{
    size_t size = cursor_left(&note), held = size <= LONGEST_NOTE ? size : 0;
    struct checksum sum = checksum_begin(0);
    checksum_add(&sum, note.at, held);
    struct shared_function **slot = &cache->slots[checksum_end(&sum) % SLOTS];
    if (*slot && (*slot)->size == size && memcmp((*slot)->note, note.at, size) == 0)
        return g_rc_box_acquire(*slot);

    g_autofree struct ocltrace_note *parsed = note_parse(note, 0);
    if (!parsed)
        return NULL;
    g_clear_pointer(slot, function_cache_release);
    *slot = g_rc_box_alloc(sizeof **slot + held);
    (*slot)->function = function_from_note(parsed);
    (*slot)->size = held;
    memcpy((*slot)->note, note.at, held);
    return g_rc_box_acquire(*slot);
}
