/* What `run --data` stores: the bytes that a program gave the device, and those that it got back.
 * docs/format.md describes the records. */
#pragma once

#include "ocltrace.h"

/* How much of a process can be replayed. */
struct data_coverage {
    bool is_recorded;
    const char *problem; /* why none of it can, or NULL */
    int64_t end_ns;      /* the events from then on lack their data; INT64_MAX if none do */
    const char *end_reason;
};

struct data_coverage data_coverage(const struct ocltrace_facts *facts);

/* From now on the events include the notes that data_parse() takes. */
void data_want(struct ocltrace_events *events);

enum data_place {
    DATA_TRANSFER, /* the host's side of the call with this `transfer` */
    DATA_IN_PLACE, /* at `offset` in the host memory that the object `memory` was made on */
    DATA_SHARED,   /* at `address`, in an allocation that the host uses directly */
};

struct data {
    bool is_given; /* by the program; otherwise it is what the program got */
    enum data_place place;
    uint64_t transfer, memory, address, offset, size;
    uint64_t source;     /* not 0: the bytes are those at `offset` of this unfinished read */
    const char *problem; /* why there are no bytes, or NULL */

    /* The bytes themselves, or a list of pieces. */
    bool is_in_pieces;
    const uint8_t *stored;
    size_t stored_size;
};

/* Whether the event is such a note. `data` then lasts as long as the event does. */
bool data_parse(const struct ocltrace_event *event, struct data *data);

/* One that lasts until g_free(). It holds no more than the list of pieces. */
struct data *data_copy(const struct data *data);

/* False means that the trace lacks some of those bytes. */
bool data_read(const struct ocltrace_process *process, const struct data *data, uint64_t offset,
               void *buffer, size_t size);

/* 0 for a call that moves nothing from or to plain host memory. An unmap has that of its map. */
uint64_t data_transfer(const struct ocltrace_call *call);
