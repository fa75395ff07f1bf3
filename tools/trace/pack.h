/* Reads the content of a pack, in place. */
#ifndef OCLTRACE_TRACE_PACK_H
#define OCLTRACE_TRACE_PACK_H

#include "common/format/pack_format.h"
#include "trace/file.h"

struct pack;

/* Recently used blocks, shared by all the packs of a set of traces. */
struct pack_cache;
struct pack_cache *pack_cache_new(void);
void pack_cache_free(struct pack_cache *cache);

struct pack *pack_open(struct file *file, struct pack_cache *cache, struct ocltrace_error *error);
void pack_close(struct pack *pack);

size_t pack_trace_count(const struct pack *pack);
uint64_t pack_trace_size(const struct pack *pack, size_t index);

/* How much of the content is there: less than the traces' sizes if the pack is cut. */
uint64_t pack_size(const struct pack *pack);

/* Reads content. It stops short at a damaged block. */
size_t pack_read(struct pack *pack, uint64_t offset, void *buffer, size_t size);

#endif
