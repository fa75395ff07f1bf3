/* The types as which outputs are compared and shown. */
#pragma once

#include "output/units.h"

#include <stdbool.h>
#include <stddef.h>

enum element_form { ELEMENT_UNSIGNED, ELEMENT_SIGNED, ELEMENT_FLOAT };

struct element_type {
    const char *name;
    size_t size;
    enum element_form form;
    double scale; /* for a normalised channel, the integer that stands for 1; otherwise 0 */
};

/* For a declaration such as "float4*", or an image's channel type. Bytes are the last resort. */
const struct element_type *elements_of_declaration(const char *declaration);
const struct element_type *elements_of_channel(uint64_t channel_type);

const struct element_type *elements_bytes(void);

static inline bool elements_are_real(const struct element_type *type)
{
    return type->form == ELEMENT_FLOAT || type->scale > 0;
}

/* A signed integer's sign is extended. */
uint64_t elements_bits(const struct element_type *type, const void *bytes);
double elements_value(const struct element_type *type, const void *bytes);
struct unit_text elements_show(const struct element_type *type, const void *bytes);
