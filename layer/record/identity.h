#pragma once

#include "record/note.h"

/* The `process` note: who is running, where, and under which OpenCL-related variables. */
struct note identity_describe(void);

void identity_enter_child(bool parent_used_opencl);
