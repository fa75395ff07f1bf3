/* The count of the processes under `ocltrace run` that used OpenCL, and of those that could not
 * write to the trace. */
#pragma once

/* Returns the value for OCLTRACE_CENSUS, or NULL if the system has no shared memory to give. */
const char *census_open(void);

struct census_result {
    unsigned joined, unrecorded;
};

struct census_result census_close(void);
