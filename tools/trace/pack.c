#include "trace/pack.h"

#include <string.h>
#include <zstd.h>

enum { MAX_TRACES = 1 << 20 };

void pack_cache_clear(struct pack_cache *cache)
{
    for (size_t i = 0; i < PACK_CACHED_BLOCKS; i++)
        g_free(cache->blocks[i].content);
    ZSTD_freeDCtx(cache->zstd);
    g_free(cache->stored);
}

static void find_blocks(struct pack *pack, uint64_t offset)
{
    uint64_t total = 0, end = file_size(pack->file);
    for (size_t i = 0; i < pack->trace_count; i++)
        total += MIN(pack->trace_sizes[i], UINT64_MAX - total);

    g_array_append_val(pack->blocks, offset);
    while (pack->size < total) {
        uint64_t content = MIN(total - pack->size, PACK_BLOCK_SIZE);
        uint32_t stored;
        if (file_read(pack->file, offset, &stored, sizeof stored) != sizeof stored ||
            stored < content / PACK_MAX_RATIO || stored > PACK_MAX_STORED ||
            offset + sizeof stored + stored > end)
            return;
        offset += sizeof stored + stored;
        pack->size += content;
        g_array_append_val(pack->blocks, offset);
    }
}

static bool read_table(struct pack *pack, struct ocltrace_error *error)
{
    const char *path = pack->file->path;
    struct pack_header header;
    if (file_read(pack->file, 0, &header, sizeof header) != sizeof header)
        return file_refuse(error, path, "the pack is cut short within its header");
    if (header.version > PACK_VERSION)
        return file_refuse(error, path,
                           "the pack has format %u, and this ocltrace reads up to %u; upgrade it",
                           header.version, PACK_VERSION);
    if (header.trace_count == 0 || header.trace_count > MAX_TRACES)
        return file_refuse(error, path, "the pack's header is damaged");

    size_t table_size = header.trace_count * sizeof(uint64_t);
    pack->trace_count = header.trace_count;
    pack->trace_sizes = g_malloc(table_size);
    if (file_read(pack->file, sizeof header, pack->trace_sizes, table_size) != table_size)
        return file_refuse(error, path, "the pack is cut short within its header");
    find_blocks(pack, sizeof header + table_size);
    return pack->size || file_refuse(error, path, "the pack's first block is cut or damaged");
}

struct pack *pack_open(struct file *file, struct pack_cache *cache, struct ocltrace_error *error)
{
    struct pack *pack = g_new0(struct pack, 1);
    pack->file = file;
    pack->cache = cache;
    pack->blocks = g_array_new(false, false, sizeof(uint64_t));
    if (read_table(pack, error))
        return pack;
    pack_close(pack);
    return NULL; /* NOLINT(clang-analyzer-unix.Malloc): it does not follow that loop to the free */
}

void pack_close(struct pack *pack)
{
    for (size_t i = 0; i < PACK_CACHED_BLOCKS; i++)
        if (pack->cache->blocks[i].pack == pack)
            pack->cache->blocks[i].pack = NULL;
    g_array_unref(pack->blocks);
    g_free(pack->trace_sizes);
    g_free(pack);
}

static size_t decompress(struct pack *pack, size_t index, uint8_t *content)
{
    struct pack_cache *cache = pack->cache;
    if (!cache->stored) {
        cache->stored = g_malloc(PACK_MAX_STORED);
        cache->zstd = ZSTD_createDCtx();
    }
    uint64_t start = g_array_index(pack->blocks, uint64_t, index) + sizeof(uint32_t);
    uint64_t end = g_array_index(pack->blocks, uint64_t, index + 1);
    size_t stored = file_read(pack->file, start, cache->stored, (size_t)(end - start));
    size_t frame = ZSTD_findFrameCompressedSize(cache->stored, stored);
    if (!cache->zstd || ZSTD_isError(frame))
        return 0;
    size_t size = ZSTD_decompressDCtx(cache->zstd, content, PACK_BLOCK_SIZE, cache->stored, frame);
    return ZSTD_isError(size) ? 0 : size;
}

static const struct cached_block *load_block(struct pack *pack, size_t index)
{
    struct pack_cache *cache = pack->cache;
    struct cached_block *oldest = cache->blocks;
    for (struct cached_block *block = oldest; block < cache->blocks + PACK_CACHED_BLOCKS; block++) {
        if (block->pack == pack && block->index == index) {
            block->last_use = ++cache->uses;
            return block;
        }
        if (block->last_use < oldest->last_use)
            oldest = block;
    }
    uint8_t *content = oldest->content ? oldest->content : g_malloc(PACK_BLOCK_SIZE);
    size_t size = decompress(pack, index, content);
    *oldest = (struct cached_block){pack, index, size, ++cache->uses, content};
    return oldest;
}

size_t pack_read(struct pack *pack, uint64_t offset, void *buffer, size_t size)
{
    size_t done = 0;
    while (done < size && offset + done < pack->size) {
        const struct cached_block *block = load_block(pack, (offset + done) / PACK_BLOCK_SIZE);
        size_t within = (offset + done) % PACK_BLOCK_SIZE;
        if (within >= block->size)
            break;
        size_t part = MIN(size - done, block->size - within);
        memcpy((char *)buffer + done, block->content + within, part);
        done += part;
    }
    return done;
}
