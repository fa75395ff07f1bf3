/* OCLTRACE_TIMING=sampled. On some drivers an event costs more than a short kernel, so commands
 * that prove short and frequent get one only now and then, at random. */
#pragma once

#include "record/call.h"
#include "state/devices.h"

/* Commands with the same function, device, kernel and sizes. */
struct sample_group;

struct sample {
    struct sample_group *group; /* NULL for a command that is always timed */
    uint32_t period;            /* a power of two */
    bool timed;
};

/* `device` is NULL if the queue is unknown. */
struct sample sampling_choose(const struct call *call, const struct device *device);
void sampling_add_extras(struct call *call, struct sample sample);

/* Takes in one command's device time. */
void sampling_learn(struct sample_group *group, uint64_t duration_ns);
