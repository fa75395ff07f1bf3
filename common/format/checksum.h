/* The checksums of format 2. They notice accidents, and are no defence against forgery. */
#pragma once

#include "common/format/format.h"

#include <stdbool.h>
#include <stddef.h>

enum { CHECKSUM_LANES = 4, CHECKSUM_BLOCK = CHECKSUM_LANES * sizeof(uint64_t) };

struct checksum {
    uint64_t lanes[CHECKSUM_LANES];
};

/* For content that comes in pieces, all but the last of which are whole blocks. */
struct checksum checksum_begin(uint64_t seed);
void checksum_add(struct checksum *sum, const void *bytes, size_t size);
uint32_t checksum_end(const struct checksum *sum);

uint32_t checksum_of_file(const struct file_header *header);

/* It covers the offset, so a header that is some other chunk's content is not taken for one. */
uint32_t checksum_of_chunk(const struct chunk_header *header, uint64_t offset);

/* Fills in both of the header's checksums. The content is `committed` bytes long. */
void checksum_seal_chunk(struct chunk_header *header, const void *content, uint64_t offset);

/* Whether a sound header of format 2 is at that offset. */
bool checksum_is_chunk(const struct chunk_header *header, uint64_t offset);
