/* The OpenCL side of a run, inside the run's own process. Nothing here is released, and any
 * failure ends the process after reporting it. */
#pragma once

#include "cmd/replay/capture.h"
#include "common/api/api.h"
#include "common/api/opencl.h"

#include <jansson.h>

/* What differs from the recorded program. Each may be NULL. */
struct changes {
    const char *source; /* a file, or a directory as extract writes it */
    const char *options, *added_options;
};

struct tolerance {
    double relative, absolute;
    const char *type; /* of all buffers' elements, or NULL to go by their declarations */
};

/* What one run is asked to do. */
struct replay_run {
    const struct capture *capture;
    const char *device; /* a selector, or NULL for the one of the capture */
    struct changes changes;
    struct tolerance tolerance;
    size_t local[3];    /* zeros leave it to the driver */
    unsigned runs;      /* 0: as many as fit in a moment */
    unsigned timeout_s; /* 0: none */
    bool times_only_if_right;
};

struct replay_context {
    const struct replay_run *run;
    const struct capture *capture;
    json_t *result;
    int reply; /* the pipe that the result goes to */

    void *functions[CALL_CORE_COUNT];
    cl_device_id device;
    bool is_same_driver;  /* and the same device, as in the capture */
    bool knows_arguments; /* OpenCL 1.2 tells their names and types */
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    void **memories; /* a cl_mem, or an address, for each of the capture's */
    bool *is_output; /* for each too: whether the launch changes it; known after the comparison */
};

#define CL(name) ((name##_call *)replay->functions[CALL_##name])

/* Loads the loader, chooses the device, and makes the context and the queue. */
void replay_context_open(struct replay_context *replay);

G_GNUC_NORETURN void replay_reply(struct replay_context *replay);
G_GNUC_NORETURN G_GNUC_PRINTF(2, 3) void replay_fail(struct replay_context *replay,
                                                     const char *format, ...);

/* Fails with "cannot WHAT: STATUS". */
G_GNUC_PRINTF(3, 4)
void replay_check(struct replay_context *replay, cl_int status, const char *what, ...);
