/* The steps of a kernel: its creation, its arguments, and what a launch says of itself. */
#pragma once

#include "replay/compose.h"

/* Arguments never change, and are shared by count. One keeps no resource alive. */
struct launch_argument *launching_argument_new(struct launch_argument model);
struct launch_argument *launching_argument_ref(struct launch_argument *argument);
void launching_argument_unref(struct launch_argument *argument); /* takes NULL */

/* These issue their steps. */
void launching_create_kernel(struct steps *steps, struct resource *kernel);
void launching_set(struct steps *steps, struct resource *kernel, unsigned index,
                   const struct launch_argument *argument);

/* Gives the call of an enqueue its `launch`, with sizes from its operands. `arguments` is copied,
 * and their resources are kept alive. */
void launching_describe(struct step *step, struct resource *kernel, struct code_choice code,
                        const GPtrArray *arguments);
