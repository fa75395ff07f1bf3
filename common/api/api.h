/* The API table as C data: an id for each function, and a description of its arguments. */
#pragma once

#include "common/api/shorthand.h"
#include "ocltrace/vocabulary.h"

#include <stddef.h>
#include <stdint.h>

enum { API_MAX_ARGS = 16 };

/* Where an argument's content lies in memory. */
enum api_shape {
    SHAPE_NOTHING,      /* a void result */
    SHAPE_STATUS,       /* the call's status, returned or written */
    SHAPE_VALUE,        /* in the argument itself */
    SHAPE_FIXED,        /* `factor` elements */
    SHAPE_ARRAY,        /* as many elements as another argument says */
    SHAPE_DIMENSIONS,   /* the same, but never more than three */
    SHAPE_FILLED,       /* up to another argument's room; the next argument says how many */
    SHAPE_FILLED_COUNT, /* that next argument */
    SHAPE_FILL_COLOR,   /* four channels, or one for a depth image */
    SHAPE_TEXT,
    SHAPE_TEXTS,
    SHAPE_PROPERTIES,
    SHAPE_PARTITION,
    SHAPE_IMAGE_DESC,
};

struct api_layout {
    uint8_t shape; /* enum api_shape */
    uint8_t style; /* enum api_style */
    uint8_t role;  /* enum api_role */
    uint8_t width; /* of an element, in bytes */
    int8_t count;  /* the index of the argument that counts the elements, or -1 */
    uint8_t factor;
    bool out;
};

struct api_arg {
    const char *name;
    const char *group; /* the family of constants, or the type of object, or "none" */
    struct api_layout layout;
};

struct api_function {
    const char *name;
    enum api_class class;
    enum api_action action;
    unsigned arg_count;
    const struct api_arg *args; /* the result follows them */
};

enum call_id {
#define CALL(name, ...) CALL_##name,
#include "common/api/all.def"
#undef CALL
    CALL_COUNT
};

enum {
#define CALL(name, ...) API_CORE_##name,
#include "common/api/core.def"
#undef CALL
    CALL_CORE_COUNT /* ids below this are exported by the loaders */
};

/* For each function: its type, as clFlush_call, and each argument's index, as clFlush_queue. */
#define API_INDEX(call, type, name, ...) call##_##name,
#define CALL(name, class, action, result, ...)                                \
    typedef API_RESULT_TYPE(result) name##_call(API_PARAMETERS(__VA_ARGS__)); \
    enum { name##_none = -1, API_EACH(API_INDEX, API_NOTHING, name, __VA_ARGS__) name##_arg_count };
#include "common/api/all.def"
#undef CALL

/* The struct api_layout of one (type, name, meaning), as an initialiser. */
#define API_LAYOUT(call, shape, style, group, role, element, count, factor, out) \
    {                                                                            \
        shape, style, role, sizeof(element), call##_##count, factor, out         \
    }

extern const struct api_function api_functions[CALL_COUNT];

/* Returns the function's id, or CALL_COUNT for a name that is not in the table. */
enum call_id api_find(const char *name);

/* Returns the index of the first argument with that role, or -1. */
int api_find_role(enum call_id id, enum api_role role);

static inline enum api_wire api_wire_of(struct api_layout layout)
{
    bool handles = layout.style == STYLE_OBJECT || layout.style == STYLE_HOST ||
                   layout.style == STYLE_ADDRESS || layout.style == STYLE_FUNCTION;
    if (layout.shape == SHAPE_NOTHING || layout.shape == SHAPE_STATUS)
        return WIRE_NONE;
    if (layout.shape == SHAPE_VALUE)
        return handles ? WIRE_HANDLE : WIRE_NUMBER;
    if (layout.shape == SHAPE_TEXTS)
        return WIRE_TEXTS;
    if (layout.width == 1)
        return WIRE_BYTES;
    return handles ? WIRE_HANDLES : WIRE_NUMBERS;
}
