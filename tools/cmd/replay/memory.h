/* A run's copy of a capture's memory and arguments. */
#pragma once

#include "cmd/replay/context.h"

/* Creates the memory, still without contents, and sets the kernel's arguments. */
void memory_set_up(void);

/* Memory moves in pieces of this size, so that the device holds the only whole copy. An image is
 * one piece. */
size_t memory_piece_size(const struct memory *memory, size_t offset);

void memory_read_blob(uint64_t blob, size_t offset, void *bytes, size_t size);
void memory_read_piece(size_t index, size_t offset, void *bytes);

/* Puts back what the launch found: all of it, or only the outputs. */
void memory_restore(bool all);

/* CL_KERNEL_ARG_NAME or CL_KERNEL_ARG_TYPE_NAME, from the driver or the trace, or "". */
const char *memory_declaration(size_t argument, cl_kernel_arg_info name);
