/* The trace file's name and header. No descriptor stays open, because programs close descriptors
 * that they do not own. */
#pragma once

#include "common/format/format.h"

#include <stdbool.h>

/* Creates or joins the file that the settings name. On failure it says why. */
bool trace_file_join(const char *host);

const char *trace_file_path(void);

/* Mapped, and shared with every other process that writes to the file. */
struct file_header *trace_file_header(void);

/* A new descriptor for the file, even if it has been renamed, or -1 with errno set. */
int trace_file_open(void);
