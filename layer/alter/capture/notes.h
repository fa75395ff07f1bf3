/* The notes that describe a captured launch. docs/format.md lists their fields. */
#pragma once

#include "alter/capture/plan.h"
#include "state/kernels.h"

struct capture_name {
    uint32_t id;
    const struct kernel_function *kernel;
    uint64_t launch; /* among those of kernels with that name */
};

enum capture_moment { CAPTURE_BEFORE, CAPTURE_AFTER };

uint64_t capture_notes_blob(uint32_t id, size_t region, enum capture_moment moment);

/* After the launch has been accepted. A plan with a problem gets no arguments and no memory. */
void capture_notes_describe(struct capture_name name, const struct plan *plan,
                            const struct call *launch);

/* Notes the outcome and tells the user. `problem` is "" for a whole capture. */
void capture_notes_conclude(struct capture_name name, const char *problem);
