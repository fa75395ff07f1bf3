/* For structures of a few hundred bytes that are cleared or copied at every call or command.
 * Knowing the size, GCC uses x86's string instructions, which take longer to start than libc takes
 * for the whole job. */
#pragma once

#include <string.h>

static inline size_t wide_hide_size(size_t size)
{
    __asm__("" : "+r"(size));
    return size;
}

#define WIDE_CLEAR(to) memset(to, 0, wide_hide_size(sizeof *(to)))
#define WIDE_COPY(to, from) memcpy(to, from, wide_hide_size(sizeof(*(to) = *(from))))
