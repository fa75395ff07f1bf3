/* The objects that programs create. */
#pragma once

#include "script.h"

struct _cl_context {
    struct object object;
    cl_device_id devices[MAX_DEVICES];
    cl_uint device_count;
    const cl_context_properties *properties;
    size_t properties_size;
    void (*notify)(const char *text, const void *detail, size_t size, void *data);
    void *notify_data;
};

struct _cl_command_queue {
    struct object object;
    cl_device_id device;
    _Atomic cl_uint flags;
    const cl_properties *properties;
    _Atomic cl_int fault; /* of a kernel, after which nothing runs */
    /* The rest belongs to schedule.c. */
    cl_event first, last;
    int64_t free_at;
    cl_command_queue next_busy;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* NULL for a user event */
    cl_command_type type;
    bool profiled;
    enum stamps stamps;
    _Atomic cl_int status;
    int64_t queued, start, end; /* on the host's clock; final once the status is CL_COMPLETE */
    /* The rest belongs to schedule.c. */
    int64_t duration;
    cl_int outcome, fault;
    uint64_t *inside;
    bool flushed;
    cl_event *waits;
    cl_uint wait_count;
    struct event_callback *callbacks;
    cl_event next;
};

struct _cl_mem {
    struct object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    size_t size, offset;
    char *bytes;
    const cl_properties *properties;
    cl_image_format format;
    cl_image_desc image;
    size_t element_size; /* of a pixel, or of a pipe's packet */
    cl_uint gl_type, gl_name, gl_target;
};

enum origin { FROM_SOURCE, FROM_IL, FROM_BINARY };

struct _cl_program {
    struct object object;
    enum origin origin;
    const char *text;
    size_t size;
    const char *options;
    struct {
        _Atomic cl_build_status status;
        const char *log;
    } builds[MAX_DEVICES]; /* in the order of the context's devices */
    cl_program_binary_type binary_type;
    atomic_uint kernel_count;
    const char *ptx; /* once it is built for a device that has that */
    unsigned build_count;
    bool is_copy;
};

struct kernel_argument {
    bool is_set;
    uint32_t digest;
    void *address; /* a buffer's bytes, or a value's first word */
};

struct _cl_kernel {
    struct object object;
    const char *name;
    const char *declaration; /* in the program's text, from the name on */
    cl_uint argument_count;
    struct kernel_argument *arguments; /* kept only for PTX */
};

/* The device's place in the context, or -1. */
int context_device_index(cl_context context, cl_device_id device);

/* Tells the newest context's callback, if it has one. */
void context_notify(const char *text);

cl_mem memory_new_buffer(cl_context context, const cl_properties *properties, cl_mem_flags flags,
                         size_t size, void *host, cl_int *status);
cl_mem image_new(cl_context context, const cl_properties *properties, cl_mem_flags flags,
                 const cl_image_format *format, const cl_image_desc *description, cl_int *status);
void transfer_fill(void *target, const void *pattern, size_t pattern_size, size_t size);

cl_program program_new(cl_context context, enum origin origin, const void *text, size_t size);
void program_append(cl_program program, const char *text, size_t size);
bool program_is_built(cl_program program);
/* The name of the program's kernel of that index, in its text, or NULL. */
const char *program_kernel(cl_program program, size_t index, size_t *length);
cl_uint kernel_parameter_count(const char *declaration);
bool kernel_takes_buffer(const char *declaration, cl_uint index);
int64_t kernel_duration(cl_kernel kernel, cl_device_id device);
