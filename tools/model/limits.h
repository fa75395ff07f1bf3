/* What holds each kernel back, as far as its driver tells. A kernel is judged by the size of launch
 * that took most of its time.
 *
 *     struct limits *limits = limits_new(trace, false);
 *     struct consumer consumer = limits_consumer(limits);
 *     walk_trace(trace, &consumer, 1, NULL);
 *     limits_finish(limits, profile);
 */
#pragma once

#include "model/measurements.h"
#include "model/occupancy.h"
#include "model/profile.h"
#include "model/walk.h"

/* The launches of one size. */
struct launch_shape {
    struct work_size size;
    uint64_t launches;
    uint64_t total_ns; /* with the untimed ones taken to be like the timed */
    uint64_t mean_ns;  /* 0 if none was timed */
    uint64_t bytes;    /* in the buffers that one is given, on average; 0 if that is not known */
};

/* The kernels of one name and code, on devices of one kind. */
struct limits_row {
    const char *name, *code;
    const struct kernel *kernel; /* this and the next are as the first process had them */
    const struct device *device;
    const struct kernel_use *use; /* may be NULL */
    uint64_t total_ns;
    struct launch_shape shape;

    struct geometry geometry;
    struct occupancy occupancy;
    double at_once; /* how many kernels its device ran while busy, on average; 0 if not known */
    struct registers registers;
    uint64_t spill_bytes;
    bool tells_spills, knows_local_memory;

    uint64_t peak; /* in bytes a second, for about the shape's bytes; 0 if it was never measured */
};

struct limits {
    GPtrArray *rows; /* limits_finish() sorts them by time */
    uint64_t total_ns;
    bool has_several_devices;
    struct limits_reading *reading;
};

/* Arguments take time to read, so they are followed only on request, or if a peak is known. */
struct limits *limits_new(const struct ocltrace *trace, bool with_bandwidth);
struct consumer limits_consumer(struct limits *limits);
void limits_finish(struct limits *limits, const struct profile *profile); /* finished, or NULL */
void limits_free(struct limits *limits);

/* Whether the shape took enough of the kernel's time to speak for it. */
static inline bool limits_is_typical(const struct limits_row *row)
{
    return row->shape.total_ns >= row->total_ns / 4;
}

/* In bytes a second, if a launch went over each of its buffers once; 0 if that is not known. */
uint64_t limits_bandwidth(const struct limits_row *row);
