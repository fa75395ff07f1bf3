/* The record of a successful clSetKernelArg that has the time of the record before it, fills no
 * slot, and has small numbers. The library and the totals both take a short way with these. */
#pragma once

#include "common/format/format.h"
#include <stddef.h>

struct __attribute__((packed)) argument_record {
    uint16_t head;
    uint8_t ticks, duration, status; /* zeros */
    uint8_t kernel, index, size, count;
    uint8_t value[];
};

static inline uint16_t argument_record_head(unsigned kind, size_t size)
{
    size_t length = sizeof(struct argument_record) - RECORD_HEAD_SIZE + size;
    return (uint16_t)(kind | length << RECORD_LENGTH_SHIFT);
}
