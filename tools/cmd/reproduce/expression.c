#include "cmd/reproduce/expression.h"

#include "output/decode/constants.h"

#include <inttypes.h>

enum { ELEMENTS_IN_LINE = 8, LONGEST_LABEL = 200 };

/* The C types of each function's result and arguments. */
/* clang-format off */
#define TYPE_NAME(call, type, ...) #type,
#define RESULT_NAME(valued, type, ...) #type,
#define CALL(name, class, action, result, ...) \
    {API_APPLY(RESULT_NAME, API_OPEN result) API_EACH(TYPE_NAME, API_NOTHING, name, __VA_ARGS__)},
static const char *const c_types[CALL_COUNT][1 + API_MAX_ARGS] = {
#include "common/api/all.def"
};
/* clang-format on */

const struct expression_array expression_arrays[ARRAY_COUNT] = {
    {"cl_context ", "context"}, {"cl_command_queue ", "queue"}, {"cl_program ", "program"},
    {"cl_kernel ", "kernel"},   {"cl_mem ", "buffer"},          {"cl_mem ", "image"},
    {"cl_sampler ", "sampler"}, {"cl_event ", "event"},         {"char *", "memory"},
};

size_t expression_array_of(const struct resource *resource)
{
    if (resource->type == OBJECT_MEM || resource->type == OBJECT_PIPE)
        return ARRAY_BUFFER;
    size_t array = 0;
    while (array < ARRAY_MEMORY &&
           !g_str_equal(expression_arrays[array].name, object_type_words[resource->type]))
        array++;
    return array;
}

void expression_text(GString *out, const char *text, size_t length)
{
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        if (g_ascii_isprint(text[i]) && !strchr("\"\\?", text[i]))
            g_string_append_c(out, text[i]);
        else
            g_string_append_printf(out, "\\%03o", (unsigned char)text[i]);
    }
    g_string_append_c(out, '"');
}

void expression_label(GString *out, const char *text)
{
    for (size_t i = 0; text[i] && i < LONGEST_LABEL; i++)
        g_string_append_c(out,
                          g_ascii_isalnum(text[i]) || strchr(" .,()+-", text[i]) ? text[i] : '_');
}

void expression_handle(GString *out, const struct resource *resource, uint64_t offset)
{
    if (!resource) {
        g_string_append(out, "NULL");
        return;
    }
    g_string_append_printf(out, "%s[%u]", expression_arrays[expression_array_of(resource)].name,
                           resource->slot);
    if (offset)
        g_string_append_printf(out, " + %" PRIu64, offset);
}

static void put_number(GString *out, uint64_t number)
{
    if (number <= INT32_MAX)
        g_string_append_printf(out, "%" PRIu64, number);
    else
        g_string_append_printf(out, "0x%" PRIx64, number);
}

/* An extension's name ends with its vendor's, and cl.h lacks it. */
static const char *core_name(const char *group, uint64_t value)
{
    static const char *const groups[] = {"mem_flags",
                                         "map_flags",
                                         "command_queue_properties",
                                         "addressing_mode",
                                         "filter_mode",
                                         "buffer_create_type",
                                         "mem_object_type",
                                         "channel_order",
                                         "channel_type",
                                         "mem_migration_flags",
                                         NULL};
    const struct constant *constant =
        g_strv_contains(groups, group) ? constants_find(constants_group(group), value) : NULL;
    static GRegex *vendor;
    vendor =
        vendor ?: g_regex_new("_(KHR|EXT|INTEL|AMD|NV|ARM|IMG|QCOM|APPLE|POCL)$|2$", 0, 0, NULL);
    return constant && constant->value == value && !g_regex_match(vendor, constant->name, 0, NULL)
               ? constant->name
               : NULL;
}

static void put_constant(GString *out, const char *group, uint64_t value)
{
    const char *name = core_name(group, value);
    if (name)
        g_string_append(out, name);
    else
        put_number(out, value);
}

static void put_flags(GString *out, const char *group, uint64_t flags)
{
    if (!flags)
        put_number(out, 0);
    for (uint64_t bit; (bit = flags & -flags);) {
        put_constant(out, group, bit);
        g_string_append(out, (flags ^= bit) ? " | " : "");
    }
}

static void put_value(GString *out, const struct api_arg *arg, uint64_t number)
{
    enum api_style style = arg->layout.style;
    if (arg->layout.shape != SHAPE_VALUE || api_wire_of(arg->layout) == WIRE_HANDLE)
        g_string_append(out, "NULL");
    else if (style == STYLE_BOOL)
        g_string_append(out, number ? "CL_TRUE" : "CL_FALSE");
    else if (style == STYLE_FLAGS)
        put_flags(out, arg->group, number);
    else if (style == STYLE_ENUM)
        put_constant(out, arg->group, number);
    else
        put_number(out, number);
}

/* Returns whether the element is an address, or a byte of one. */
static bool put_address(GString *out, const GArray *relocations, size_t at, size_t width)
{
    for (guint i = 0; relocations && i < relocations->len; i++) {
        const struct relocation *one = &g_array_index(relocations, struct relocation, i);
        if (at - one->at >= sizeof(uint64_t))
            continue;
        g_string_append(out, "(uintptr_t)(");
        expression_handle(out, one->allocation, one->offset);
        g_string_append_c(out, ')');
        if (width == 1)
            g_string_append_printf(out, " >> %zu & 0xff", 8 * (at - one->at));
        return true;
    }
    return false;
}

/* Bytes of no known type go as the widest words that they divide into. */
static size_t word_width(const struct operand *operand, const GArray *relocations)
{
    size_t all = operand->size;
    for (guint i = 0; relocations && i < relocations->len; i++)
        all |= g_array_index(relocations, struct relocation, i).at;
    if (relocations && relocations->len)
        return all % sizeof(uint64_t) ? 1 : sizeof(uint64_t);
    return all == sizeof(uint64_t) ? all : all % sizeof(uint32_t) ? 1 : sizeof(uint32_t);
}

static void put_elements(GString *out, const struct operand *operand, size_t width, bool is_raw,
                         const GArray *relocations)
{
    for (size_t at = 0; at + width <= operand->size; at += width) {
        uint64_t element = 0;
        memcpy(&element, (const char *)operand->bytes + at, width);
        g_string_append(out, !at ? "" : at / width % ELEMENTS_IN_LINE ? ", " : ",\n        ");
        if (put_address(out, relocations, at, width))
            continue;
        if (is_raw)
            g_string_append_printf(out, "0x%" PRIx64, element);
        else
            put_number(out, element);
    }
    g_string_append(out, operand->size < width ? "0}" : "}");
}

/* The type that a parameter points to. */
static void put_array_type(GString *out, const char *pointer_type)
{
    const char *type = pointer_type + (g_str_has_prefix(pointer_type, "const ") ? 6 : 0);
    g_string_append_printf(out, "(%.*s[]){", (int)strcspn(type, " *"), type);
}

static void put_bytes(GString *out, const struct step *step, unsigned index)
{
    const struct operand *operand = &step->operands[index];
    struct api_layout layout = api_functions[step->id].args[index].layout;
    const char *type = c_types[step->id][1 + index];
    if (layout.style == STYLE_TEXT) {
        expression_text(out, operand->bytes, strnlen(operand->bytes, operand->size));
    } else if (layout.style == STYLE_IMAGE_FORMAT && operand->size == sizeof(cl_image_format)) {
        const cl_image_format *format = operand->bytes;
        g_string_append(out, "&(cl_image_format){");
        put_constant(out, "channel_order", format->image_channel_order);
        g_string_append(out, ", ");
        put_constant(out, "channel_type", format->image_channel_data_type);
        g_string_append_c(out, '}');
    } else if (layout.width > 1) {
        put_array_type(out, strstr(type, "void") ? "size_t" : type);
        put_elements(out, operand, layout.width, false, NULL);
    } else {
        size_t width = word_width(operand, step->relocations);
        put_array_type(out, width == 1 ? "cl_uchar" : width == 4 ? "cl_uint" : "cl_ulong");
        put_elements(out, operand, width, true, step->relocations);
    }
}

static void put_handles(GString *out, const struct operand *operand)
{
    if (!operand->size) {
        g_string_append(out, "NULL");
        return;
    }
    size_t array = expression_array_of(operand->resources[0]);
    if (array == ARRAY_MEMORY)
        g_string_append(out, "(void *)(void *[]){");
    else
        put_array_type(out, expression_arrays[array].type);
    for (size_t i = 0; i < operand->size; i++) {
        g_string_append(out, i ? ", " : "");
        expression_handle(out, operand->resources[i], 0);
    }
    g_string_append_c(out, '}');
}

static void put_image_desc(GString *out, const struct operand *operand)
{
    const cl_image_desc *desc = operand->bytes;
    g_string_append(out, "&(cl_image_desc){");
    put_constant(out, "mem_object_type", desc->image_type);
    g_string_append_printf(out, ", %zu, %zu, %zu, %zu, %zu, %zu, %u, %u, {", desc->image_width,
                           desc->image_height, desc->image_depth, desc->image_array_size,
                           desc->image_row_pitch, desc->image_slice_pitch, desc->num_mip_levels,
                           desc->num_samples);
    expression_handle(out, operand->resource, 0);
    g_string_append(out, "}}");
}

static void put_operand(GString *out, const struct step *step, unsigned index)
{
    const struct operand *operand = &step->operands[index];
    switch (operand->kind) {
    case OPERAND_NUMBER:
        put_value(out, &api_functions[step->id].args[index], operand->number);
        break;
    case OPERAND_BYTES:
        put_bytes(out, step, index);
        break;
    case OPERAND_HANDLE:
        expression_handle(out, operand->resource, operand->number);
        break;
    case OPERAND_HANDLE_AT:
    case OPERAND_EVENT: {
        const struct resource *held =
            operand->kind == OPERAND_EVENT ? step->event : operand->resource;
        g_string_append(out, held ? "&" : "");
        expression_handle(out, held, 0);
        break;
    }
    case OPERAND_HANDLES:
        put_handles(out, operand);
        break;
    case OPERAND_DEVICE:
    case OPERAND_DEVICE_AT:
        g_string_append_printf(out, "%sdevice[%u]", operand->kind == OPERAND_DEVICE ? "" : "&",
                               step->context->slot);
        break;
    case OPERAND_IMAGE_DESC:
        put_image_desc(out, operand);
        break;
    case OPERAND_STATUS:
        g_string_append(out, "&status");
        break;
    case OPERAND_PITCH:
        g_string_append_printf(out, "&pitch[%u][%d]", step->made->slot, operand->number != 0);
        break;
    }
}

void expression_call(GString *out, const struct step *step)
{
    const struct api_function *function = &api_functions[step->id];
    if ((int)step->id < (int)CALL_CORE_COUNT)
        g_string_append(out, function->name);
    else
        g_string_append_printf(out, "EXTENSION(device[%u], %s)", step->context->slot,
                               function->name);
    g_string_append_c(out, '(');
    for (unsigned i = 0; i < function->arg_count; i++) {
        g_string_append(out, i ? ", " : "");
        put_operand(out, step, i);
    }
    g_string_append_c(out, ')');
}

void expression_function_type(GString *out, enum call_id id)
{
    g_string_append_printf(out, "typedef %s CL_API_CALL %s_function(", c_types[id][0],
                           api_functions[id].name);
    for (unsigned i = 0; i < api_functions[id].arg_count; i++)
        g_string_append_printf(out, "%s%s", i ? ", " : "", c_types[id][1 + i]);
    g_string_append(out, ");\n");
}
