#include "output/decode/value.h"

#include "common/api/errors.h"
#include "output/demangle.h"
#include "output/safe.h"

#include <math.h>

enum { LONGEST_LABEL = 256 };

void value_word(struct value_writer *writer, const char *word)
{
    value_quote(writer);
    line_text(writer->out, word);
    value_quote(writer);
}

void value_null(struct value_writer *writer)
{
    line_bytes(writer->out, writer->style.json ? "null" : "NULL", strlen("null"));
}

static void write_hex(struct value_writer *writer, uint64_t number)
{
    value_quote(writer);
    line_hex(writer->out, number);
    value_quote(writer);
}

static void write_host_pointer(struct value_writer *writer, uint64_t address)
{
    if (!address)
        value_null(writer);
    else if (writer->style.steady)
        value_word(writer, "<address>");
    else
        write_hex(writer, address);
}

static void write_label(struct value_writer *writer, const char *label)
{
    GString *out = writer->out;
    if (label == writer->label) {
        char *room = line_room(out, sizeof writer->shown_label);
        memcpy(room, writer->shown_label, sizeof writer->shown_label);
        line_end_at(out, room + writer->shown_length);
        return;
    }
    size_t start = out->len;
    const char *title = demangle(label);
    line_char(out, '(');
    safe_append(out, title, (gssize)strnlen(title, LONGEST_LABEL), SAFE_LINE);
    line_char(out, ')');
    writer->shown_length = out->len - start;
    writer->label = writer->shown_length <= sizeof writer->shown_label ? label : NULL;
    if (writer->label)
        memcpy(writer->shown_label, out->str + start, writer->shown_length);
}

void value_object(struct value_writer *writer, const struct object *object, const char *suffix)
{
    GString *out = writer->out;
    value_quote(writer);
    char *room = line_room(out, sizeof object->name);
    memcpy(room, object->name, sizeof object->name); /* a known length needs no call */
    line_end_at(out, room + strlen(object->name));
    if (*object->label && !writer->style.json &&
        (object->type == OBJECT_KERNEL || writer->labels_devices))
        write_label(writer, object->label);
    if (suffix)
        line_text(out, suffix);
    value_quote(writer);
}

G_GNUC_NO_INLINE static void write_handle(struct value_writer *writer, enum object_type type,
                                          uint64_t handle)
{
    const struct object *object = writer->trusts_handles
                                      ? objects_get(writer->objects, type, handle)
                                      : objects_look_up(writer->objects, handle);
    if (object)
        value_object(writer, object, NULL);
    else
        write_host_pointer(writer, handle);
}

static void write_address(struct value_writer *writer, uint64_t address)
{
    const struct object *allocation = objects_find_allocation(writer->objects, address);
    if (!allocation) {
        write_host_pointer(writer, address);
        return;
    }
    value_quote(writer);
    line_text(writer->out, allocation->name);
    if (address != allocation->handle) {
        line_char(writer->out, '+');
        line_unsigned(writer->out, address - allocation->handle);
    }
    value_quote(writer);
}

static void write_status(struct value_writer *writer, int32_t status)
{
    const char *name = error_name(status);
    if (name)
        value_word(writer, name);
    else
        line_signed(writer->out, status);
}

static void write_enum(struct value_writer *writer, enum constant_group group, uint64_t number)
{
    const struct constant *constant = constants_find(group, number);
    if (constant)
        value_word(writer, constant->name);
    else if (group == GROUP_execution_status) /* a command that failed has an error there */
        write_status(writer, (int32_t)number);
    else if (number == 0)
        line_char(writer->out, '0');
    else
        write_hex(writer, number);
}

/* A name for the whole value, such as CL_DEVICE_TYPE_ALL, comes before those of its bits. */
static void write_flags(struct value_writer *writer, enum constant_group group, uint64_t flags)
{
    size_t count;
    const struct constant *rows = constants_list(group, &count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i].value == flags) {
            value_word(writer, rows[i].name);
            return;
        }
    }
    value_quote(writer);
    uint64_t rest = flags;
    for (size_t i = 0; i < count; i++) {
        if (!(rest & rows[i].value) || (rows[i].value & (rows[i].value - 1)))
            continue;
        rest &= ~rows[i].value;
        line_text(writer->out, rows[i].name);
        if (rest)
            line_char(writer->out, '|');
    }
    if (rest)
        line_hex(writer->out, rest);
    else if (!flags)
        line_char(writer->out, '0');
    value_quote(writer);
}

static void write_version(struct value_writer *writer, uint32_t version)
{
    value_quote(writer);
    g_string_append_printf(writer->out, "%u.%u.%u", version >> 22, version >> 12 & 0x3ff,
                           version & 0xfff);
    value_quote(writer);
}

static void write_float(struct value_writer *writer, uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.9g", (double)number);
    if (isfinite(number))
        line_text(writer->out, text);
    else
        value_word(writer, text);
}

static void write_bool(struct value_writer *writer, uint64_t number)
{
    if (number > 1)
        line_json_number(writer->out, number);
    else if (writer->style.json)
        line_text(writer->out, number ? "true" : "false");
    else
        line_text(writer->out, number ? "CL_TRUE" : "CL_FALSE");
}

static inline void write_unsigned(struct value_writer *writer, uint64_t number)
{
    if (writer->style.json && number > INT64_MAX)
        line_json_number(writer->out, number);
    else
        line_unsigned(writer->out, number);
}

G_GNUC_NO_INLINE static void write_other(struct value_writer *writer, struct value_type type,
                                         uint64_t number)
{
    switch (type.form) {
    case FORM_HOST:
        write_host_pointer(writer, number);
        break;
    case FORM_ADDRESS:
        write_address(writer, number);
        break;
    case FORM_ENUM:
        write_enum(writer, type.group, number);
        break;
    case FORM_FLAGS:
        write_flags(writer, type.group, number);
        break;
    case FORM_STATUS:
        write_status(writer, (int32_t)number);
        break;
    case FORM_BOOL:
        write_bool(writer, number);
        break;
    case FORM_SIGNED:
        line_signed(writer->out, (int32_t)number);
        break;
    case FORM_HEX:
        write_hex(writer, number);
        break;
    case FORM_FLOAT:
        write_float(writer, (uint32_t)number);
        break;
    case FORM_VERSION:
        write_version(writer, (uint32_t)number);
        break;
    default:
        write_unsigned(writer, number);
    }
}

/* The two commonest forms are spared the cost of entering write_other(). */
void value_number(struct value_writer *writer, struct value_type type, uint64_t number)
{
    if (type.form == FORM_UNSIGNED)
        write_unsigned(writer, number);
    else if (type.form == FORM_OBJECT)
        write_handle(writer, type.group, number);
    else
        write_other(writer, type, number);
}

void value_field(GString *out, const struct ocltrace_field *field, bool json)
{
    if (field->is_text)
        (json ? line_json_string : line_quoted)(out, field->text, field->length);
    else if (field->is_signed)
        line_signed(out, (int64_t)field->number);
    else
        (json ? line_json_number : line_unsigned)(out, field->number);
}
