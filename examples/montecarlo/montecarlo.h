/* A Monte Carlo pricer of European call options. It stands for the many programs that take the
 * first OpenCL device they find, and knows nothing of being traced. */
#pragma once

#include "../example.h"

#define RISK_FREE_RATE 0.05f
#define VOLATILITY 0.25f

/* Each array has `count` elements. */
struct portfolio {
    size_t count;
    float *spot, *strike, *years;
    float *price, *error; /* the estimate and its standard error */
};

/* Lists every platform and device, and returns the device of that number, counting from 0. */
cl_device_id devices_select(size_t number);

/* Fills in the prices and errors, and returns the seconds that took, the build aside. */
double pricer_run(cl_device_id device, struct portfolio *portfolio, size_t samples, size_t batches);
