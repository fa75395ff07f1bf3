#include "record/encoder.h"

enum {
    MAX_LIST_ELEMENTS = 1024,
    COLOR_BYTES = 16,
    DEPTH_BYTES = 4,
    PARTITION_BY_NAMES = 0x4052, /* of cl_ext_device_fission and of Intel's extension */
};

size_t encoder_count_text(const char *text, bool trusted)
{
    return trusted || readable_text(text) ? strnlen(text, ENCODER_MAX_ELEMENTS) : ENCODER_UNREAD;
}

static bool fetch(const void *list, size_t index, size_t width, bool trusted, uint64_t *element)
{
    if (index >= MAX_LIST_ELEMENTS ||
        (!trusted && !readable_bytes((const uint8_t *)list + index * width, width)))
        return false;
    *element = encoder_element(list, index, width);
    return true;
}

/* Steps in pairs, because a value may be 0. The lists in cl_khr_external_memory and the semaphore
 * extensions are the exception: each runs to a 0 of its own. */
size_t encoder_count_properties(const void *list, size_t width, bool trusted)
{
    enum {
        MEMORY_DEVICE_LIST = 0x2051,
        SEMAPHORE_DEVICE_LIST = 0x2053,
        SEMAPHORE_EXPORT_TYPES = 0x203F
    };
    uint64_t key, value;
    for (size_t count = 0; fetch(list, count++, width, trusted, &key);) {
        if (!key)
            return count;
        bool runs_on = key == MEMORY_DEVICE_LIST || key == SEMAPHORE_DEVICE_LIST ||
                       key == SEMAPHORE_EXPORT_TYPES;
        do {
            if (!fetch(list, count++, width, trusted, &value))
                return ENCODER_UNREAD;
        } while (runs_on && value);
    }
    return ENCODER_UNREAD;
}

/* Programs often end a list of counts with one 0 and not two, so this stops at the first. */
size_t encoder_count_partition(const void *list, size_t width, bool trusted)
{
    uint64_t element, end = 0;
    for (size_t count = 0; fetch(list, count++, width, trusted, &element);) {
        if (element == end)
            return count;
        if (count == 1 && element == PARTITION_BY_NAMES)
            end = UINT64_MAX >> (64 - 8 * width);
    }
    return ENCODER_UNREAD;
}

size_t encoder_count_color(const void *color)
{
    return readable_bytes(color, COLOR_BYTES)   ? COLOR_BYTES
           : readable_bytes(color, DEPTH_BYTES) ? DEPTH_BYTES
                                                : ENCODER_UNREAD;
}

bool encoder_cuts_text(const char *text, bool trusted)
{
    return text && encoder_count_text(text, trusted) == ENCODER_MAX_ELEMENTS &&
           text[ENCODER_MAX_ELEMENTS];
}

size_t encoder_texts_bytes(const char *const *texts, size_t count, bool trusted)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = texts[i] ? encoder_count_text(texts[i], trusted) : 0;
        bytes += STREAM_VALUE_BYTES + (length == ENCODER_UNREAD ? 0 : length);
    }
    return bytes;
}

uint8_t *encoder_put_texts(uint8_t *at, const char *const *texts, size_t count, bool trusted)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = texts[i] ? encoder_count_text(texts[i], trusted) : ENCODER_UNREAD;
        if (length == ENCODER_UNREAD)
            at = stream_put_number(at, texts[i] ? POINTEE_UNREAD : POINTEE_NULL);
        else
            at = mempcpy(stream_put_number(at, POINTEE_COUNT_BASE + length), texts[i], length);
    }
    return at;
}

void encoder_copy(uint8_t *at, const void *data, size_t size)
{
    memcpy(at, data, size);
}

uint8_t *encoder_put_image_desc(uint8_t *at, const cl_image_desc *desc)
{
    const uint64_t members[IMAGE_DESC_MEMBERS] = {
        desc->image_type,        desc->image_width,      desc->image_height,
        desc->image_depth,       desc->image_array_size, desc->image_row_pitch,
        desc->image_slice_pitch, desc->num_mip_levels,   desc->num_samples,
        (uintptr_t)desc->buffer,
    };
    return encoder_put_numbers(at, members, IMAGE_DESC_MEMBERS, sizeof members[0]);
}
