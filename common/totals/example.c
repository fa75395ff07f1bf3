#include "common/totals/example.h"

#include "common/totals/bytes.h"

#include <sys/param.h>

enum { MOST_ELEMENTS = 64, MOST_BYTES = 256, MOST_TEXTS = 4, MOST_EXTRAS = 16 };

static void put_handle(struct array *out, uint64_t handle)
{
    ARRAY_ADD(out, uint8_t) = HANDLE_DEFINE;
    bytes_put_varint(out, handle);
}

/* Returns how many elements follow. */
static size_t put_count(struct array *out, const struct ocltrace_value *value, size_t most)
{
    bool is_kept = value->pointee == OCLTRACE_READ && value->count <= most;
    bytes_put_varint(out, is_kept                           ? POINTEE_COUNT_BASE + value->count
                          : value->pointee == OCLTRACE_NULL ? POINTEE_NULL
                                                            : POINTEE_UNREAD);
    return is_kept ? value->count : 0;
}

static void put_bytes(struct array *out, const struct ocltrace_value *value)
{
    bytes_put(out, value->bytes, put_count(out, value, MOST_BYTES));
}

static void put_value(struct array *out, enum api_wire wire, const struct ocltrace_value *value)
{
    void (*put_number)(struct array *, uint64_t) =
        wire == WIRE_HANDLE || wire == WIRE_HANDLES ? put_handle : bytes_put_varint;
    if (wire == WIRE_HANDLE || wire == WIRE_NUMBER) {
        put_number(out, value->number);
    } else if (wire == WIRE_HANDLES || wire == WIRE_NUMBERS) {
        for (size_t i = 0, count = put_count(out, value, MOST_ELEMENTS); i < count; i++)
            put_number(out, value->numbers[i]);
    } else if (wire == WIRE_BYTES) {
        put_bytes(out, value);
    } else if (wire == WIRE_TEXTS) {
        for (size_t i = 0, count = put_count(out, value, MOST_TEXTS); i < count; i++)
            put_bytes(out, &value->texts[i]);
    }
}

static void put_object(struct array *out, const struct object *object)
{
    if (!object)
        return;
    const uint64_t numbers[] = {object->type,
                                object->handle,
                                object->number,
                                object->id,
                                object->size,
                                (uint64_t)object->references,
                                object->creator ? object->creator->kind : 0,
                                object->is_lent,
                                (uint64_t)object->released_ns};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        bytes_put_varint(out, numbers[i]);
}

static void take_object(struct cursor *in, struct ocltrace_function *const *functions,
                        struct objects *objects)
{
    struct object object = {.type = (enum object_type)(cursor_varint(in) % OBJECT_TYPE_COUNT)};
    object.handle = cursor_varint(in);
    object.number = cursor_varint(in);
    object.id = cursor_varint(in);
    object.size = cursor_varint(in);
    object.references = (int64_t)(cursor_varint(in) & UINT32_MAX);
    object.creator = functions[cursor_varint(in) % OCLTRACE_MAX_FUNCTIONS];
    object.is_lent = cursor_varint(in);
    object.released_ns = (int64_t)cursor_varint(in);
    if (!in->broken && object.handle)
        objects_introduce(objects, &object);
}

static void put_objects(struct array *out, const struct ocltrace_param *param,
                        const struct ocltrace_value *value, struct objects *objects)
{
    uint64_t handle = 0;
    if (param->style == STYLE_KERNEL_ARG && value->count <= sizeof handle) {
        memcpy(&handle, value->bytes, value->count);
        put_object(out, objects_look_up(objects, handle));
    } else if (param->style == STYLE_ADDRESS) {
        put_object(out, objects_find_allocation(objects, value->number));
    } else if (param->style == STYLE_OBJECT && !param->out) {
        for (size_t i = 0; i < MIN(MAX(value->count, 1), MOST_ELEMENTS); i++)
            put_object(out, objects_look_up(objects, i ? value->numbers[i] : value->number));
    }
}

void example_encode(struct array *bytes, const struct ocltrace_call *call, struct objects *objects)
{
    const struct ocltrace_function *function = call->function;
    struct array known = {0};
    for (unsigned i = 0; i < function->param_count; i++)
        put_objects(&known, &function->params[i], &call->args[i], objects);
    bytes_put_counted(bytes, &known);
    array_clear(&known);

    bytes_put_varint(bytes, format_zigzag(call->status));
    put_value(bytes, function->result.wire, &call->result);
    for (unsigned i = 0; i < function->param_count; i++)
        put_value(bytes, function->params[i].wire, &call->args[i]);
    for (size_t i = 0; i < MIN(call->extra_count, MOST_EXTRAS); i++) {
        bytes_put_varint(bytes, call->extras[i].tag);
        bytes_put_varint(bytes, call->extras[i].value);
    }
}

bool example_decode(const struct array *bytes, const struct ocltrace_function *function,
                    struct ocltrace_function *const *functions, struct objects *objects,
                    struct call_space *space, struct ocltrace_call *call)
{
    struct cursor in = bytes_cursor(bytes->items, bytes->count), known = cursor_bytes(&in);
    while (cursor_left(&known))
        take_object(&known, functions, objects);
    uint64_t slots[HANDLE_SLOTS] = {0};
    return !known.broken && call_decode(function, in, slots, space, call);
}
