/* Atomic views of fields in the spool, which other threads and the writer also use. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

static inline _Atomic uint64_t *shared_word(uint64_t *field)
{
    return (_Atomic uint64_t *)field;
}

static inline _Atomic uint32_t *shared_half(uint32_t *field)
{
    return (_Atomic uint32_t *)field;
}

/* A reader that sees this value also sees everything that was written before it. */
static inline void shared_publish(uint32_t *field, uint32_t value)
{
    atomic_store_explicit(shared_half(field), value, memory_order_release);
}
