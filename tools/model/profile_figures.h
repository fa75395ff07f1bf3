/* Adds one process's figures to the profile's rows. */
#pragma once

#include "common/model/figures.h"
#include "model/profile.h"

/* At the end of its walk. `overwritten_ns` is time that the figures do not cover. */
struct process_row *profile_add_figures(struct profile *profile, const struct walk *walk,
                                        const struct figures *figures, uint64_t overwritten_ns);
