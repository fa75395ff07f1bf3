/* Decodes a call's record, after its time and duration. */
#pragma once

#include "common/format/cursor.h"
#include "ocltrace.h"

/* Holds the values of one call at a time. Zeroed, it is ready for use. */
struct call_space {
    struct ocltrace_value args[OCLTRACE_MAX_ARGS];
    uint64_t *numbers;
    struct ocltrace_value *texts;
    struct ocltrace_extra *extras;
    size_t room; /* of each of the three */
};

void call_space_clear(struct call_space *space);

/* Whether the call failed. It changes no slot, and needs only the start of the body. */
bool call_peek_failed(const struct ocltrace_function *function, struct cursor body,
                      const uint64_t slots[HANDLE_SLOTS]);

bool call_decode_between(const struct ocltrace_function *function, const uint8_t *start,
                         const uint8_t *end, uint64_t slots[HANDLE_SLOTS], struct call_space *space,
                         struct ocltrace_call *call);

/* Fills in all but the times. Returns false for a malformed record. The cursor is taken apart here,
 * since it would be passed through memory. */
static inline bool call_decode(const struct ocltrace_function *function, struct cursor body,
                               uint64_t slots[HANDLE_SLOTS], struct call_space *space,
                               struct ocltrace_call *call)
{
    return call_decode_between(function, body.at, body.end, slots, space, call);
}

/* Whether a result of NULL means failure, whatever the status. */
static inline bool call_must_return_handle(const struct ocltrace_function *function)
{
    return function->action == ACTION_CREATE && function->result.wire == WIRE_HANDLE;
}
