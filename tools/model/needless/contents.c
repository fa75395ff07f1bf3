#include "model/needless/contents.h"

#include "trace/containers.h"

#include <string.h>

enum { MOST_RANGES = 8, MOST_BUFFERS = 1 << 14 };

struct buffer {
    uint64_t key;
    size_t count;
    struct content ranges[MOST_RANGES]; /* oldest first */
};

static uint64_t key_of(struct memory_id storage)
{
    return storage.number * OBJECT_TYPE_COUNT + storage.type;
}

static struct buffer *find_buffer(struct contents *contents, struct memory_id storage)
{
    uint64_t key = key_of(storage);
    return contents_may_know(contents, storage) ? table_find(&contents->buffers, &key) : NULL;
}

struct content *contents_find(struct contents *contents, struct memory_id storage, uint64_t offset,
                              uint64_t size)
{
    struct buffer *buffer = find_buffer(contents, storage);
    for (size_t i = 0; buffer && i < buffer->count; i++)
        if (buffer->ranges[i].offset == offset && buffer->ranges[i].size == size)
            return &buffer->ranges[i];
    return NULL;
}

void contents_learn(struct contents *contents, struct memory_id storage, struct content content)
{
    struct content *known = contents_find(contents, storage, content.offset, content.size);
    if (known) {
        *known = content;
        return;
    }
    struct buffer *buffer = find_buffer(contents, storage);
    if (!buffer) {
        if (contents->buffers.count == MOST_BUFFERS)
            contents_clear(contents);
        if (!contents->buffers.key_size)
            contents->buffers = TABLE_OF(struct buffer, key);
        buffer = g_new(struct buffer, 1);
        buffer->key = key_of(storage);
        buffer->count = 0;
        table_add(&contents->buffers, buffer);
        contents->in_bucket[storage.number % CONTENTS_BUCKETS]++;
    }
    if (buffer->count == MOST_RANGES)
        memmove(buffer->ranges, buffer->ranges + 1, --buffer->count * sizeof content);
    buffer->ranges[buffer->count++] = content;
}

void contents_forget(struct contents *contents, struct memory_id storage, uint64_t offset,
                     uint64_t size)
{
    struct buffer *buffer = find_buffer(contents, storage);
    if (!buffer)
        return;
    size_t kept = 0;
    for (const struct content *at = buffer->ranges; size && at < buffer->ranges + buffer->count;
         at++)
        if (at->offset >= offset + size || offset >= at->offset + at->size)
            buffer->ranges[kept++] = *at;
    buffer->count = kept;
    if (!kept) {
        g_free(table_take(&contents->buffers, &buffer->key));
        contents->in_bucket[storage.number % CONTENTS_BUCKETS]--;
    }
}

void contents_clear(struct contents *contents)
{
    if (contents->buffers.count)
        memset(contents->in_bucket, 0, sizeof contents->in_bucket);
    table_clear(&contents->buffers, g_free);
}
