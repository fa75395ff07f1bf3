/* A process's OpenCL objects, under names that stay the same from run to run: buffer#3 is the third
 * buffer, whatever its address and whoever had that address before. */
#pragma once

#include "common/model/object.h"

/* Each may be NULL. They run within objects_update(), and `forgotten` in objects_free() too. */
struct objects_observer {
    void (*created)(struct object *object, const struct ocltrace_call *call, void *context);
    /* The last reference is gone. `call` is NULL if a new object took its address unannounced. */
    void (*released)(struct object *object, const struct ocltrace_call *call, void *context);
    /* Nothing will be known of the object any more. */
    void (*forgotten)(struct object *object, void *context);
    void *context;
};

/* Where the `platform`, `device` and `kernel` notes are: as ocltrace_note() and its like. */
struct objects_notes {
    const void *context;
    size_t (*count)(const void *context, const char *name);
    const struct ocltrace_note *(*at)(const void *context, const char *name, size_t index);
    const struct ocltrace_note *(*by_id)(const void *context, const char *name, uint64_t id);
};

struct objects;

struct objects *objects_create(struct objects_notes notes, const struct objects_observer *observer);
void objects_free(struct objects *objects);

/* Whether a function creates, lists, retains or releases objects, an enqueue's event included. */
bool objects_wants(const struct ocltrace_function *function);

/* Applies an event. Call it first: the objects that a call creates or releases can then be found.
 * The few thousand most recently released objects are remembered, with no references. */
void objects_update(struct objects *objects, const struct ocltrace_event *event);

/* The object that has, or last had, a handle; or NULL. An event or a memory object may lie
 * elsewhere after the next objects_update(). */
struct object *objects_look_up(struct objects *objects, uint64_t handle);

/* The same, but a handle that is new gets a name now. NULL only for a NULL handle. */
struct object *objects_get(struct objects *objects, enum object_type type, uint64_t handle);

/* The SVM or USM allocation that holds an address, or NULL. One that the latest call freed counts.
 */
struct object *objects_find_allocation(const struct objects *objects, uint64_t address);

/* Takes in an object as another reading knew it, in the place of whatever had its handle. */
void objects_introduce(struct objects *objects, const struct object *object);

const struct holdings *objects_held(const struct objects *objects);

/* Visits the objects that have references: the first 65,536 in order of creation. */
void objects_each_live(const struct objects *objects,
                       void (*visit)(struct object *object, void *context), void *context);
