/* What NVIDIA's compiler says of a kernel, in the log of a build with -cl-nv-verbose. */
#pragma once

#include <stdint.h>

#define REGISTERS_OPTION "-cl-nv-verbose"

struct registers {
    uint64_t count;       /* of each work-item; 0 if the log does not tell */
    uint64_t stack_bytes; /* which the driver calls private memory */
    uint64_t spill_bytes; /* that the code stores there for want of registers */
};

struct registers registers_in_log(const char *log, const char *kernel);
