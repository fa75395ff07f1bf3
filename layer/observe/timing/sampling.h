/* On some drivers an event costs more than a short command, so commands that prove short and
 * frequent get one only now and then, at random. */
#pragma once

#include "record/call.h"
#include "state/devices.h"

/* Commands with the same function, device, kernel and sizes. */
struct sample_group;

struct sample {
    uint32_t period; /* a power of two */
    bool timed;
};

/* NULL for a command of which too little is known. All the rest takes a NULL group, which is
 * always timed. */
struct sample_group *sampling_group(const struct call *call, const struct device *device);

/* Times one command at random, in the period that the group's events can have. */
struct sample sampling_choose(const struct sample_group *group);
void sampling_add_extras(struct call *call, const struct sample_group *group, struct sample sample);

/* Whether the group's latest command took less than a millisecond. */
static inline bool sampling_is_brief(const struct sample_group *group)
{
    return group && atomic_load_explicit((const atomic_bool *)group, memory_order_relaxed);
}

/* Takes in one command's device time. `group` is not NULL here. */
void sampling_learn(struct sample_group *group, uint64_t duration_ns, bool by_event);
