/* The steps of one captured launch: its memory, program and arguments, the launch, and a read with
 * a check of each memory that an argument has. Nothing of the device's is released. */
#pragma once

#include "replay/capture.h"
#include "replay/changes.h"
#include "replay/steps.h"

/* `changes` may be NULL. `local` is NULL for the recorded size, and zeros for the driver's. The
 * launch has an event with times. A memory's `read_number` is its index in the capture plus one. */
struct steps *steps_of_capture(const struct capture *capture, const struct changes *changes,
                               const size_t *local);

/* After the end: goes on with steps that put back what the launch found, in each memory for which
 * `restores` is true, launch it again, and if asked check those memories. */
void steps_of_capture_again(struct steps *steps, const bool *restores, bool checks);
