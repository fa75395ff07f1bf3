#include "entry/copies.h"

#include "os/compiler.h"
#include "os/symbols.h"

#include <stdatomic.h>

/* The last tells us from other tracers that are both a layer and a stand-in for the loader. */
static bool is_copy(const struct module *module)
{
    static const char *const exports[] = {"clGetPlatformIDs", "dlsym", "__gmon_start__"};
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        if (!symbols_defines(module, exports[i]))
            return false;
    return true;
}

static bool search(void)
{
    struct module ours, other;
    if (!modules_at((const void *)search, &ours))
        return false;
    for (size_t place = 0; symbols_search("clInitLayer", place, &other); place = other.place + 1)
        if (other.place < ours.place && is_copy(&other))
            return true;
    return false;
}

bool copies_have_earlier(void)
{
    static _Atomic enum { UNKNOWN, NO, YES } answer;
    if (answer == UNKNOWN)
        answer = search() ? YES : NO;
    return answer == YES;
}
