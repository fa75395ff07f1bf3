/* Bytes that lie in a trace: part of a capture's blob, or what `--data` stored for a call. */
#pragma once

#include "trace/data.h"

#include <glib.h>

struct content {
    const struct ocltrace_process *process; /* NULL if there is no content */
    const struct data *data;                /* or else a blob */
    uint64_t blob, offset;
    size_t size;
};

/* As they were recorded. Returns false if the trace lacks them. */
bool content_read(const struct content *content, size_t offset, void *bytes, size_t size);

/* Content is read in pieces of this size wherever no whole copy is needed. */
enum { CONTENT_PIECE_BYTES = 4 << 20 };
