/* Where the host's side of a transfer lies: rows of bytes, in slices. */
#pragma once

#include "record/call.h"

struct rows {
    const uint8_t *start;
    size_t width, height, depth; /* in bytes, rows and slices */
    size_t row_pitch, slice_pitch;
};

static inline struct rows rows_plain(const void *start, size_t size)
{
    return (struct rows){start, size, 1, 1, size, size};
}

static inline size_t rows_size(const struct rows *rows)
{
    return rows->width * rows->height * rows->depth;
}

static inline const uint8_t *rows_at(const struct rows *rows, size_t index)
{
    return rows->start + index / rows->height * rows->slice_pitch +
           index % rows->height * rows->row_pitch;
}

/* From the first byte to the last, with the gaps. */
size_t rows_span(const struct rows *rows);

static inline bool rows_are_plain(const struct rows *rows)
{
    return rows_span(rows) == rows_size(rows);
}

/* Of a read, a write or an unmap. */
const void *rows_host_pointer(const struct call *call);

/* These two take a call that has succeeded, and its pointer. */
struct rows rows_of_transfer(const struct call *call, const void *pointer);
struct rows rows_of_creation(const struct call *call, const void *pointer);

bool rows_are_readable(const struct rows *rows);
bool rows_overlap(const struct rows *a, const struct rows *b);
/* Whether both are plain, and the first holds all of the second. */
bool rows_cover(const struct rows *outer, const struct rows *inner);

/* Copies a stretch of the rows, as if they lay end to end. */
void rows_gather(const struct rows *rows, size_t offset, uint8_t *to, size_t size);
