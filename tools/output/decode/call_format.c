#include "output/decode/call_format.h"

#include "common/api/errors.h"
#include "common/format/format.h"
#include "trace/privacy.h"

/* The types of a function's values, worked out at its first call. */
struct plan {
    struct value_type types[OCLTRACE_MAX_ARGS], result;
    size_t name_length, key_lengths[OCLTRACE_MAX_ARGS];
    int key_index, typed_index; /* a constant that decides the type of some bytes, or -1 */
};

struct call_format {
    struct value_writer writer;
    struct plan *plans[OCLTRACE_MAX_FUNCTIONS];
};

struct call_format *call_format_new(const struct ocltrace_process *process, struct objects *objects,
                                    struct value_style style)
{
    struct call_format *format = g_new0(struct call_format, 1);
    format->writer = (struct value_writer){.style = style,
                                           .objects = objects,
                                           .pointer_bytes = process->pointer_bytes,
                                           .process = process};
    return format;
}

void call_format_free(struct call_format *format)
{
    for (size_t kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        g_free(format->plans[kind]);
    g_free(format);
}

static struct value_type type_of(const struct ocltrace_param *param)
{
    static const uint8_t forms[STYLE_COUNT] = {
        [STYLE_UINT] = FORM_UNSIGNED,
        [STYLE_INT] = FORM_SIGNED,
        [STYLE_BOOL] = FORM_BOOL,
        [STYLE_ENUM] = FORM_ENUM,
        [STYLE_FLAGS] = FORM_FLAGS,
        [STYLE_STATUS] = FORM_STATUS,
        [STYLE_OBJECT] = FORM_OBJECT,
        [STYLE_HOST] = FORM_HOST,
        [STYLE_ADDRESS] = FORM_ADDRESS,
        [STYLE_FUNCTION] = FORM_HOST,
        [STYLE_TEXT] = FORM_TEXT,
        [STYLE_KERNEL_ARG] = FORM_KERNEL_ARG,
        [STYLE_PROPERTIES] = FORM_PROPERTIES,
        [STYLE_PARTITION] = FORM_PARTITION,
        [STYLE_IMAGE_FORMAT] = FORM_IMAGE_FORMAT,
        [STYLE_IMAGE_DESC] = FORM_IMAGE_DESC,
    };
    return (struct value_type){
        .form = forms[param->style],
        .group = param->style == STYLE_OBJECT ? (uint8_t)objects_type_of(param->group)
                                              : (uint8_t)constants_group(param->group),
        .is_list = param->out,
        .varies = g_str_has_suffix(param->name, "_timestamp"),
    };
}

static const struct plan *make_plan(struct call_format *format,
                                    const struct ocltrace_function *function)
{
    struct plan *plan = format->plans[function->kind] = g_new0(struct plan, 1);
    plan->name_length = strlen(function->name);
    plan->result = type_of(&function->result);
    plan->key_index = function->role_index[ROLE_QUERY];
    plan->typed_index = function->role_index[ROLE_ANSWER];
    for (unsigned i = 0; i < function->param_count; i++) {
        plan->types[i] = type_of(&function->params[i]);
        plan->key_lengths[i] = strlen(function->params[i].name);
        if (plan->types[i].form == FORM_ENUM && plan->types[i].group == GROUP_kernel_exec_info) {
            plan->key_index = (int)i;
            plan->typed_index = ocltrace_param_index(function, "value");
        }
    }
    return plan;
}

static inline const struct plan *plan_for(struct call_format *format,
                                          const struct ocltrace_function *function)
{
    const struct plan *plan = format->plans[function->kind];
    return G_LIKELY(plan) ? plan : make_plan(format, function);
}

static inline struct value_type type_in_call(const struct plan *plan,
                                             const struct ocltrace_call *call, unsigned index)
{
    if ((int)index != plan->typed_index || plan->key_index < 0 ||
        plan->types[plan->key_index].form != FORM_ENUM)
        return plan->types[index];
    const struct constant *key =
        constants_find(plan->types[plan->key_index].group, call->args[plan->key_index].number);
    return key ? key->type : plan->types[index];
}

static void write_texts(struct value_writer *writer, const struct ocltrace_value *value)
{
    line_char(writer->out, '[');
    for (size_t i = 0; i < value->count && value_next_element(writer, i); i++) {
        const struct ocltrace_value *text = &value->texts[i];
        if (text->pointee == OCLTRACE_READ)
            value_bytes(writer, (struct value_type){.form = FORM_TEXT}, text->bytes, text->count);
        else if (text->pointee == OCLTRACE_NULL)
            value_null(writer);
        else
            value_word(writer, "<unread>");
    }
    line_char(writer->out, ']');
}

/* Text that the program gave, such as build options, is never shortened. */
static void write_bytes(struct value_writer *writer, const struct ocltrace_param *param,
                        struct value_type type, const struct ocltrace_value *value)
{
    size_t limit = writer->style.limit;
    if (param->style == STYLE_TEXT)
        writer->style.limit = 0;
    value_bytes(writer, type, value->bytes, value->count);
    writer->style.limit = limit;
}

static void write_pointee(struct value_writer *writer, const struct ocltrace_param *param,
                          struct value_type type, const struct ocltrace_value *value)
{
    if (value->pointee == OCLTRACE_UNREAD) {
        value_word(writer, "<unread>");
    } else if (privacy_hides(writer->process, writer->call, param, value->count)) {
        value_word(writer, "<left out>");
    } else if (type.varies && writer->style.steady) {
        value_word(writer, "<varies>");
    } else if (param->wire == WIRE_BYTES) {
        write_bytes(writer, param, type, value);
    } else if (param->wire == WIRE_TEXTS) {
        write_texts(writer, value);
    } else {
        writer->labels_devices = param->out;
        value_numbers(writer, type, value->numbers, value->count);
        writer->labels_devices = false;
    }
}

static inline void write_value(struct value_writer *writer, const struct ocltrace_param *param,
                               struct value_type type, const struct ocltrace_value *value)
{
    if (param->wire == WIRE_NUMBER || param->wire == WIRE_HANDLE)
        value_number(writer, type, value->number);
    else if (value->pointee == OCLTRACE_NULL)
        value_null(writer);
    else
        write_pointee(writer, param, type, value);
}

static void write_arguments(struct value_writer *writer, const struct plan *plan,
                            const struct ocltrace_call *call)
{
    bool is_first = true;
    for (unsigned i = 0; i < call->function->param_count; i++) {
        const struct ocltrace_param *param = &call->function->params[i];
        if (param->wire == WIRE_NONE)
            continue;
        if (!is_first)
            line_text(writer->out, ", ");
        is_first = false;
        if (writer->style.json)
            line_json_key(writer->out, param->name, plan->key_lengths[i]);
        write_value(writer, param, type_in_call(plan, call, i), &call->args[i]);
    }
}

/* Names the arguments of which the trace holds only the start. */
static void write_cuts(struct value_writer *writer, const struct ocltrace_call *call)
{
    bool any = false, json = writer->style.json;
    for (size_t i = 0; i < call->extra_count; i++) {
        const struct ocltrace_extra *extra = &call->extras[i];
        if (extra->tag != EXTRA_CUT || extra->value >= call->function->param_count)
            continue;
        line_text(writer->out, any ? ", " : json ? ", \"cut\": [" : " (cut: ");
        value_word(writer, call->function->params[extra->value].name);
        any = true;
    }
    if (any)
        line_char(writer->out, json ? ']' : ')');
}

void call_format_status(GString *out, int32_t status)
{
    const char *name = error_name(status);
    line_text(out, name ? name : "error ");
    if (status == 0)
        return;
    line_text(out, name ? " (" : "");
    line_signed(out, status);
    line_text(out, name ? ")" : "");
}

static void write_inputs(struct value_writer *writer, const struct plan *plan,
                         const struct ocltrace_call *call)
{
    GString *out = writer->out;
    if (writer->style.json) {
        line_text(out, "\"name\": ");
        value_word(writer, call->function->name);
        line_text(out, ", \"args\": {");
    } else {
        line_bytes(out, call->function->name, plan->name_length);
        line_char(out, '(');
    }
    write_arguments(writer, plan, call);
    line_char(out, writer->style.json ? '}' : ')');
}

static void write_as_text(struct value_writer *writer, const struct plan *plan,
                          const struct ocltrace_call *call)
{
    GString *out = writer->out;
    const struct ocltrace_param *result = &call->function->result;
    write_inputs(writer, plan, call);
    if (result->wire != WIRE_NONE) {
        line_text(out, " = ");
        write_value(writer, result, plan->result, &call->result);
        if (call->status) {
            line_char(out, ' ');
            call_format_status(out, call->status);
        }
    } else if (call->status) {
        line_text(out, " = ");
        call_format_status(out, call->status);
    } else if (result->style == STYLE_STATUS) {
        line_text(out, " = CL_SUCCESS");
    }
    if (call->altered)
        line_text(out, " (altered)");
    write_cuts(writer, call);
}

static void write_as_json(struct value_writer *writer, const struct plan *plan,
                          const struct ocltrace_call *call)
{
    GString *out = writer->out;
    write_inputs(writer, plan, call);
    if (call->function->result.wire != WIRE_NONE) {
        line_text(out, ", \"result\": ");
        write_value(writer, &call->function->result, plan->result, &call->result);
    }
    line_text(out, ", \"status\": ");
    line_signed(out, call->status);
    line_text(out, call->failed ? ", \"failed\": true" : ", \"failed\": false");
    if (call->status && error_name(call->status)) {
        line_text(out, ", \"error\": ");
        value_word(writer, error_name(call->status));
    }
    if (call->altered)
        line_text(out, ", \"altered\": true");
    write_cuts(writer, call);
}

static struct value_writer *writer_for(struct call_format *format, GString *out,
                                       const struct ocltrace_call *call)
{
    format->writer.out = out;
    format->writer.call = call;
    format->writer.trusts_handles = !call->failed;
    return &format->writer;
}

void call_format_value(struct call_format *format, GString *out, const struct ocltrace_call *call,
                       unsigned index)
{
    const struct ocltrace_function *function = call->function;
    const struct plan *plan = plan_for(format, function);
    struct value_writer *writer = writer_for(format, out, call);
    if (index < function->param_count)
        write_value(writer, &function->params[index], type_in_call(plan, call, index),
                    &call->args[index]);
    else
        write_value(writer, &function->result, plan->result, &call->result);
}

void call_format_append(struct call_format *format, GString *out, const struct ocltrace_call *call)
{
    struct value_writer *writer = writer_for(format, out, call);
    if (writer->style.json)
        write_as_json(writer, plan_for(format, call->function), call);
    else
        write_as_text(writer, plan_for(format, call->function), call);
}

void call_format_unfinished(struct call_format *format, GString *out,
                            const struct ocltrace_call *call)
{
    write_inputs(writer_for(format, out, call), plan_for(format, call->function), call);
}
