#pragma once

#include "ocltrace.h"

/* ocltrace_pack(), of redacted copies. */
bool pack_write_redacted(struct ocltrace *trace, FILE *out, int level, uint64_t *unpacked_size,
                         struct ocltrace_error *error);
