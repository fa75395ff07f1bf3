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

/* How often an object of each kind has come or gone. Memory stands for the kinds after it too, and
 * events, of which there are too many, are not counted. */
extern INTERNAL atomic_uint objects_changes[OBJECT_MEMORY + 1];

/* A thread's latest lookup of one kind. */
struct recent_object {
    const void *handle;
    void *entry;
    unsigned changes;
};

/* objects_find() for a kind of which a thread names the same one many times in a row. */
SPECIALISED void *objects_find_again(struct recent_object *recent, enum object_kind kind,
                                     const void *handle)
{
    unsigned changes = atomic_load_explicit(&objects_changes[kind], memory_order_acquire);
    if (UNLIKELY(recent->handle != handle || recent->changes != changes))
        *recent = (struct recent_object){handle, objects_find(kind, handle), changes};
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

/* Counts a retain or a release at once, if that leaves the program with references before and
 * after, so that nothing else has to happen. Returns whether it did, or had nothing to count. */
bool objects_count_quickly(enum call_id id, const void *handle);

void objects_follow(enum object_kind kind);

/* Only in a forked child. */
void objects_each(enum object_kind kind, void (*visit)(void *entry));
