/* Finds a trace's chunks, and gives each to its process. */
#ifndef OCLTRACE_TRACE_SCAN_H
#define OCLTRACE_TRACE_SCAN_H

#include "trace/source.h"

struct hole {
    uint64_t start, end;
};

/* Takes in what is new since the last time. */
void scan_source(struct source *source);

#endif
