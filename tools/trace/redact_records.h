/* Rewrites a chunk's content without what privacy.h covers. The result is never longer. */
#pragma once

#include "common/containers/array.h"
#include "common/format/cursor.h"
#include "trace/facts.h"

/* Each appends to an array of bytes. The first returns false where it meets a record that it cannot
 * read, having left out the rest; the second, if the totals are malformed. */
bool redact_records(struct array *out, struct cursor records, const struct ocltrace_facts *facts);
bool redact_totals(struct array *out, struct cursor totals, const struct ocltrace_facts *facts);
