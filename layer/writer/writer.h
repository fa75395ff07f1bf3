/* The process that copies one traced process's spool to the trace file. It outlives that process,
 * so a kill loses nothing. */
#pragma once

#include "os/segment.h"

/* In a copy of the traced process, which has the segment already. */
_Noreturn void writer_run(struct segment segment);

/* The library's entry point, for when the dynamic linker runs it as a program. */
_Noreturn void writer_entry(void);
