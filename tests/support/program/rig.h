/* What the programs that tests trace have in common: a device, a queue and a small kernel.
 *
 *     #include "support/program/rig.h"
 *
 *     int main(void)
 *     {
 *         rig_setup();
 *         rig_work(10);
 *         rig_release();
 *     }
 *
 * It uses the first device of the first platform whose name contains $PLATFORM. A step that has to
 * work and does not prints "fatal: ..." and exits with status 2. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#endif
#include <CL/cl.h>

#include <stdatomic.h>
#include <stdbool.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The source of a kernel that adds 1 to its argument. */
#define RIG_KERNEL(name) "kernel void " name "(global int *p) { atomic_inc(p); }\n"

/* MUST ends the program unless the result is 0; SHOW prints it. */
#define MUST(call) rig_check((call), #call)
#define SHOW(call) say("%s -> %d", #call, (int)(call))

extern struct rig {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, no profiling */
    cl_program program;
    cl_kernel kernel; /* adds 1 to the counter */
    cl_mem counter;
    atomic_long launches; /* that succeeded */
} rig;

/* A line on stdout, with no stdio buffer: nothing is lost on a crash or repeated after a fork. */
__attribute__((format(printf, 1, 2))) void say(const char *format, ...);
const char *yes_no(bool value);

_Noreturn void rig_fatal(const char *what, long code);

static inline void rig_check(long code, const char *what)
{
    if (code != 0)
        rig_fatal(what, code);
}

void rig_setup(void); /* with the kernel sc_add */
void rig_setup_with(const char *source, const char *kernel_name);
void rig_pick_device(void); /* the first step of those two */
void rig_release(void);

cl_context rig_new_context(void);
cl_command_queue rig_new_queue(cl_command_queue_properties flags);
cl_mem rig_new_counter(void);
cl_event rig_new_user_event(void);
cl_program rig_new_program(const char *source);
cl_program rig_build(const char *source);
cl_kernel rig_new_kernel(cl_program program, const char *name, cl_mem argument);

/* Adds a launch to rig.launches if `status` is success, and returns `status`. */
cl_int rig_counted(cl_int status);
/* One work-item. `after` and `event` may be NULL. */
cl_int rig_launch(cl_command_queue queue, cl_kernel kernel, cl_event after, cl_event *event);
void rig_launch_many(cl_command_queue queue, cl_kernel kernel, int count);
/* Launches the rig's kernel, finishes and prints the counter. */
void rig_work(int count);
/* The same, once, for another kernel. */
void rig_run_once(cl_program program, const char *name);

int rig_read_counter(cl_command_queue queue, cl_mem counter);
void rig_say_counter(void);
void rig_say_launches(void);

cl_int rig_event_status(cl_event event);
void rig_sleep_ms(long ms);
/* Waits for an event by queries alone, for about `ms` at most. */
void rig_poll(cl_event event, int ms);
/* Waits, making no OpenCL call, for about `ms` at most. True if `value` reached `target`. */
bool rig_await(atomic_int *value, int target, int ms);
