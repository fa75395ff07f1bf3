#include "common/format/checksum.h"

#include <string.h>

/* For a given word this maps states one to one, and the other way round too. */
static uint64_t stir(uint64_t state, uint64_t word)
{
    uint64_t product = (state ^ word) * 0x9e3779b97f4a7c15U;
    return product << 29 | product >> 35;
}

struct checksum checksum_begin(uint64_t seed)
{
    return (struct checksum){{seed, 1, 2, 3}};
}

static inline void add_block(struct checksum *sum, const uint8_t *block)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < CHECKSUM_LANES; i++) {
        uint64_t word;
        memcpy(&word, block + i * sizeof word, sizeof word);
        sum->lanes[i] = stir(sum->lanes[i], word);
    }
}

void checksum_add(struct checksum *sum, const void *bytes, size_t size)
{
    struct checksum local = *sum;
    const uint8_t *at = bytes;
    for (; size >= CHECKSUM_BLOCK; size -= CHECKSUM_BLOCK, at += CHECKSUM_BLOCK)
        add_block(&local, at);
    if (size) {
        uint8_t padded[CHECKSUM_BLOCK] = {0};
        add_block(&local, memcpy(padded, at, size));
    }
    *sum = local;
}

uint32_t checksum_end(const struct checksum *sum)
{
    uint64_t all = 0;
    for (size_t i = 0; i < CHECKSUM_LANES; i++)
        all = stir(all, sum->lanes[i]);
    return (uint32_t)stir(all, all >> 32);
}

static uint32_t checksum_of(uint64_t seed, const void *bytes, size_t size)
{
    struct checksum sum = checksum_begin(seed);
    checksum_add(&sum, bytes, size);
    return checksum_end(&sum);
}

uint32_t checksum_of_file(const struct file_header *header)
{
    return checksum_of(0, header, offsetof(struct file_header, checksum));
}

uint32_t checksum_of_chunk(const struct chunk_header *header, uint64_t offset)
{
    return checksum_of(offset, header, offsetof(struct chunk_header, checksum));
}

void checksum_seal_chunk(struct chunk_header *header, const void *content, uint64_t offset)
{
    header->content_checksum = checksum_of(0, content, header->committed);
    header->checksum = checksum_of_chunk(header, offset);
}

bool checksum_is_chunk(const struct chunk_header *header, uint64_t offset)
{
    return header->magic == FORMAT_CHUNK_MAGIC && header->size >= sizeof *header &&
           header->size % FORMAT_ALIGNMENT == 0 && header->size <= INT64_MAX - offset &&
           header->checksum == checksum_of_chunk(header, offset);
}
