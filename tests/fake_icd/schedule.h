/* When commands run. Nothing executes: a command is complete once its time has passed. */
#pragma once

#include "handles.h"

struct command {
    cl_command_type type;
    bool blocking;
    bool is_kernel;
    bool overlaps;    /* a copy's source and target do */
    int64_t duration; /* of a kernel; other commands take the device's transfer time */
    uint64_t *inside; /* where a copy of a kernel writes its start and its end */
    cl_int fault;     /* the kernel starts, and then takes its queue down with this status */
    cl_uint wait_count;
    const cl_event *waits;
    cl_event *event;
};

/* How every enqueue ends. ENQUEUE(type, ...) takes these, `queue`, and more of struct command. */
#define EVENT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ENQUEUE(...)              \
    schedule_enqueue(             \
        queue, &(struct command){ \
                   .wait_count = wait_count, .waits = waits, .event = event, .type = __VA_ARGS__})

cl_int schedule_enqueue(cl_command_queue queue, const struct command *command);
cl_event schedule_new_event(void *parent, cl_command_type type, cl_int status);
void schedule_advance(void);
void schedule_flush(cl_command_queue queue);
void schedule_finish(cl_command_queue queue);
void schedule_finish_all(void);
cl_int schedule_wait(cl_event event);
cl_int schedule_end_user_event(cl_event event, cl_int status);
void schedule_callback(cl_event event, void (*function)(cl_event, cl_int, void *), void *data);
