/* The launches that are unlike the earlier ones of their kernel, so that those say little of them.
 */
#pragma once

#include "model/graph.h"

struct debuts *debuts_new(void);
void debuts_free(struct debuts *debuts);

void debuts_take_enqueue(struct debuts *debuts, const struct graph_node *node,
                         const struct work *work);
void debuts_take_time(struct debuts *debuts, const struct work *work);

/* No later launch can be known for a first. */
void debuts_take_gap(struct debuts *debuts);

/* Whether it is the first with its work-group size, for which PoCL makes new code. */
bool debuts_may_compile(const struct debuts *debuts, const struct graph_node *node);

/* Whether the kernel was given over twice the work-items of any launch of it that was timed. */
bool debuts_has_outgrown(const struct debuts *debuts, const struct kernel *kernel);
