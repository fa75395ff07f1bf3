#include "trace/entered.h"

struct entered_call {
    struct ocltrace_call call;
    struct call_space space;
};

void entered_clear(struct entered *entered)
{
    if (entered->decoded)
        call_space_clear(&entered->decoded->space);
    g_free(entered->decoded);
    g_clear_pointer(&entered->body, g_byte_array_unref);
    *entered = (struct entered){0};
}

void entered_keep(struct entered *entered, struct cursor body, uint64_t calls)
{
    if (!entered->body)
        entered->body = g_byte_array_new();
    g_byte_array_set_size(entered->body, 0);
    g_byte_array_append(entered->body, body.at, (guint)cursor_left(&body));
    entered->calls = calls;
    entered->is_interrupted = false;
}

void entered_interrupt(struct entered *entered, bool is_in_callback, uint64_t calls)
{
    if (entered->is_interrupted)
        entered->calls = calls;
    entered->is_interrupted = is_in_callback && entered->calls == calls;
}

const struct ocltrace_call *entered_decode(struct entered *entered,
                                           const struct ocltrace_function *function, uint64_t calls)
{
    if (!function || !entered->body || !entered->body->len ||
        (!entered->is_interrupted && entered->calls != calls))
        return NULL;
    struct cursor body = {entered->body->data, entered->body->data + entered->body->len, false};
    if (cursor_varint(&body) != function->kind)
        return NULL;
    if (!entered->decoded)
        entered->decoded = g_new0(struct entered_call, 1);
    uint64_t slots[HANDLE_SLOTS] = {0};
    struct ocltrace_call *call = &entered->decoded->call;
    return call_decode(function, body, slots, &entered->decoded->space, call) ? call : NULL;
}
