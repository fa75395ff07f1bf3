/* Names for OpenCL's constants, and the types of what queries answer and properties hold. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum constant_group {
    GROUP_none,
#define GROUP(name, ...) GROUP_##name,
#include "common/api/names/all.def"
#undef GROUP
    GROUP_COUNT
};

enum value_form {
    FORM_DATA,
    FORM_TEXT,
    FORM_UUID,
    FORM_UNSIGNED,
    FORM_SIGNED,
    FORM_HEX,
    FORM_FLOAT,
    FORM_BOOL,
    FORM_STATUS,
    FORM_ENUM,
    FORM_FLAGS,
    FORM_VERSION,
    FORM_OBJECT,
    FORM_HOST,    /* a pointer that is only a number */
    FORM_ADDRESS, /* a pointer that may lie in an allocation */
    FORM_NAME_VERSION,
    FORM_PROPERTIES,
    FORM_PARTITION,
    FORM_IMAGE_FORMAT,
    FORM_IMAGE_DESC,
    FORM_KERNEL_ARG,
};

/* It is aligned so that it moves in one piece. */
struct value_type {
    _Alignas(8) uint8_t form; /* enum value_form */
    uint8_t width;            /* of an element in memory; 0 is that of the writer's pointers */
    uint8_t group;            /* enum constant_group, or for an object its enum object_type */
    bool is_list;
    bool varies; /* between equal runs */
};

struct constant {
    const char *name;
    uint64_t value;
    struct value_type type;
};

/* GROUP_none for a family that has no names. */
enum constant_group constants_group(const char *name);
const struct constant *constants_list(enum constant_group group, size_t *count);

/* Compares 32 bits, as the API does. NULL for a value that has no name. */
const struct constant *constants_find(enum constant_group group, uint64_t value);
