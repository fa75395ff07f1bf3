/* Calls every function in the API table, on the fake driver, and requires each to succeed.
 * Neighbouring arguments get different values, so that a swap shows in the decoded line. */
#pragma once

#include "common/api/api.h"
#include "support/program/rig.h"

/* An extension's function, through its pointer. */
#define EXT(name) ((name##_call *)find_extension(#name))
void *find_extension(const char *name);

/* The result of a creation, which must not be NULL. */
#define MADE(call) ((__typeof__(call))made(call, #call))
void *made(void *object, const char *call);

#define NO_EVENTS 0, NULL, NULL

/* The last three arguments of a query. */
extern cl_ulong answer[32];
#define FOR_ANSWER sizeof answer, answer, NULL

extern char host[4096];
extern cl_mem buffer, other_buffer, image, other_image;

static const size_t origin[] = {1, 2, 0};
static const size_t other_origin[] = {3, 4, 0};
static const size_t region[] = {8, 5, 1};
static const size_t offsets[] = {1, 2};
static const size_t global_size[] = {64, 32};
static const size_t local_size[] = {8, 4};
static const cl_uint pattern = 0xa1b2c3d4;
static const cl_uint colour[] = {1, 2, 3, 4};
static const cl_image_format rgba = {CL_RGBA, CL_UNORM_INT8};
static const cl_image_desc picture = {
    .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 32, .image_height = 16};

void CL_CALLBACK ignore_memory(cl_mem memory, void *data);

void call_memory_functions(void);
void call_program_functions(void);
void call_extension_functions(void);
