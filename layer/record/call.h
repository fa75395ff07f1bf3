/* One call on its way from the program to the driver and back. */
#pragma once

#include "record/loader.h"
#include "record/thread.h"

struct call;

/* Work for when a call is in the trace. */
typedef void call_sequel(struct call *call, void *data);
struct sequel {
    call_sequel *run;
    void *data;
};

struct call {
    uint64_t args[API_MAX_ARGS]; /* each zero-extended; see ARG */
    uint64_t result;             /* unless the function returns its status */
    uint64_t filled;             /* count-then-fill: how many the driver has */
    uint64_t start, end;         /* ticks around the driver's part */
    uint64_t overwritten_event;  /* what *event held, if it is also in the wait list */
    cl_int status;
    bool status_unwritten; /* the driver left errcode_ret alone, and so must we */
    bool unrecorded;       /* set by a hook */
    enum call_id id;
    const struct binding *binding;
    struct thread *thread;

    /* The rest is set only when the function has hooks. */
    void (*invoke)(struct call *);
    uint64_t hooks_left;
    uint64_t entered; /* ticks, if the hooks are slow enough to be timed */
    int error;        /* errno, as the driver is to find it and then as it left it */
    uint8_t *extras;
    size_t extras_size, extras_room;
    uint8_t first_extras[64];
    unsigned sequel_count, scratch_used;
    struct sequel sequels[8];
    uint64_t scratch[16];
    struct command *command; /* what an enqueue puts in flight, if that is being followed */
};

/* An argument, by the names in the API table: ARG(call, clFinish, queue). */
#define ARG(call, function, name) ((call)->args[function##_##name])

static inline void *call_as_pointer(uint64_t word)
{
    return (void *)(uintptr_t)word;
}

#define POINTER(call, function, name) call_as_pointer(ARG(call, function, name))

/* For each function, the index of the argument with each role, or -1. */
extern INTERNAL int8_t call_roles[CALL_COUNT][ROLE_COUNT];

static inline bool call_has(enum call_id id, enum api_role role)
{
    return call_roles[id][role] >= 0;
}

/* The argument with that role, or 0 if the function has none. */
static inline uint64_t call_role(const struct call *call, enum api_role role)
{
    return call_has(call->id, role) ? call->args[call_roles[call->id][role]] : 0;
}

static inline void *call_role_pointer(const struct call *call, enum api_role role)
{
    return call_as_pointer(call_role(call, role));
}

/* Whether the function enqueues a command. */
static inline bool call_enqueues(enum call_id id)
{
    return call_has(id, ROLE_EVENT) || id == CALL_clEnqueueBarrier ||
           id == CALL_clEnqueueWaitForEvents;
}

/* Whether it sets a kernel's argument or the like, which never has to wait for anything. */
static inline bool call_sets_argument(enum call_id id)
{
    return id == CALL_clSetKernelArg || id == CALL_clSetKernelArgSVMPointer ||
           id == CALL_clSetKernelArgSVMPointerARM || id == CALL_clSetKernelArgMemPointerINTEL ||
           id == CALL_clSetKernelArgDevicePointerEXT || id == CALL_clSetKernelExecInfo;
}

/* Whether it is a marker or a barrier. */
static inline bool call_only_orders(enum call_id id)
{
    return id == CALL_clEnqueueMarker || id == CALL_clEnqueueMarkerWithWaitList ||
           id == CALL_clEnqueueBarrier || id == CALL_clEnqueueBarrierWithWaitList ||
           id == CALL_clEnqueueWaitForEvents;
}

static inline size_t call_wait_count(const struct call *call)
{
    return call_role(call, ROLE_WAIT_LIST)
               ? (size_t)call->args[call_roles[call->id][ROLE_WAIT_LIST] - 1]
               : 0;
}

/* An event of the wait list as the program gave it, even if the new event has taken its place. */
static inline void *call_waited(const struct call *call, size_t index)
{
    void *const *at = (void *const *)call_role_pointer(call, ROLE_WAIT_LIST) + index;
    return call->overwritten_event && at == call_role_pointer(call, ROLE_EVENT)
               ? call_as_pointer(call->overwritten_event)
               : *at;
}

/* Programs often pass one variable as both the wait list and the new event, whose indexes these
 * are. */
SPECIALISED uint64_t call_event_to_be_overwritten(const struct call *call, int list, int out)
{
    uint64_t count = list < 0 || out < 0 ? 0 : call->args[list - 1];
    void *const *event = count ? call_as_pointer(call->args[out]) : NULL;
    bool is_inside = event && ((uintptr_t)event - call->args[list]) / sizeof *event < count;
    return is_inside ? (uintptr_t)*event : 0;
}

static inline struct loader *call_loader(const struct call *call)
{
    return call->binding->loader;
}

bool call_grow_extras(struct call *call);

static inline uint8_t *call_put_extra(uint8_t *at, enum call_extra tag, uint64_t value)
{
    *at = (uint8_t)tag;
    return stream_put_number(at + 1, value);
}

/* Adds to the call's record. */
static inline void call_add_extra(struct call *call, enum call_extra tag, uint64_t value)
{
    if (UNLIKELY(call->extras_room - call->extras_size < STREAM_VALUE_BYTES) &&
        !call_grow_extras(call))
        return;
    call->extras_size =
        (size_t)(call_put_extra(call->extras + call->extras_size, tag, value) - call->extras);
}

/* Gives the program this status, with a NULL result if it is an error. */
void call_set_status(struct call *call, cl_int status);

/* Answers a count-then-fill call as a driver would: `count` bytes for a query, which fails if
 * they do not fit, or `count` handles for a list, which is cut to fit. */
void call_fill(struct call *call, const void *data, size_t count);

/* The handles that a successful call put in its output list. */
size_t call_listed(const struct call *call, void ***handles);
