#include "common/format/call.h"

#include "common/containers/heap.h"

#include <sys/param.h>

#define INLINED __attribute__((always_inline)) static inline

enum { MAX_ELEMENTS = 1 << 16, SPARE_NUMBERS = 16 };

/* The lists that a value lacks point here. A trace describes its own functions, so a hostile one
 * can put bytes where an analysis expects numbers; that then reads zeros, and cannot crash. */
static union {
    uint64_t numbers[MAX_ELEMENTS];
    unsigned char bytes[MAX_ELEMENTS];
    struct ocltrace_value texts[MAX_ELEMENTS];
} zeros;

static const struct ocltrace_value no_value = {
    .numbers = zeros.numbers, .bytes = zeros.bytes, .texts = zeros.texts};

struct decoder {
    struct cursor body;
    uint64_t *slots;
    uint64_t *numbers;
    struct ocltrace_value *texts;
};

void call_space_clear(struct call_space *space)
{
    free(space->numbers);
    free(space->texts);
    free(space->extras);
}

INLINED uint64_t read_handle(struct decoder *decoder)
{
    uint8_t byte = cursor_byte(&decoder->body);
    uint64_t *slot = &decoder->slots[byte % HANDLE_SLOTS];
    if (byte & HANDLE_DEFINE)
        *slot = cursor_varint(&decoder->body);
    return *slot;
}

INLINED void read_count(struct cursor *body, struct ocltrace_value *value)
{
    uint64_t opening = cursor_varint(body);
    uint64_t count = opening - POINTEE_COUNT_BASE;
    if (opening < POINTEE_COUNT_BASE) {
        value->pointee = opening == POINTEE_NULL ? OCLTRACE_NULL : OCLTRACE_UNREAD;
    } else if (count > MAX_ELEMENTS || count > cursor_left(body)) {
        cursor_break(body);
    } else {
        value->pointee = OCLTRACE_READ;
        value->count = (size_t)count;
    }
}

INLINED void read_bytes(struct cursor *body, struct ocltrace_value *value)
{
    read_count(body, value);
    if (value->count)
        value->bytes = cursor_take(body, value->count).at;
}

INLINED void read_numbers(struct decoder *decoder, bool are_handles, struct ocltrace_value *value)
{
    read_count(&decoder->body, value);
    if (!value->count)
        return;
    value->numbers = decoder->numbers;
    for (size_t left = value->count; left; left--)
        *decoder->numbers++ = are_handles ? read_handle(decoder) : cursor_varint(&decoder->body);
    value->number = value->numbers[0];
}

/* By value, so that the common paths can keep the decoder in registers. */
static struct decoder read_texts(struct decoder decoder, struct ocltrace_value *value)
{
    read_count(&decoder.body, value);
    if (value->count)
        value->texts = decoder.texts;
    for (size_t i = 0; i < value->count; i++) {
        *decoder.texts = no_value;
        read_bytes(&decoder.body, decoder.texts++);
    }
    return decoder;
}

INLINED void read_value(struct decoder *decoder, enum api_wire wire, struct ocltrace_value *value)
{
    *value = no_value;
    if (wire == WIRE_HANDLE)
        value->number = read_handle(decoder);
    else if (wire == WIRE_NUMBER)
        value->number = cursor_varint(&decoder->body);
    else if (wire == WIRE_NUMBERS || wire == WIRE_HANDLES)
        read_numbers(decoder, wire == WIRE_HANDLES, value);
    else if (wire == WIRE_BYTES)
        read_bytes(&decoder->body, value);
    else if (wire == WIRE_TEXTS)
        *decoder = read_texts(*decoder, value);
}

static uint64_t *member_for(struct ocltrace_call *call, uint64_t tag)
{
    static const size_t offsets[] = {
        [EXTRA_COMMAND] = offsetof(struct ocltrace_call, command),
        [EXTRA_DEVICE] = offsetof(struct ocltrace_call, device),
        [EXTRA_KERNEL] = offsetof(struct ocltrace_call, kernel),
        [EXTRA_PROGRAM] = offsetof(struct ocltrace_call, program),
        [EXTRA_BUILD] = offsetof(struct ocltrace_call, build),
        [EXTRA_BYTES] = offsetof(struct ocltrace_call, bytes),
        [EXTRA_GROUP] = offsetof(struct ocltrace_call, group),
        [EXTRA_PERIOD] = offsetof(struct ocltrace_call, period),
        [EXTRA_STACK] = offsetof(struct ocltrace_call, stack),
        [EXTRA_ALTERED] = offsetof(struct ocltrace_call, altered),
    };
    bool is_known = tag > 0 && tag < sizeof offsets / sizeof *offsets;
    return is_known ? (uint64_t *)((char *)call + offsets[tag]) : NULL;
}

INLINED void read_extras(struct cursor *body, struct call_space *space, struct ocltrace_call *call)
{
    call->command = call->device = call->kernel = call->program = call->build = 0;
    call->bytes = call->group = call->period = call->stack = call->altered = 0;
    struct ocltrace_extra *first = space->extras, *next = first, *end = first + space->room;
    while (body->at < body->end && next < end) {
        uint64_t tag = cursor_varint(body), value = cursor_varint(body);
        *next++ = (struct ocltrace_extra){tag, value};
        uint64_t *member = member_for(call, tag);
        if (member && !*member)
            *member = value;
    }
    call->extras = first;
    call->extra_count = (size_t)(next - first);
}

/* Every element takes a byte at least, and a list that is cut short ends the decoding, so a body
 * yields at most twice as many elements as it has bytes. */
__attribute__((noinline)) static void make_room(struct call_space *space, size_t body_size)
{
    size_t room =
        MIN(2 * body_size, (size_t)(OCLTRACE_MAX_ARGS + 1) * MAX_ELEMENTS) + SPARE_NUMBERS;
    if (room <= space->room)
        return;
    call_space_clear(space);
    space->room = room;
    space->numbers = heap_zeros(room, sizeof *space->numbers);
    space->texts = heap_resize(NULL, room * sizeof *space->texts);
    space->extras = heap_resize(NULL, room * sizeof *space->extras);
}

bool call_decode_between(const struct ocltrace_function *function, const uint8_t *start,
                         const uint8_t *end, uint64_t slots[HANDLE_SLOTS], struct call_space *space,
                         struct ocltrace_call *call)
{
    if (2 * (size_t)(end - start) + SPARE_NUMBERS > space->room)
        make_room(space, (size_t)(end - start));
    struct decoder decoder = {{start, end, false}, slots, space->numbers, space->texts};
    call->function = function;
    call->status = (int32_t)cursor_signed(&decoder.body);
    read_value(&decoder, function->result.wire, &call->result);
    call->failed = call->status != 0 || (call_must_return_handle(function) && !call->result.number);
    call->args = space->args;
    struct ocltrace_value *value = space->args;
    for (const struct ocltrace_param *param = function->params,
                                     *last = param + function->param_count;
         param < last; param++)
        read_value(&decoder, param->wire, value++);
    read_extras(&decoder.body, space, call);
    return !decoder.body.broken;
}

bool call_peek_failed(const struct ocltrace_function *function, struct cursor body,
                      const uint64_t slots[HANDLE_SLOTS])
{
    if ((int32_t)cursor_signed(&body) != 0)
        return true;
    if (!call_must_return_handle(function))
        return false;
    uint8_t byte = cursor_byte(&body);
    return (byte & HANDLE_DEFINE ? cursor_varint(&body) : slots[byte]) == 0;
}

INLINED const struct ocltrace_value *arg_at(const struct ocltrace_call *call, int index)
{
    return (unsigned)index < call->function->param_count ? &call->args[index] : &no_value;
}

const struct ocltrace_value *ocltrace_arg(const struct ocltrace_call *call, int index)
{
    return arg_at(call, index);
}

const struct ocltrace_value *ocltrace_arg_by_role(const struct ocltrace_call *call,
                                                  enum api_role role)
{
    return arg_at(call, call->function->role_index[role]);
}

const struct ocltrace_value *ocltrace_arg_by_name(const struct ocltrace_call *call,
                                                  const char *name)
{
    return ocltrace_arg(call, ocltrace_param_index(call->function, name));
}
