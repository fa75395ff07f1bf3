/* A call that stands alone, outside any chunk, with what was known of the objects that it was
 * given.
 *
 *   example = bytes objects, the body of a call's record after its duration
 *
 * Every handle in it fills slot 0. Long lists and texts are left as not read. */
#pragma once

#include "common/containers/array.h"
#include "common/format/call.h"
#include "common/model/objects.h"

void example_encode(struct array *bytes, const struct ocltrace_call *call, struct objects *objects);

/* Fills in all but the times of `call`, and introduces its objects to `objects`. `functions` is by
 * kind. Returns false for a malformed example. */
bool example_decode(const struct array *bytes, const struct ocltrace_function *function,
                    struct ocltrace_function *const *functions, struct objects *objects,
                    struct call_space *space, struct ocltrace_call *call);
