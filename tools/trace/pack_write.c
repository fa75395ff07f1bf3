#include "trace/pack_write.h"

#include "trace/pack.h"
#include "trace/redact.h"
#include "trace/trace.h"

#include <errno.h>
#include <string.h>
#include <zstd.h>

struct packer {
    FILE *out;
    struct ocltrace *trace;
    bool redacts;
    struct ocltrace_error *error;
    ZSTD_CCtx *zstd;
    size_t filled;
    uint8_t content[PACK_BLOCK_SIZE];
    uint8_t stored[PACK_MAX_STORED];
};

static bool refuse_write(struct ocltrace_error *error, const char *reason)
{
    return file_refuse(error, "cannot write the pack", "%s", reason);
}

static bool put(FILE *out, const void *bytes, size_t size, struct ocltrace_error *error)
{
    return fwrite(bytes, 1, size, out) == size || refuse_write(error, g_strerror(errno));
}

static bool write_block(struct packer *packer, struct ocltrace_error *error)
{
    size_t frame = ZSTD_compress2(packer->zstd, packer->stored, sizeof packer->stored,
                                  packer->content, packer->filled);
    if (ZSTD_isError(frame))
        return refuse_write(error, ZSTD_getErrorName(frame));
    uint32_t stored = (uint32_t)MAX(frame, packer->filled / PACK_MAX_RATIO);
    memset(packer->stored + frame, 0, stored - frame);
    packer->filled = 0;
    return put(packer->out, &stored, sizeof stored, error) &&
           put(packer->out, packer->stored, stored, error);
}

static bool take_redacted(void *context, const void *bytes, uint64_t size)
{
    struct packer *packer = context;
    for (uint64_t done = 0; done < size;) {
        size_t part = (size_t)MIN(size - done, PACK_BLOCK_SIZE - packer->filled);
        if (bytes)
            memcpy(packer->content + packer->filled, (const char *)bytes + done, part);
        else
            memset(packer->content + packer->filled, 0, part);
        done += part;
        packer->filled += part;
        if (packer->filled == PACK_BLOCK_SIZE && !write_block(packer, packer->error))
            return false;
    }
    return true;
}

static bool write_source(struct packer *packer, struct source *source, struct ocltrace_error *error)
{
    if (packer->redacts)
        return redact_source(packer->trace, source, take_redacted, packer);
    for (uint64_t offset = 0; offset < source->size;) {
        size_t part = (size_t)MIN(source->size - offset, PACK_BLOCK_SIZE - packer->filled);
        if (source_read(source, offset, packer->content + packer->filled, part) != part)
            return file_refuse(error, source->name, "cannot be read after byte %" PRIu64, offset);
        offset += part;
        packer->filled += part;
        if (packer->filled == PACK_BLOCK_SIZE && !write_block(packer, error))
            return false;
    }
    return true;
}

static bool write_pack(struct packer *packer, GPtrArray *sources, struct ocltrace_error *error)
{
    struct pack_header header = {.version = PACK_VERSION, .trace_count = sources->len};
    memcpy(header.magic, PACK_MAGIC, sizeof header.magic);
    bool ok = put(packer->out, &header, sizeof header, error);
    for (guint i = 0; ok && i < sources->len; i++)
        ok = put(packer->out, &((struct source *)sources->pdata[i])->size, sizeof(uint64_t), error);
    for (guint i = 0; ok && i < sources->len; i++)
        ok = write_source(packer, sources->pdata[i], error);
    return ok && (packer->filled == 0 || write_block(packer, error)) &&
           (fflush(packer->out) == 0 || refuse_write(error, g_strerror(errno)));
}

static bool pack_all(struct ocltrace *trace, FILE *out, int level, bool redacts,
                     uint64_t *unpacked_size, struct ocltrace_error *error)
{
    *unpacked_size = 0;
    for (guint i = 0; i < trace->set.sources->len; i++)
        *unpacked_size += ((struct source *)trace->set.sources->pdata[i])->size;

    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (!zstd)
        return refuse_write(error, g_strerror(ENOMEM));
    struct packer *packer = g_new0(struct packer, 1);
    packer->out = out;
    packer->trace = trace;
    packer->redacts = redacts;
    packer->error = error;
    packer->zstd = zstd;
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(packer->zstd, ZSTD_c_checksumFlag, 1);
    bool ok = write_pack(packer, trace->set.sources, error);
    ZSTD_freeCCtx(zstd);
    g_free(packer);
    return ok;
}

bool ocltrace_pack(struct ocltrace *trace, FILE *out, int level, uint64_t *unpacked_size,
                   struct ocltrace_error *error)
{
    return pack_all(trace, out, level, false, unpacked_size, error);
}

bool pack_write_redacted(struct ocltrace *trace, FILE *out, int level, uint64_t *unpacked_size,
                         struct ocltrace_error *error)
{
    return pack_all(trace, out, level, true, unpacked_size, error);
}
