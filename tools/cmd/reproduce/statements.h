/* Writes steps as a C program. */
#pragma once

#include "cmd/reproduce/folder.h"
#include "replay/steps.h"

struct statements_outcome {
    uint64_t checks;
    bool has_binary;
};

/* Takes all the steps. A failure shows in the folder, and a refusal in the steps. */
struct statements_outcome statements_write(struct folder *folder, struct steps *steps);
