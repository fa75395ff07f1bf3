/* A pack is several traces, byte for byte, laid end to end and compressed in blocks that can each
 * be read alone:
 *
 *   pack  = header, u64 size of each trace, block, block, ...
 *   block = u32 length, then that many bytes: a zstd frame, and zeros if it needs padding
 *
 * No block may be smaller than a fixed share of its content, which rules out decompression bombs.
 */
#pragma once

#include <stdint.h>

#define PACK_MAGIC "OCLTPACK"

enum {
    PACK_VERSION = 1,
    PACK_BLOCK_SIZE = 128 << 10, /* of every block's content but the last */
    PACK_MAX_RATIO = 64,
    PACK_MAX_STORED = PACK_BLOCK_SIZE + 1024, /* zstd's worst case fits */
};

struct pack_header {
    char magic[8];
    uint32_t version;
    uint32_t trace_count;
};
