/* What every handle starts with, and how functions are declared, checked and answered. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A function has the parameters that the API gives it, whether or not a fake needs them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Each kind is the status for a handle that is not of that kind. */
enum kind {
    PLATFORM = CL_INVALID_PLATFORM,
    DEVICE = CL_INVALID_DEVICE,
    CONTEXT = CL_INVALID_CONTEXT,
    QUEUE = CL_INVALID_COMMAND_QUEUE,
    MEMORY = CL_INVALID_MEM_OBJECT,
    SAMPLER = CL_INVALID_SAMPLER,
    PROGRAM = CL_INVALID_PROGRAM,
    KERNEL = CL_INVALID_KERNEL,
    EVENT = CL_INVALID_EVENT,
    ACCELERATOR = -1094,
    COMMAND_BUFFER = -1138,
    SEMAPHORE = -1142,
};

typedef void (*any_function)(void);

struct object {
    const any_function *dispatch;
    const void *driver; /* tells this copy's handles from another vendor's */
    enum kind kind;
    atomic_uint references;
    cl_platform_id platform;
    void *parent; /* kept alive by this object */
    struct destructor *_Atomic destructors;
    struct allocation *_Atomic allocations;
};

void *object_new(enum kind kind, size_t size, void *parent);
/* Zeroed memory, or a copy with a NUL after it, that is freed with `owner`. */
void *object_allocate(void *owner, size_t size);
void *object_copy(void *owner, const void *bytes, size_t size);
bool object_is(const void *handle, enum kind kind);
cl_int object_retain(void *handle);
cl_int object_release(void *handle);
cl_int object_on_destroy(void *handle, any_function callback, void *data);
cl_context object_context(void *handle);

/* ---- Declaring functions ---- */

enum { DISPATCH_SLOTS = 150, NO_SLOT = -1 };

struct function {
    const char *name;
    any_function address;
    int slot;
    int since;             /* the OpenCL version that brought it */
    const char *extension; /* or NULL */
    cl_version before;     /* if not 0, this is the signature of the extension's earlier versions */
    struct function *next;
};

void dispatch_register(struct function *function);
void dispatch_fill_table(cl_platform_id platform);
void dispatch_add_all_extensions(void *identity);

#define SLOT(name) ((int)(offsetof(struct _cl_icd_dispatch, name) / sizeof(void *)))

#define DEFINE_FUNCTION(result, symbol, parameters, ...)                                    \
    static result symbol parameters;                                                        \
    __attribute__((constructor(101))) static void offer_##symbol(void)                      \
    {                                                                                       \
        static struct function function = {.address = (any_function)(symbol), __VA_ARGS__}; \
        dispatch_register(&function);                                                       \
    }                                                                                       \
    static result symbol parameters

#define CORE(version, result, call, ...)                                                   \
    DEFINE_FUNCTION(result, fake_##call, (__VA_ARGS__), .name = #call, .slot = SLOT(call), \
                    .since = (version))
#define EXTENSION(of, result, call, ...)                                                \
    DEFINE_FUNCTION(result, fake_##call, (__VA_ARGS__), .name = #call, .slot = NO_SLOT, \
                    .extension = #of)
/* An extension's function that has a place in the dispatch table. */
#define TABLED(of, result, call, ...)                                                      \
    DEFINE_FUNCTION(result, fake_##call, (__VA_ARGS__), .name = #call, .slot = SLOT(call), \
                    .extension = #of)

/* Defines a retain and a release; `how` is CORE, EXTENSION or TABLED, and `where` its first
 * argument. */
#define REFERENCE_CALLS(how, where, retain, release, kind) \
    how(where, cl_int, retain, void *handle)               \
    {                                                      \
        ENTER(handle, kind);                               \
        return object_retain(handle);                      \
    }                                                      \
    how(where, cl_int, release, void *handle)              \
    {                                                      \
        ENTER(handle, kind);                               \
        return object_release(handle);                     \
    }

/* ---- Entering and leaving ---- */

/* Plays the script's faults for a call, and gives the status that it must fail with, or 0. */
cl_int faults_enter(const char *call);
bool faults_withhold(const char *call);
bool faults_parse(const char *keyword);

cl_int object_enter(const char *call, const void *handle, enum kind kind);

/* Every function's symbol is its name behind a prefix of this length. */
#define THIS_CALL (&__func__[sizeof "fake_" - 1])

#define TRY(expression)                \
    do {                               \
        cl_int failure = (expression); \
        if (failure)                   \
            return failure;            \
    } while (0)
#define ENTER(handle, kind) TRY(object_enter(THIS_CALL, handle, kind))
#define REQUIRE(condition, failure) TRY((condition) ? CL_SUCCESS : (failure))

/* The same for functions that return an object, and their status through `status`. */
#define TRY_CREATE(expression)                      \
    do {                                            \
        cl_int failure = (expression);              \
        if (failure)                                \
            return returned(NULL, failure, status); \
    } while (0)
#define ENTER_CREATE(handle, kind) TRY_CREATE(object_enter(THIS_CALL, handle, kind))
#define REQUIRE_CREATE(condition, failure) TRY_CREATE((condition) ? CL_SUCCESS : (failure))

static inline void *returned(void *object, cl_int outcome, cl_int *status)
{
    if (status)
        *status = outcome;
    return object;
}

#define CREATED(object) returned(object, CL_SUCCESS, status)

/* ---- Answering ---- */

struct query {
    size_t capacity;
    void *value;
    size_t *size;
};

#define QUERY_PARAMETERS size_t capacity, void *value, size_t *size
#define QUERY ((struct query){capacity, value, size})

cl_int answer_bytes(struct query query, const void *bytes, size_t size);
cl_int answer_text(struct query query, const char *text);
#define ANSWER(type, ...) answer_bytes(QUERY, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

/* For calls that count and then fill a list. */
cl_int answer_list(const void *items, cl_uint count, size_t item_size, cl_uint capacity, void *list,
                   cl_uint *count_out);

/* The size in bytes of a list of pairs with its terminator, or 0 for NULL. */
size_t properties_size(const cl_properties *list);
cl_properties properties_find(const cl_properties *list, cl_properties key, cl_properties absent);

int64_t clock_now(void);
void clock_sleep(int64_t ns);
cl_ulong clock_on_device(cl_device_id device, int64_t host_ns);
