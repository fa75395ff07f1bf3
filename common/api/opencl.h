/* The OpenCL headers, with every version's functions declared. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#define CL_ENABLE_BETA_EXTENSIONS

#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <CL/cl_icd.h>

typedef void(CL_CALLBACK *context_notify_fn)(const char *, const void *, size_t, void *);
typedef void(CL_CALLBACK *context_callback_fn)(cl_context, void *);
typedef void(CL_CALLBACK *mem_callback_fn)(cl_mem, void *);
typedef void(CL_CALLBACK *program_callback_fn)(cl_program, void *);
typedef void(CL_CALLBACK *event_callback_fn)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *svm_free_fn)(cl_command_queue, cl_uint, void **, void *);
typedef void(CL_CALLBACK *native_kernel_fn)(void *);
