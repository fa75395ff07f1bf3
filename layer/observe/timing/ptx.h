/* Makes, from a program's PTX, a module with a copy of one kernel that stamps its own start and end
 * with the GPU's clock. */
#pragma once

#include <stdint.h>

/* Where a launch leaves its stamps: in host memory, so that reading them takes no call. */
struct ptx_stamps {
    uint64_t start, end;
};

/* The copy's last argument. */
struct ptx_argument {
    uint64_t stamps; /* the address of a struct ptx_stamps of zeros */
    /* A warp that lived for fewer cycles does not stamp, unless it is of the last work-group. Since
     * no group starts after that one, the end is early by less than this. */
    uint32_t least_cycles;
    uint32_t is_wide; /* too many warps for each to write to the host */
};

/* A second kernel in the module, which writes its one argument's address into that argument. */
#define PTX_PROBE "ocltrace_probe"

/* Returns new text. NULL means that memory ran out, or that the copy might not behave as the
 * original does, in which case `reason` says why. */
char *ptx_copy_kernel(const char *ptx, const char *kernel, const char **reason);
