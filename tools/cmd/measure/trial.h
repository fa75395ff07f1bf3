/* What `measure` does with a device. All of it runs inside isolated_run(). */
#pragma once

#include "common/programs/build_spec.h"
#include "model/limits.h"
#include "replay/target.h"

struct trial {
    const struct target *target;
    cl_context context;
};

#define CL(name) TARGET_CL(trial->target, name)

/* Fails unless this machine has the recorded device, under the same driver. */
struct trial trial_open(const struct device *recorded);

cl_program trial_build(const struct trial *trial, const struct build_spec *spec, const char *what);

struct trial_code {
    const char *ptx, *options;
    bool includes_files; /* which its hash does not cover */
};

/* Both of these build, and neither makes or runs a kernel. */
struct trial_code trial_rebuild(const struct trial *trial, const struct ocltrace *trace,
                                const struct limits_row *row);
struct registers trial_registers(const struct trial *trial, struct trial_code code,
                                 const char *kernel);
