#include "values/elements.h"

#include "common/api/opencl.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    struct element_type type;
    cl_channel_type channel;
} types[] = {
    {{"byte", 1, ELEMENT_UNSIGNED, 0}, 0},
    {{"uchar", 1, ELEMENT_UNSIGNED, 0}, CL_UNSIGNED_INT8},
    {{"char", 1, ELEMENT_SIGNED, 0}, CL_SIGNED_INT8},
    {{"ushort", 2, ELEMENT_UNSIGNED, 0}, CL_UNSIGNED_INT16},
    {{"short", 2, ELEMENT_SIGNED, 0}, CL_SIGNED_INT16},
    {{"uint", 4, ELEMENT_UNSIGNED, 0}, CL_UNSIGNED_INT32},
    {{"int", 4, ELEMENT_SIGNED, 0}, CL_SIGNED_INT32},
    {{"ulong", 8, ELEMENT_UNSIGNED, 0}, 0},
    {{"long", 8, ELEMENT_SIGNED, 0}, 0},
    {{"half", 2, ELEMENT_FLOAT, 0}, CL_HALF_FLOAT},
    {{"float", 4, ELEMENT_FLOAT, 0}, CL_FLOAT},
    {{"double", 8, ELEMENT_FLOAT, 0}, 0},
    {{"unorm8", 1, ELEMENT_UNSIGNED, UINT8_MAX}, CL_UNORM_INT8},
    {{"snorm8", 1, ELEMENT_SIGNED, INT8_MAX}, CL_SNORM_INT8},
    {{"unorm16", 2, ELEMENT_UNSIGNED, UINT16_MAX}, CL_UNORM_INT16},
    {{"snorm16", 2, ELEMENT_SIGNED, INT16_MAX}, CL_SNORM_INT16},
};

const struct element_type *elements_of_declaration(const char *declaration)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (!g_str_has_prefix(declaration, types[i].type.name))
            continue;
        const char *rest = declaration + strlen(types[i].type.name);
        if (!rest[strspn(rest, "0123456789 *")])
            return &types[i].type;
    }
    return &types[0].type;
}

const struct element_type *elements_of_channel(uint64_t channel_type)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].channel == channel_type)
            return &types[i].type;
    return &types[0].type;
}

const struct element_type *elements_bytes(void)
{
    return &types[0].type;
}

uint64_t elements_bits(const struct element_type *type, const void *bytes)
{
    uint64_t bits = 0, sign = (uint64_t)1 << (8 * type->size - 1);
    memcpy(&bits, bytes, type->size);
    return type->form == ELEMENT_SIGNED ? (bits ^ sign) - sign : bits;
}

static double half_value(uint64_t bits)
{
    int exponent = bits >> 10 & 31;
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction > 0 ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

double elements_value(const struct element_type *type, const void *bytes)
{
    union {
        uint64_t bits;
        float single;
        double wide;
    } value = {elements_bits(type, bytes)};
    if (type->form != ELEMENT_FLOAT)
        return (double)(int64_t)value.bits / MAX(type->scale, 1);
    return type->size == 2 ? half_value(value.bits) : type->size == 4 ? value.single : value.wide;
}

struct unit_text elements_show(const struct element_type *type, const void *bytes)
{
    struct unit_text shown;
    if (elements_are_real(type))
        snprintf(shown.text, sizeof shown.text, "%.*g",
                 (int)(2 * type->size + 1 + (type->size < 4)), elements_value(type, bytes));
    else if (type->form == ELEMENT_SIGNED)
        snprintf(shown.text, sizeof shown.text, "%" PRId64, (int64_t)elements_bits(type, bytes));
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64, elements_bits(type, bytes));
    return shown;
}
