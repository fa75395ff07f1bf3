#include "handles.h"

struct destructor {
    void (*callback)(void *handle, void *data);
    void *data;
    struct destructor *next;
};

struct allocation {
    struct allocation *next;
    max_align_t bytes[];
};

static void *_Atomic spare_event; /* under reuses_events */

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        abort();
    return memory;
}

void *object_new(enum kind kind, size_t size, void *parent)
{
    struct object *object = kind == EVENT ? atomic_exchange(&spare_event, NULL) : NULL;
    object = object ? memset(object, 0, size) : zeroed(size);
    object->driver = &script;
    object->kind = kind;
    object->references = 1;
    object->parent = parent;
    object->platform = parent ? ((struct object *)parent)->platform : (cl_platform_id)object;
    object->dispatch = object->platform->table;
    if (parent)
        object_retain(parent);
    return object;
}

void *object_allocate(void *owner, size_t size)
{
    struct allocation *allocation = zeroed(sizeof *allocation + size);
    allocation->next = atomic_exchange(&((struct object *)owner)->allocations, allocation);
    return allocation->bytes;
}

void *object_copy(void *owner, const void *bytes, size_t size)
{
    void *copy = object_allocate(owner, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

bool object_is(const void *handle, enum kind kind)
{
    const struct object *object = handle;
    return object && object->driver == &script && object->kind == kind;
}

cl_int object_enter(const char *call, const void *handle, enum kind kind)
{
    TRY(faults_enter(call));
    return object_is(handle, kind) ? CL_SUCCESS : kind;
}

static bool is_permanent(const struct object *object)
{
    return object->kind == PLATFORM ||
           (object->kind == DEVICE && object->parent == object->platform);
}

cl_int object_retain(void *handle)
{
    struct object *object = handle;
    if (!is_permanent(object))
        object->references++;
    return CL_SUCCESS;
}

static void destroy(struct object *object)
{
    for (struct destructor *each = object->destructors; each; each = each->next)
        each->callback(object, each->data);
    for (struct allocation *each = object->allocations, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    object->driver = NULL;
    free(object->kind == EVENT && script.reuses_events ? atomic_exchange(&spare_event, object)
                                                       : object);
}

cl_int object_release(void *handle)
{
    struct object *object = handle;
    while (!is_permanent(object) && --object->references == 0) {
        struct object *parent = object->parent;
        destroy(object);
        object = parent;
    }
    return CL_SUCCESS;
}

cl_int object_on_destroy(void *handle, any_function callback, void *data)
{
    REQUIRE(callback, CL_INVALID_VALUE);
    struct destructor *destructor = object_allocate(handle, sizeof *destructor);
    destructor->callback = (void (*)(void *, void *))callback;
    destructor->data = data;
    destructor->next = atomic_exchange(&((struct object *)handle)->destructors, destructor);
    return CL_SUCCESS;
}

cl_context object_context(void *handle)
{
    struct object *object = handle;
    while (object->kind != CONTEXT)
        object = object->parent;
    return (cl_context)object;
}
