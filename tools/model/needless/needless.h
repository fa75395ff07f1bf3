/* Uploads of what a device already has. In a trace with data, equal contents prove that. In any
 * other, the same host address makes an upload a suspect. docs/waste.md has the rules. */
#pragma once

#include "common/model/histogram.h"
#include "model/time_range.h"

enum {
    NEEDLESS_FEWEST = 3,                  /* that are worth telling of */
    NEEDLESS_SMALLEST_SUSPECT = 64 << 10, /* less is mostly a parameter, which does change */
};

enum needless_kind {
    NEEDLESS_UPLOAD,     /* it was uploaded before */
    NEEDLESS_ROUND_TRIP, /* it was read from there */
    NEEDLESS_CREATION,   /* it was in a buffer that has been released */
};

/* Those of one kind and size, from one place, to like buffers. */
struct needless {
    struct {
        uint64_t kind, size, transfer_size;
        uint64_t stack, creation_stack; /* ids of notes */
    } key;
    bool is_proved;
    const char *name; /* of the first buffer; interned */
    bool has_others;
    int64_t first_ns;
    uint64_t count, bytes;
    uint64_t cost_ns; /* of a round trip, both ways */

    uint64_t first_number, shortest_call_ns;
    unsigned level;                  /* in the search's coverage */
    struct histogram uploads, reads; /* only until its process ends */
};

struct needless_search;

/* The search tells `found` of each case at the end of its process. `range` may be NULL. */
typedef void needless_found(void *context, const struct walk *walk, const struct needless *found);
struct needless_search *needless_new(needless_found *found, void *context,
                                     const struct time_range *range);
struct consumer needless_consumer(struct needless_search *search);
void needless_free(struct needless_search *search);

/* Interned: what happened, with no full stop, and what to do about it. */
const char *needless_message(const struct needless *needless);
const char *needless_advice(const struct needless *needless);
