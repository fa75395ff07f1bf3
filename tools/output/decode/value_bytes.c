/* Bytes as the program had them in memory: text, a query's answer, a kernel's argument. */
#include "common/format/word.h"
#include "output/decode/value.h"

#include <math.h>

enum { UUID_SIZE = 16, VERSION_SIZE = 4, FEW_NUMBERS = 16 };

static size_t within_limit(const struct value_writer *writer, size_t count)
{
    return writer->style.limit ? MIN(count, writer->style.limit) : count;
}

static void write_data(struct value_writer *writer, const unsigned char *bytes, size_t count)
{
    size_t shown = within_limit(writer, count);
    line_text(writer->out, writer->style.json ? "\"" : "x\"");
    line_hex_bytes(writer->out, bytes, shown);
    if (shown < count)
        line_text(writer->out, writer->style.json ? "...\"" : "\"...");
    else
        line_char(writer->out, '"');
}

static void write_text(struct value_writer *writer, const unsigned char *bytes, size_t count)
{
    const char *text = (const char *)bytes;
    size_t length = strnlen(text, count), shown = within_limit(writer, length);
    if (writer->style.json) {
        line_json_string(writer->out, text, shown);
        if (shown < length)
            g_string_insert(writer->out, (gssize)writer->out->len - 1, "...");
    } else {
        line_quoted(writer->out, text, shown);
        if (shown < length)
            line_text(writer->out, "...");
    }
}

static void write_uuid(struct value_writer *writer, const unsigned char *bytes)
{
    static const size_t ends[] = {4, 6, 8, 10, UUID_SIZE};
    value_quote(writer);
    for (size_t i = 0, start = 0; i < G_N_ELEMENTS(ends); start = ends[i++]) {
        if (i)
            line_char(writer->out, '-');
        line_hex_bytes(writer->out, bytes + start, ends[i] - start);
    }
    value_quote(writer);
}

static void write_name_versions(struct value_writer *writer, const unsigned char *bytes,
                                size_t width, size_t count)
{
    line_char(writer->out, '[');
    for (size_t i = 0; i < count && value_next_element(writer, i); i++, bytes += width) {
        line_char(writer->out, writer->style.json ? '[' : '{');
        write_text(writer, bytes + VERSION_SIZE, width - VERSION_SIZE);
        line_text(writer->out, ", ");
        value_number(writer, (struct value_type){.form = FORM_VERSION},
                     word_at(bytes, VERSION_SIZE));
        line_char(writer->out, writer->style.json ? ']' : '}');
    }
    line_char(writer->out, ']');
}

static void write_numbers(struct value_writer *writer, struct value_type type,
                          const unsigned char *bytes, size_t width, size_t count)
{
    uint64_t few[FEW_NUMBERS];
    g_autofree uint64_t *many = count > FEW_NUMBERS ? g_new(uint64_t, count) : NULL;
    uint64_t *numbers = many ? many : few;
    for (size_t i = 0; i < count; i++)
        numbers[i] = word_at(bytes + i * width, width);
    if (writer->style.json && count == 1 && !type.is_list && type.form < FORM_NAME_VERSION)
        value_number(writer, type, numbers[0]);
    else
        value_numbers(writer, type, numbers, count);
}

static double as_real(uint64_t bits, size_t width)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } view = {bits};
    return width == sizeof(double) ? view.wide : (double)view.narrow;
}

static bool is_everyday(double real)
{
    return fabs(real) >= 1e-9 && fabs(real) <= 1e12;
}

static int64_t as_signed(uint64_t bits, size_t width)
{
    unsigned unused = (unsigned)(64 - 8 * width);
    return (int64_t)(bits << unused) >> unused;
}

static int64_t as_likely_integer(uint64_t bits, size_t width)
{
    return width < sizeof(float) ? (int64_t)bits : as_signed(bits, width);
}

/* printf is slow, and needed only for an exponent or a double's digits. */
static void write_real(GString *out, double real, size_t width)
{
    bool is_plain = fabs(real) >= 1e-4 && fabs(real) < 1e6;
    if (is_plain && real == trunc(real))
        line_signed(out, (int64_t)real);
    else if (is_plain && width == sizeof(float))
        line_real(out, real);
    else
        g_string_append_printf(out, "%.*g", width == sizeof(float) ? 7 : 15, real);
}

void value_scalar(GString *out, uint64_t bits, size_t width, enum value_scalar type)
{
    double real = width < sizeof(float) ? (double)NAN : as_real(bits, width);
    if (type == SCALAR_UNSIGNED) {
        line_unsigned(out, bits);
    } else if (type == SCALAR_SIGNED) {
        line_signed(out, as_signed(bits, width));
    } else if (type == SCALAR_REAL) {
        write_real(out, real, width);
    } else {
        line_signed(out, as_likely_integer(bits, width));
        if (is_everyday(real)) {
            line_text(out, " or ");
            line_real(out, real);
            line_text(out, width == 4 ? "f" : "");
        }
    }
}

/* The trace does not have the argument's type. */
static void write_scalar(struct value_writer *writer, uint64_t bits, size_t width)
{
    if (writer->style.json) {
        line_signed(writer->out, as_likely_integer(bits, width));
        return;
    }
    line_char(writer->out, '[');
    value_scalar(writer->out, bits, width, SCALAR_UNKNOWN);
    line_char(writer->out, ']');
}

const struct object *value_kernel_object(struct objects *objects, uint64_t bits)
{
    const struct object *object = objects_look_up(objects, bits);
    enum object_type type = object && object->references ? object->type : OBJECT_OTHER;
    bool can_be_argument = objects_is_memory(type) || type == OBJECT_SAMPLER ||
                           type == OBJECT_QUEUE || type == OBJECT_ACCELERATOR;
    return can_be_argument ? object : NULL;
}

static void write_kernel_arg(struct value_writer *writer, const unsigned char *bytes, size_t count)
{
    if (count != 1 && count != 2 && count != 4 && count != 8) {
        write_data(writer, bytes, count);
        return;
    }
    uint64_t bits = word_at(bytes, count);
    const struct object *object =
        count == writer->pointer_bytes ? value_kernel_object(writer->objects, bits) : NULL;
    if (!object) {
        write_scalar(writer, bits, count);
    } else if (writer->style.json) {
        value_object(writer, object, "?");
    } else {
        line_char(writer->out, '[');
        value_object(writer, object, "?]");
    }
}

void value_bytes(struct value_writer *writer, struct value_type type, const unsigned char *bytes,
                 size_t count)
{
    size_t width = type.width ? type.width : writer->pointer_bytes;
    /* Drivers do not always answer with the width that the specification gives. */
    if ((type.form == FORM_UNSIGNED || type.form == FORM_FLAGS || type.form == FORM_BOOL) &&
        !type.is_list && (count == 4 || count == 8))
        width = count;
    if (type.form == FORM_KERNEL_ARG)
        write_kernel_arg(writer, bytes, count);
    else if (type.form == FORM_TEXT)
        write_text(writer, bytes, count);
    else if (type.form == FORM_UUID && count == UUID_SIZE)
        write_uuid(writer, bytes);
    else if (type.form == FORM_DATA || type.form == FORM_UUID || count % width)
        write_data(writer, bytes, count);
    else if (type.form == FORM_NAME_VERSION)
        write_name_versions(writer, bytes, width, count / width);
    else
        write_numbers(writer, type, bytes, width, count / width);
}
