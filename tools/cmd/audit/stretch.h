/* The newest stretch of a run, for --last. It ends now, unless every process has exited: a program
 * that hangs or was killed must not pass on the strength of what it did before. */
#pragma once

#include "ocltrace.h"

struct stretch {
    uint64_t length_ns;
    bool is_over;                         /* every process has exited, and it ends with the last */
    uint64_t end_realtime_ns, end_raw_ns; /* the second only if it ends now */
};

/* Ask before reading the calls, which takes time. */
struct stretch stretch_newest(const struct ocltrace *trace, uint64_t length_ns);

/* Where it starts on a process's own clock; INT64_MIN for NULL, which is the whole run. */
int64_t stretch_start_ns(const struct stretch *stretch, const struct ocltrace_process *process);

/* Such as " in the last 5.00 s"; "" for NULL. */
const char *stretch_phrase(const struct stretch *stretch);
