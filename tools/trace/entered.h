/* A thread's latest RECORD_ENTERED. Nearly all such calls return, so it is decoded only on demand.
 * `calls` is how many calls the thread has finished. */
#pragma once

#include "common/format/call.h"

#include <glib.h>

/* Zeroed, it holds nothing. */
struct entered {
    GByteArray *body;
    uint64_t calls;
    bool is_interrupted; /* by a callback, whose calls do not end it */
    struct entered_call *decoded;
};

void entered_clear(struct entered *entered);
void entered_keep(struct entered *entered, struct cursor body, uint64_t calls);
void entered_interrupt(struct entered *entered, bool is_in_callback, uint64_t calls);

/* NULL unless it is a call of that function which has not returned. It lasts until any of these. */
const struct ocltrace_call *
entered_decode(struct entered *entered, const struct ocltrace_function *function, uint64_t calls);
