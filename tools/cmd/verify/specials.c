#include "cmd/verify/specials.h"

#include <string.h>

enum { BLOCK_BYTES = 512 };

typedef uint64_t words __attribute__((vector_size(16)));

struct layout {
    uint64_t sign, exponent, quiet;
    uint64_t lanes; /* has the lowest bit of each float in 64 bits */
};

static struct layout layout_of(size_t size)
{
    static const struct layout half = {0x8000, 0x7c00, 0x200, 0x0001000100010001};
    static const struct layout single = {0x80000000, 0x7f800000, 0x400000, 0x100000001};
    static const struct layout wide = {1ULL << 63, 0x7ffULL << 52, 1ULL << 51, 1};
    return size == 2 ? half : size == 4 ? single : wide;
}

/* Adding 1 to an exponent of all ones carries into the sign. */
static bool has_special(const struct layout *layout, const uint8_t *block)
{
    uint64_t exponents = layout->exponent * layout->lanes;
    uint64_t ones = (layout->quiet << 1) * layout->lanes;
    words carries = {0};
#pragma GCC unroll 8
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(words)) {
        words some;
        memcpy(&some, block + at, sizeof some);
        carries |= (some & exponents) + ones;
    }
    return (carries[0] | carries[1]) & layout->sign * layout->lanes;
}

static void add_one(struct specials *specials, const struct layout *layout, uint64_t bits,
                    size_t at)
{
    uint64_t magnitude = bits & ~layout->sign;
    bool is_plain = magnitude == (layout->exponent | layout->quiet);
    if (!is_plain && bits != layout->sign - 1 && magnitude != layout->exponent)
        return;
    enum special kind = magnitude == layout->exponent ? SPECIAL_INFINITY : SPECIAL_NAN;
    if (!specials->counts[kind]++)
        specials->first[kind] = at;
    specials->has_plain_nan |= is_plain;
    specials->has_arithmetic_nan |= is_plain && bits != magnitude;
}

void specials_add(struct specials *specials, size_t float_size, const uint8_t *bytes, size_t at,
                  size_t size)
{
    struct layout layout = layout_of(float_size);
    for (size_t block = 0; block < size; block += BLOCK_BYTES) {
        if (size - block >= BLOCK_BYTES && !has_special(&layout, bytes + block))
            continue;
        for (size_t i = block; i < block + BLOCK_BYTES && i + float_size <= size; i += float_size) {
            uint64_t bits = 0;
            memcpy(&bits, bytes + i, float_size);
            add_one(specials, &layout, bits, at + i);
        }
    }
}
