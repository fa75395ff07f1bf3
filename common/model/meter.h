/* Adds up one process's calls and commands, in bounded memory. */
#pragma once

#include "common/model/figures.h"

struct meter;

struct meter_limits {
    size_t sizes;         /* launches get a row for each work size, until there are so many */
    size_t programs;      /* see compiles_new() */
    size_t rows;          /* after so many rows of commands, further kernels share one */
    bool skips_busy_time; /* of each device, which then reads as none */
};

struct meter *meter_new(int64_t start_ns, struct meter_limits limits);
void meter_free(struct meter *meter);

/* Before anything is added. Only the commands that were enqueued in the stretch are then counted,
 * but its time is split among all that went on in it. */
void meter_confine(struct meter *meter, struct span span);

/* What the time is split by, for questions about a part of it. */
struct coverage *meter_phases(struct meter *meter);

/* Before the kernel's first launch. Past the first thousand, those of one name share a row. */
void meter_name_kernel(struct meter *meter, uint64_t id, const char *name);

/* Every call is counted by the first, at any time. The second takes in turn those that make or
 * release objects, and those whose phase is not PHASE_HOST, after objects_update(). */
struct function_figures *meter_function(struct meter *meter, unsigned kind);
void meter_add_call(struct meter *meter, struct objects *objects, const struct ocltrace_call *call);

void meter_add_own_time(struct meter *meter, struct span span);
void meter_add_work(struct meter *meter, const struct work *work);

/* A build with a callback goes on after its call has returned. */
void meter_add_background_build(struct meter *meter, struct span span);

/* The figures so far. They belong to the meter, and last until it is next used. */
const struct figures *meter_figures(struct meter *meter);

/* A meter for more commands of the same process, whose rows can join those of `meter`. */
struct meter *meter_new_beside(const struct meter *meter);
