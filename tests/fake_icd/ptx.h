/* A device whose binaries are PTX, and that runs the library's copies of kernels. */
#pragma once

#include "schedule.h"

/* For a program that is being built: gives it its binary, and returns whether the build works. */
bool ptx_build(cl_program program);

/* Does what the kernel does to memory, and fills in the rest of its command. */
cl_int ptx_launch(cl_kernel kernel, const struct device_model *model, uint32_t shape,
                  struct command *command);

cl_int ptx_set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value);
uint32_t ptx_digest(uint32_t digest, const void *bytes, size_t size);
