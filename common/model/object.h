/* One OpenCL object: its type, its name and its life. */
#pragma once

#include "ocltrace.h"

/* clang-format off */
#define OBJECT_TYPES(X) \
    X(OBJECT_OTHER, "object")       X(OBJECT_PLATFORM, "platform")     X(OBJECT_DEVICE, "device") \
    X(OBJECT_CONTEXT, "context")    X(OBJECT_QUEUE, "queue")           X(OBJECT_MEM, "mem") \
    X(OBJECT_BUFFER, "buffer")      X(OBJECT_IMAGE, "image")           X(OBJECT_PIPE, "pipe") \
    X(OBJECT_SAMPLER, "sampler")    X(OBJECT_PROGRAM, "program")       X(OBJECT_KERNEL, "kernel") \
    X(OBJECT_EVENT, "event")        X(OBJECT_SEMAPHORE, "semaphore")   X(OBJECT_COMMAND, "command") \
    X(OBJECT_COMMAND_BUFFER, "command_buffer")                         X(OBJECT_ACCELERATOR, "accelerator") \
    X(OBJECT_SVM, "svm")            X(OBJECT_USM_HOST, "usm_host")     X(OBJECT_USM_DEVICE, "usm_device") \
    X(OBJECT_USM_SHARED, "usm_shared")
/* clang-format on */

/* OBJECT_MEM is a memory object whose creation was not seen. The last four are allocations. */
enum object_type { OBJECT_TYPES(API_ENUMERATOR) OBJECT_TYPE_COUNT };
extern const char *const object_type_words[OBJECT_TYPE_COUNT];

struct object {
    enum object_type type;
    uint64_t number; /* from 1 within its type; for a device or a platform, its `id` */
    uint64_t handle;
    char name[40];      /* "kernel#2" */
    const char *label;  /* a kernel's, device's or platform's own name, or "" */
    int64_t references; /* the program's; 0 once released. Taken as 1 if not seen created. */

    const struct ocltrace_function *creator; /* NULL if it was listed, or first seen in use */
    int64_t created_ns;                      /* or when it was first seen */
    int64_t released_ns;
    uint64_t stack; /* the creating call's `stack` note, or 0 */
    uint64_t size;  /* the creating call's byte count, for a buffer or an allocation */
    uint64_t id;    /* of its own note, such as `kernel` or `device`; a queue's device; or 0 */
    bool is_from_failure; /* the creating call failed, and gave a handle all the same */
    bool is_lent;         /* set by stale.h: the driver has handed it to the program again */
};

/* Makes `name` from the type and the number. */
void object_set_name(struct object *object);

/* The type for a parameter's group. */
enum object_type objects_type_of(const char *group);

/* Whether a live object is the program's to release. A failed link returns a program to release;
 * other failures' handles are drivers' quirks. */
static inline bool object_is_owned(const struct object *object)
{
    return object->creator && object->type != OBJECT_COMMAND &&
           (!object->is_from_failure || object->type == OBJECT_PROGRAM);
}

static inline bool objects_is_memory(enum object_type type)
{
    return type >= OBJECT_MEM && type <= OBJECT_PIPE;
}

enum { HOLDINGS_ROOM = 32 }; /* the totals store these, so their size is fixed */
_Static_assert((int)OBJECT_TYPE_COUNT <= (int)HOLDINGS_ROOM, "every type has a count");

/* What a program was seen to make, and has not released. */
struct holdings {
    uint64_t memory_bytes;          /* in buffers, images, SVM and USM */
    uint64_t counts[HOLDINGS_ROOM]; /* by type */
};

void holdings_add(struct holdings *sum, const struct holdings *more);
