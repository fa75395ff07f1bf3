/* An argument in words, with the help of its declaration where the source shows one. */
#include "cmd/report/arguments.h"

#include "output/decode/value.h"
#include "output/units.h"

static enum value_scalar declared_type(const char *declaration)
{
    static const struct {
        const char *word;
        enum value_scalar type;
    } types[] = {
        {"unsigned", SCALAR_UNSIGNED}, {"uint", SCALAR_UNSIGNED},  {"ulong", SCALAR_UNSIGNED},
        {"ushort", SCALAR_UNSIGNED},   {"uchar", SCALAR_UNSIGNED}, {"float", SCALAR_REAL},
        {"double", SCALAR_REAL},       {"int", SCALAR_SIGNED},     {"long", SCALAR_SIGNED},
        {"short", SCALAR_SIGNED},      {"char", SCALAR_SIGNED}};
    g_auto(GStrv) words = g_strsplit(declaration, " ", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_strv_contains((const char *const *)words, types[i].word))
            return types[i].type;
    return SCALAR_UNKNOWN;
}

/* An argument may have a new value at each launch, so its declaration is read only once. */
static enum value_scalar type_of(const struct parameter *parameter, uint64_t size)
{
    static GHashTable *known;
    if (!parameter || parameter->is_pointer || parameter->size != size)
        return SCALAR_UNKNOWN;
    known = known ?: g_hash_table_new(NULL, NULL);
    void *type;
    if (!g_hash_table_lookup_extended(known, parameter->declaration, NULL, &type)) {
        type = GINT_TO_POINTER(declared_type(parameter->declaration));
        g_hash_table_insert(known, (void *)parameter->declaration, type);
    }
    return (enum value_scalar)GPOINTER_TO_INT(type);
}

static void append_object(GString *out, const struct argument *argument)
{
    line_text(out, object_type_words[argument->type]);
    line_char(out, '#');
    line_unsigned(out, argument->bits);
    if (argument->kind == ARGUMENT_INTERIOR)
        g_string_append_printf(out, "+%" G_GUINT64_FORMAT, argument->size);
    else if (argument->size)
        g_string_append_printf(out, ", %s", units_bytes(argument->size).text);
}

/* Without the declaration, a NULL buffer looks like a pointer's worth of local memory. */
static void append_no_value(GString *out, uint64_t size, const struct parameter *parameter)
{
    bool may_be_null = parameter ? !parameter->is_local : size == 4 || size == 8;
    if (may_be_null)
        line_text(out, parameter ? "NULL" : "NULL, or ");
    if (!may_be_null || !parameter)
        g_string_append_printf(out, "%s of local memory", units_bytes(size).text);
}

static void append_value(GString *out, const struct argument *argument,
                         const struct parameter *parameter)
{
    bool is_pointer = argument->kind == ARGUMENT_ADDRESS || (parameter && parameter->is_pointer);
    switch (argument->kind) {
    case ARGUMENT_UNSET:
        line_text(out, "not seen set");
        break;
    case ARGUMENT_SCALAR:
    case ARGUMENT_ADDRESS:
        if (!is_pointer)
            value_scalar(out, argument->bits, argument->size, type_of(parameter, argument->size));
        else if (argument->bits)
            line_hex(out, argument->bits);
        else
            line_text(out, "NULL");
        break;
    case ARGUMENT_NO_VALUE:
        append_no_value(out, argument->size, parameter);
        break;
    case ARGUMENT_UNREAD:
        g_string_append_printf(out, "%s, which the trace lacks", units_bytes(argument->size).text);
        break;
    case ARGUMENT_PRIVATE:
        g_string_append_printf(out, "%s, <left out> without --with-arguments",
                               units_bytes(argument->size).text);
        break;
    case ARGUMENT_LONG:
        if (argument->text)
            line_text(out, argument->text);
        else
            g_string_append_printf(out, "%s, left out to keep the page small",
                                   units_bytes(argument->size).text);
        break;
    default:
        append_object(out, argument);
    }
}

void arguments_append(GString *out, const struct argument *argument, unsigned index,
                      const struct parameter *parameter)
{
    if (argument->kind >= ARGUMENT_READ) {
        line_text(out, argument->kind == ARGUMENT_READ      ? "reads"
                       : argument->kind == ARGUMENT_WRITTEN ? "writes"
                                                            : "uses");
    } else {
        line_unsigned(out, index);
        line_text(out, parameter ? "  " : "");
        line_text(out, parameter ? parameter->declaration : "");
    }
    line_char(out, '=');
    append_value(out, argument, parameter);
}
