/* The program's live objects, by handle. An entry lasts while the program has a reference to its
 * object or one of our own structures uses it, since the program can get a handle back from a
 * dependent object: a kernel gives its program, and an event its queue. */
#pragma once

#include "record/call.h"

/* The kinds after OBJECT_KERNEL are followed only once a feature asks for them. */
enum object_kind {
    OBJECT_NONE,
    OBJECT_DEVICE,
    OBJECT_QUEUE,
    OBJECT_COMMAND_BUFFER,
    OBJECT_PROGRAM,
    OBJECT_KERNEL,
    OBJECT_EVENT,
    /* The rest have nothing but their `struct object`. */
    OBJECT_MEMORY,
    OBJECT_SAMPLER,
    OBJECT_ACCELERATOR,
    OBJECT_CONTEXT, /* always followed */
    OBJECT_KIND_COUNT
};

/* The first member of each entry. */
struct object {
    enum object_kind kind;
    atomic_int references; /* the program's, which count as one use together */
    atomic_uint uses;
    void *handle;                      /* NULL while it cannot be found */
    uint64_t serial;                   /* tells it from others that have had its address */
    struct object *_Atomic attachment; /* a feature's own entry, which goes with this one */
    void (*clear)(void *entry);        /* runs before it is freed, with no lock held; may be NULL */
};

/* An entry of zeros with one use, or NULL. */
void *objects_new(enum object_kind kind, size_t size, void (*clear)(void *entry));

/* Makes that use the program's one reference, and puts the entry in the place of whatever had the
 * handle's address. */
void objects_add(struct object *object, void *handle);

/* For a handle that no other thread may release meanwhile. It may be invalid: no driver is asked.
 * OBJECT_NONE matches any kind. */
void *objects_find(enum object_kind kind, const void *handle);

/* How often an object has come or gone at an address, or at those that share its place. Events, of
 * which there are too many, are not counted. */
extern INTERNAL atomic_uint objects_changes[256];

/* What tells that a lookup would still give the same answer. */
struct lookup {
    unsigned changes;
    uint8_t place;
};

SPECIALISED bool objects_still_holds(const struct lookup *lookup)
{
    return atomic_load_explicit(&objects_changes[lookup->place], memory_order_acquire) ==
           lookup->changes;
}

/* objects_find(), which also fills in `lookup`. */
void *objects_find_noting(struct lookup *lookup, enum object_kind kind, const void *handle);

/* A thread's latest lookup of one kind. */
struct recent_object {
    const void *handle;
    void *entry;
    struct lookup lookup;
};

/* objects_find() for a kind of which a thread names the same one many times in a row. */
SPECIALISED void *objects_find_again(struct recent_object *recent, enum object_kind kind,
                                     const void *handle)
{
    if (UNLIKELY(recent->handle != handle || !objects_still_holds(&recent->lookup))) {
        recent->handle = handle;
        recent->entry = objects_find_noting(&recent->lookup, kind, handle);
    }
    return recent->entry;
}

/* objects_find() for any handle, with a use taken. */
void *objects_find_and_use(enum object_kind kind, const void *handle);

/* These take NULL too. The first returns its entry. */
void *objects_use(void *entry);
void objects_drop(void *entry);

/* As the program's own clRetain and clRelease do. */
void objects_retain(struct object *object);
void objects_release(struct object *object);

/* These count a retain or a release before the driver has seen it, where no hook has more to do:
 * the program holds the object, and a last release is of a kernel, an event or memory. They return
 * whether they did, or had nothing to count. */
bool objects_retain_quickly(enum call_id id, const void *handle);
bool objects_release_quickly(enum call_id id, const void *handle);

void objects_follow(enum object_kind kind);

/* Only in a forked child. */
void objects_each(enum object_kind kind, void (*visit)(void *entry));
