/* Makes, from a program's PTX, a module with a copy of one kernel that stamps its own start and end
 * with the GPU's clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where a launch leaves its stamps: in host memory, so that reading them takes no call. */
struct ptx_stamps {
    uint64_t start, end;
};

/* The copy's last argument. It is packed, since each byte costs a launch about 12 ns in the driver.
 */
struct ptx_argument {
    uint32_t stamps_low; /* the address of a struct ptx_stamps of zeros */
    uint16_t stamps_high;
    /* A warp that lived for fewer cycles does not stamp, unless it is of the last work-group. Since
     * no group starts after that one, the end is early by less than this. It is odd for a wide
     * launch, which has too many warps for each to write to the host. */
    uint16_t least_cycles;
};

enum { PTX_ADDRESS_BITS = 48 };

/* A work-group has at least one warp to itself. Its size is 0 if the driver picks it. */
static inline bool ptx_is_wide(uint64_t items, uint64_t group)
{
    enum { WARP_ITEMS = 32, SMALL_GROUP = 8, NARROW_WARPS = 128 };
    uint64_t in_a_warp = group ? group : SMALL_GROUP;
    return items > NARROW_WARPS * (in_a_warp < WARP_ITEMS ? in_a_warp : WARP_ITEMS);
}

static inline struct ptx_argument ptx_argument(uint64_t stamps, uint64_t least_cycles, bool is_wide)
{
    uint64_t cycles = least_cycles < UINT16_MAX ? least_cycles : UINT16_MAX;
    return (struct ptx_argument){(uint32_t)stamps, (uint16_t)(stamps >> 32),
                                 (uint16_t)(cycles / 2 * 2 + is_wide)};
}

/* A second kernel in the module, which writes its one argument's address into that argument. */
#define PTX_PROBE "ocltrace_probe"

/* Returns new text. NULL means that memory ran out, or that the copy might not behave as the
 * original does, in which case `reason` says why. */
char *ptx_copy_kernel(const char *ptx, const char *kernel, const char **reason);
