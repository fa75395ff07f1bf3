/* Reads the content of a pack, in place. */
#pragma once

#include "common/format/pack_format.h"
#include "trace/file.h"

#include <glib.h>

enum { PACK_CACHED_BLOCKS = 64 };

struct pack {
    struct file *file;
    struct pack_cache *cache;
    size_t trace_count;
    uint64_t *trace_sizes;
    GArray *blocks; /* of uint64_t: where each block's length is, and where the last one ends */
    uint64_t size;  /* of the content: less than the traces' sizes if the pack is cut */
};

struct cached_block {
    const struct pack *pack;
    size_t index;
    size_t size; /* 0 for a damaged block */
    uint64_t last_use;
    uint8_t *content;
};

/* Recently used blocks, shared by all the packs of a set of traces. Starts as zeros. */
struct pack_cache {
    struct ZSTD_DCtx_s *zstd;
    uint8_t *stored;
    uint64_t uses;
    struct cached_block blocks[PACK_CACHED_BLOCKS];
};

void pack_cache_clear(struct pack_cache *cache);

struct pack *pack_open(struct file *file, struct pack_cache *cache, struct ocltrace_error *error);
void pack_close(struct pack *pack);

/* Reads content. It stops short at a damaged block. */
size_t pack_read(struct pack *pack, uint64_t offset, void *buffer, size_t size);
