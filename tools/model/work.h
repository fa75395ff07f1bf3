/* A command, with the kernel and the device that the catalog has for it. */
#pragma once

#include "common/model/work.h"
#include "model/catalog.h"

/* A kernel's name, or else the function's. Interned only for a kernel. */
static inline const char *work_name(const struct work *work)
{
    return work->kernel ? work->kernel->name : work->function->name;
}
