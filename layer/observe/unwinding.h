/* The return addresses on this thread's stack, innermost first.
 *
 * backtrace() would load the system's libgcc_s, and a driver that brings a newer one under the
 * same name would then fail to load. So the unwinder is a private copy, linked statically. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    UNWINDING_MOST_FRAMES = 64,
    UNWINDING_OWN_FRAMES = 16, /* of this library and the loader, on top of the program's */
};

struct frames {
    size_t count;
    size_t by_tables; /* the others were found by frame pointers */
    uint64_t hash;
    uintptr_t addresses[UNWINDING_OWN_FRAMES + UNWINDING_MOST_FRAMES];
};

void unwinding_read(struct frames *frames);
