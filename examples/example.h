/* What the example programs share. A bad argument or a failed call ends them. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <argp.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_COUNT = 1 << 24 };

static inline size_t parse_count(const char *text, long least, const struct argp_state *state)
{
    char *end;
    long count = strtol(text, &end, 10);
    if (end == text || *end || count < least || count > MAX_COUNT)
        argp_error(state, "'%s' is not a whole number from %ld to %d", text, least, MAX_COUNT);
    return (size_t)count;
}

static inline void check(cl_int status, const char *call)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with status %d", call, status);
}

/* Builds the example's kernel.cl, which CMake has put into the program. */
static inline cl_program build_program(cl_context context, cl_device_id device, const char *options)
{
    static const char text[] = {
#include "kernel_source.inc"
        0};
    cl_int status;
    const char *source = text;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fprintf(stderr, "%s\n", log);
    }
    check(status, "clBuildProgram");
    return program;
}
