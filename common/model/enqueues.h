/* Reads an enqueue call as a piece of work. That takes a memory of earlier calls: what each command
 * buffer holds, and what is mapped. */
#pragma once

#include "common/model/objects.h"
#include "common/model/work.h"

struct enqueues;

struct enqueues *enqueues_new(struct objects *objects);
void enqueues_free(struct enqueues *enqueues);

/* For a successful enqueue. The caller owns a reference to `work->replayed`, and adds what the
 * notes say of the kernel and the device. */
void enqueues_describe(struct enqueues *enqueues, const struct ocltrace_event *event,
                       struct work *work);

/* The lives of command buffers: a successful ACTION_RECORD, and any object's start and end. */
void enqueues_record(struct enqueues *enqueues, const struct ocltrace_call *call,
                     const struct kernel *kernel);
void enqueues_created(struct enqueues *enqueues, const struct object *object,
                      const struct ocltrace_call *call);
void enqueues_forget(struct enqueues *enqueues, const struct object *object);
