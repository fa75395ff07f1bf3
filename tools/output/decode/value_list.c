/* Lists of numbers, and the structures that travel as such. */
#include "output/decode/value.h"

#include "common/api/opencl.h"

static const struct value_type plain_number = {.form = FORM_UNSIGNED};

static struct value_type enum_of(enum constant_group group)
{
    return (struct value_type){.form = FORM_ENUM, .group = (uint8_t)group};
}

static void write_list(struct value_writer *writer, struct value_type type, const uint64_t *numbers,
                       size_t count)
{
    line_char(writer->out, '[');
    for (size_t i = 0; i < count && value_next_element(writer, i); i++)
        value_number(writer, type, numbers[i]);
    line_char(writer->out, ']');
}

static void write_key(struct value_writer *writer, const char *name, uint64_t number)
{
    value_quote(writer);
    if (name)
        line_text(writer->out, name);
    else
        line_hex(writer->out, number);
    line_text(writer->out, writer->style.json ? "\": " : "=");
}

static size_t count_until(const uint64_t *numbers, size_t count, uint32_t end)
{
    size_t length = 0;
    while (length < count && numbers[length] != end && (int32_t)numbers[length] != -1)
        length++;
    return length;
}

/* A key whose type is a list is followed by its elements and a 0 of their own. */
static void write_properties(struct value_writer *writer, enum constant_group group,
                             const uint64_t *numbers, size_t count)
{
    line_char(writer->out, '{');
    for (size_t i = 0; i + 1 < count && numbers[i]; i += 2) {
        const struct constant *key = constants_find(group, numbers[i]);
        if (i)
            line_text(writer->out, ", ");
        write_key(writer, key ? key->name : NULL, numbers[i]);
        if (!key) {
            value_number(writer, (struct value_type){.form = FORM_HEX}, numbers[i + 1]);
        } else if (key->type.is_list) {
            size_t length = count_until(numbers + i + 1, count - i - 1, 0);
            write_list(writer, key->type, numbers + i + 1, length);
            i += length;
        } else {
            value_number(writer, key->type, numbers[i + 1]);
        }
    }
    line_char(writer->out, '}');
}

static void write_scheme(struct value_writer *writer, uint64_t scheme, const uint64_t *values,
                         size_t count)
{
    const struct constant *key = constants_find(GROUP_device_partition_property, scheme);
    write_key(writer, key ? key->name : NULL, scheme);
    switch (scheme) {
    case CL_DEVICE_PARTITION_EQUALLY:
    case CL_DEVICE_PARTITION_EQUALLY_EXT:
        value_number(writer, plain_number, values[0]);
        break;
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        value_number(writer,
                     (struct value_type){.form = FORM_FLAGS, .group = GROUP_device_affinity_domain},
                     values[0]);
        break;
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN_EXT:
        value_number(writer, enum_of(GROUP_affinity_domain_ext), values[0]);
        break;
    case CL_DEVICE_PARTITION_BY_NAMES_EXT: /* 0 is a name, so this list ends with -1 */
        write_list(writer, plain_number, values, count_until(values, count, UINT32_MAX));
        break;
    default:
        write_list(writer, plain_number, values, count_until(values, count, 0));
    }
}

static void write_partition(struct value_writer *writer, const uint64_t *numbers, size_t count)
{
    line_char(writer->out, '{');
    if (count > 1 && numbers[0])
        write_scheme(writer, numbers[0], numbers + 1, count - 1);
    line_char(writer->out, '}');
}

static void write_image_format(struct value_writer *writer, const uint64_t *pair)
{
    line_char(writer->out, writer->style.json ? '[' : '{');
    value_number(writer, enum_of(GROUP_channel_order), pair[0]);
    line_text(writer->out, ", ");
    value_number(writer, enum_of(GROUP_channel_type), pair[1]);
    line_char(writer->out, writer->style.json ? ']' : '}');
}

static void write_image_formats(struct value_writer *writer, bool is_list, const uint64_t *numbers,
                                size_t count)
{
    if (count == 2 && !is_list) {
        write_image_format(writer, numbers);
        return;
    }
    line_char(writer->out, '[');
    for (size_t i = 0; i < count / 2 && value_next_element(writer, i); i++)
        write_image_format(writer, numbers + 2 * i);
    line_char(writer->out, ']');
}

/* Members that are 0 are left out. */
static void write_image_desc(struct value_writer *writer, const uint64_t *numbers, size_t count)
{
    static const char *const members[] = {"type",       "width",     "height",      "depth",
                                          "array_size", "row_pitch", "slice_pitch", "mip_levels",
                                          "samples",    "mem_object"};
    const size_t last = G_N_ELEMENTS(members) - 1;
    const struct value_type memory = {.form = FORM_OBJECT, .group = OBJECT_MEM};
    line_char(writer->out, '{');
    for (size_t i = 0; i < count && i <= last; i++) {
        if (i && !numbers[i])
            continue;
        if (i)
            line_text(writer->out, ", ");
        write_key(writer, members[i], 0);
        if (i == 0)
            value_number(writer, enum_of(GROUP_mem_object_type), numbers[i]);
        else
            value_number(writer, i == last ? memory : plain_number, numbers[i]);
    }
    line_char(writer->out, '}');
}

void value_numbers(struct value_writer *writer, struct value_type type, const uint64_t *numbers,
                   size_t count)
{
    if (type.form == FORM_PROPERTIES)
        write_properties(writer, type.group, numbers, count);
    else if (type.form == FORM_PARTITION)
        write_partition(writer, numbers, count);
    else if (type.form == FORM_IMAGE_FORMAT)
        write_image_formats(writer, type.is_list, numbers, count);
    else if (type.form == FORM_IMAGE_DESC)
        write_image_desc(writer, numbers, count);
    else
        write_list(writer, type, numbers, count);
}
