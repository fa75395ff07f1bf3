/* Makes each enqueue's record stand alone, with its device, kernel and size, so that it still
 * means something when the calls that made those objects are not in the trace. */
#pragma once

#include "state/queues.h"

/* For a successful enqueue. `queue` may be NULL. */
void labels_add(struct call *call, const struct queue *queue);
