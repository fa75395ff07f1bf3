/* The OpenCL side of a run, inside the run's own process. Nothing here is released, and any
 * failure ends the process after reporting it. */
#pragma once

#include "cmd/replay/request.h"
#include "common/api/api.h"

#include <jansson.h>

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
    const struct signature *signature;
    void **memories; /* a cl_mem, or an address, for each of the capture's */
    bool *is_output; /* for each too: whether the launch changes it; known after the comparison */
};

extern struct replay_context replay;

#define CL(name) ((name##_call *)replay.functions[CALL_##name])

/* Loads the loader, chooses the device, and makes the context and the queue. */
void replay_context_open(void);

/* Builds the capture's program, with the run's changes, and creates its kernel. */
void program_build_kernel(void);

/* Compares all memory with what the recorded launch left. Adds "matches", "has_effect" and
 * "outputs" to the run's result, and returns the first. */
bool compare_outputs(void);

G_GNUC_NORETURN void replay_reply(void);
G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) void replay_fail(const char *format, ...);

/* Fails with "cannot WHAT: STATUS". */
G_GNUC_PRINTF(2, 3)
void replay_check(cl_int status, const char *what, ...);
