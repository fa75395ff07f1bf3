/* Reads an enqueue call as a piece of work. That takes a memory of earlier calls: what each command
 * buffer holds, and what is mapped. */
#pragma once

#include "model/objects.h"
#include "model/work.h"

struct enqueues;

struct enqueues *enqueues_new(struct pool *pool, const struct catalog *catalog,
                              struct objects *objects);

/* For a successful enqueue. The caller owns a reference to `work->replayed`. */
void enqueues_describe(struct enqueues *enqueues, const struct ocltrace_event *event,
                       struct work *work);

/* The lives of command buffers: a successful ACTION_RECORD, and any object's start and end. */
void enqueues_record(struct enqueues *enqueues, const struct ocltrace_call *call);
void enqueues_created(struct enqueues *enqueues, const struct object *object,
                      const struct ocltrace_call *call);
void enqueues_forget(struct enqueues *enqueues, const struct object *object);
