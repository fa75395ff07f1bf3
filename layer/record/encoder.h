/* Turns a finished call's arguments into bytes, in two passes: one finds what each pointer leads
 * to and how much room that takes, and the other writes. Layouts are constants at every use. */
#pragma once

#include "os/readable.h"
#include "record/call.h"

enum { ENCODER_MAX_ELEMENTS = 1 << 16, MAX_DIMENSIONS = 3, IMAGE_DESC_MEMBERS = 10 };

#define ENCODER_UNREAD SIZE_MAX

/* Each returns the number of elements, or ENCODER_UNREAD. */
size_t encoder_count_text(const char *text, bool trusted);
size_t encoder_count_properties(const void *list, size_t width, bool trusted);
size_t encoder_count_partition(const void *list, size_t width, bool trusted);
size_t encoder_count_color(const void *color);

bool encoder_cuts_text(const char *text, bool trusted);
size_t encoder_texts_bytes(const char *const *texts, size_t count, bool trusted);
uint8_t *encoder_put_texts(uint8_t *at, const char *const *texts, size_t count, bool trusted);
/* memcpy(), which the compiler would replace by a slow instruction where it knows a bound. */
void encoder_copy(uint8_t *at, const void *data, size_t size);

uint8_t *encoder_put_image_desc(uint8_t *at, const cl_image_desc *desc);

/* `width` is 4 or 8. */
SPECIALISED uint64_t encoder_element(const void *data, size_t index, size_t width)
{
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (width == sizeof wide)
        memcpy(&wide, (const uint8_t *)data + index * width, sizeof wide);
    else
        memcpy(&narrow, (const uint8_t *)data + index * width, sizeof narrow);
    return wide | narrow;
}

SPECIALISED uint64_t encoder_items(const struct call *call, struct api_layout layout)
{
    uint64_t count = layout.count < 0 ? 1 : call->args[layout.count];
    return layout.shape == SHAPE_FILLED && count > call->filled ? call->filled : count;
}

SPECIALISED size_t encoder_count_sized(const struct call *call, const void *data,
                                       struct api_layout layout)
{
    uint64_t count = encoder_items(call, layout);
    if (layout.shape == SHAPE_DIMENSIONS && count > MAX_DIMENSIONS)
        return ENCODER_UNREAD;
    size_t elements = count > (uint64_t)(ENCODER_MAX_ELEMENTS / layout.factor)
                          ? ENCODER_MAX_ELEMENTS
                          : (size_t)count * layout.factor;
    if (LIKELY(call->status == CL_SUCCESS) || readable_bytes(data, elements * layout.width))
        return elements;
    return ENCODER_UNREAD;
}

/* How many elements the argument points to. */
SPECIALISED size_t encoder_count(const struct call *call, int index, struct api_layout layout)
{
    const void *data = call_as_pointer(call->args[index]);
    bool trusted = call->status == CL_SUCCESS;
    enum api_wire wire = api_wire_of(layout);
    if (wire == WIRE_NONE || wire == WIRE_NUMBER || wire == WIRE_HANDLE || !data)
        return 0;
    /* A driver says which binary it refused, and writes nothing else when it fails. */
    if (layout.out && !trusted &&
        !(layout.style == STYLE_STATUS && call->status == CL_INVALID_BINARY))
        return ENCODER_UNREAD;
    switch (layout.shape) {
    case SHAPE_TEXT:
        return encoder_count_text(data, trusted);
    case SHAPE_PROPERTIES:
        return encoder_count_properties(data, layout.width, trusted);
    case SHAPE_PARTITION:
        return encoder_count_partition(data, layout.width, trusted);
    case SHAPE_FILL_COLOR:
        return encoder_count_color(data);
    case SHAPE_IMAGE_DESC:
        return readable_bytes(data, sizeof(cl_image_desc)) ? IMAGE_DESC_MEMBERS : ENCODER_UNREAD;
    default:
        return encoder_count_sized(call, data, layout);
    }
}

SPECIALISED bool encoder_cuts(const struct call *call, int index, struct api_layout layout,
                              size_t count)
{
    const void *data = call_as_pointer(call->args[index]);
    bool trusted = call->status == CL_SUCCESS;
    for (size_t i = 0; layout.shape == SHAPE_TEXTS && count != ENCODER_UNREAD && i < count; i++)
        if (encoder_cuts_text(((const char *const *)data)[i], trusted))
            return true;
    if (LIKELY(count != ENCODER_MAX_ELEMENTS))
        return false;
    return layout.shape == SHAPE_TEXT
               ? encoder_cuts_text(data, trusted)
               : encoder_items(call, layout) > (uint64_t)(ENCODER_MAX_ELEMENTS / layout.factor);
}

/* Among the extras. It fits in the room that the argument's count leaves over. */
SPECIALISED uint8_t *encoder_mark_cut(const struct call *call, uint8_t *at, int index,
                                      struct api_layout layout, size_t count)
{
    return encoder_cuts(call, index, layout, count)
               ? stream_put_number(stream_put_number(at, EXTRA_CUT), (uint64_t)index)
               : at;
}

/* The most elements that the argument has in nearly all calls. */
SPECIALISED size_t encoder_usual_count(struct api_layout layout)
{
    return layout.shape == SHAPE_TEXTS           ? 0
           : layout.width == 1                   ? 0x7f - POINTEE_COUNT_BASE
           : api_wire_of(layout) == WIRE_HANDLES ? 8
           : layout.shape == SHAPE_FILLED_COUNT  ? 1
                                                 : MAX_DIMENSIONS;
}

/* The most that the argument can take in a record. */
SPECIALISED size_t encoder_bytes(const struct call *call, int index, struct api_layout layout,
                                 size_t count)
{
    if (count == ENCODER_UNREAD)
        return STREAM_VALUE_BYTES;
    if (layout.shape == SHAPE_TEXTS)
        return STREAM_VALUE_BYTES + encoder_texts_bytes(call_as_pointer(call->args[index]), count,
                                                        call->status == CL_SUCCESS);
    return STREAM_VALUE_BYTES + count * (layout.width == 1 ? 1 : STREAM_VALUE_BYTES);
}

SPECIALISED uint8_t *encoder_put_bytes(uint8_t *at, const void *data, size_t size)
{
    /* Nearly all kernel arguments and answers have one of these sizes, which need no call. */
    if (size == 8)
        memcpy(at, data, 8);
    else if (size == 4)
        memcpy(at, data, 4);
    else if (size == 16)
        memcpy(at, data, 16);
    else if (size)
        encoder_copy(at, data, size);
    return at + size;
}

SPECIALISED uint8_t *encoder_put_numbers(uint8_t *at, const void *numbers, size_t count,
                                         size_t width)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++)
        at = stream_put_number(at, encoder_element(numbers, i, width));
    return at;
}

SPECIALISED uint8_t *encoder_put_handles(struct stream *stream, uint8_t *at, void *const *handles,
                                         size_t count)
{
#pragma GCC unroll 1
    for (size_t i = 0; i < count; i++)
        at = stream_put_handle(stream, at, (uintptr_t)handles[i]);
    return at;
}

SPECIALISED uint8_t *encoder_put_wait_list(const struct call *call, uint8_t *at, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at = stream_put_handle(&call->thread->stream, at, (uintptr_t)call_waited(call, i));
    return at;
}

SPECIALISED uint8_t *encoder_put_elements(const struct call *call, uint8_t *at, const void *data,
                                          struct api_layout layout, size_t count)
{
    struct stream *stream = &call->thread->stream;
    enum api_wire wire = api_wire_of(layout);
    if (wire == WIRE_BYTES)
        return encoder_put_bytes(at, data, count);
    if (wire == WIRE_TEXTS)
        return encoder_put_texts(at, data, count, call->status == CL_SUCCESS);
    if (layout.role == ROLE_WAIT_LIST && UNLIKELY(call->overwritten_event))
        return encoder_put_wait_list(call, at, count);
    if (wire == WIRE_HANDLES)
        return encoder_put_handles(stream, at, data, count);
    if (layout.shape == SHAPE_IMAGE_DESC)
        return encoder_put_image_desc(at, data);
    return encoder_put_numbers(at, data, count, layout.width);
}

SPECIALISED uint8_t *encoder_put(const struct call *call, uint8_t *at, uint64_t value,
                                 struct api_layout layout, size_t count)
{
    switch (api_wire_of(layout)) {
    case WIRE_NONE:
        return at;
    case WIRE_NUMBER:
        return stream_put_number(at, value);
    case WIRE_HANDLE:
        return stream_put_handle(&call->thread->stream, at, (uintptr_t)value);
    default:
        if (!value || UNLIKELY(count == ENCODER_UNREAD))
            return stream_put_number(at, value ? POINTEE_UNREAD : POINTEE_NULL);
        at = stream_put_number(at, POINTEE_COUNT_BASE + count);
        return encoder_put_elements(call, at, call_as_pointer(value), layout, count);
    }
}
