/* What one launch touches: its arguments, and the stretches of memory behind them. */
#pragma once

#include "state/allocations.h"
#include "state/arguments.h"

enum region_kind { REGION_BUFFER, REGION_IMAGE, REGION_SHARED };

/* Arguments that overlap share one region, so that they overlap again in a replay. */
struct region {
    enum region_kind kind;
    void *root; /* the outermost buffer, the image, or the allocation's start */
    size_t offset, size;
    size_t extent[3];    /* of an image */
    enum call_id copier; /* of an allocation */
    bool is_written;     /* the kernel may write to it */
    bool is_hidden;      /* the host may not read it */
};

struct plan {
    struct loader *loader;
    cl_kernel kernel;
    struct arguments *arguments; /* a copy */
    struct allocations allocations;
    struct region *views; /* for each argument; of size 0 where it has no memory */
    struct region *regions;
    size_t region_count;
    char problem[200]; /* why the launch cannot be captured, or "" */
};

/* `kernel` is known. Free the plan whether or not it has a problem. */
struct plan capture_plan_make(struct loader *loader, cl_kernel kernel);
void capture_plan_free(struct plan *plan);

/* Keeps the first problem. */
__attribute__((format(printf, 2, 3))) void capture_plan_refuse(struct plan *plan,
                                                               const char *format, ...);

/* The index of the region that holds the argument's memory. */
size_t capture_plan_region_of(const struct plan *plan, size_t argument);
