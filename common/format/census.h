/* How `ocltrace run` hears of processes that cannot write to the trace: a System V segment that any
 * user may count in, since such a process has often just become another user. So it holds nothing
 * but counts. OCLTRACE_CENSUS is its id, a colon and its cookie. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct census {
    uint64_t cookie; /* in another IPC namespace, the id may be that of a stranger's segment */
    _Atomic uint32_t joined;    /* processes that have used OpenCL */
    _Atomic uint32_t accounted; /* those that the trace holds, or counts as unrecorded */
};
