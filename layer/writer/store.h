/* All that one process puts in the file, and what becomes of it when there is no room for now, no
 * room at all, or no file any more. */
#pragma once

#include "writer/parcel.h"

struct parcel_list {
    struct parcel *first, **end;
    uint64_t bytes;
};

struct store {
    struct trace_file file;
    struct space space;
    uint64_t epoch; /* of the file that the parcels have their places in */

    struct parcel_list waiting;    /* closed, and not stored yet */
    struct parcel_list remembered; /* facts and blobs, in case the file is begun again */
    uint64_t blocked_ns;           /* since when the disk has been full, or 0 */
    bool is_usable;                /* the file is, in this pass */
    bool is_blocked;               /* in this pass, something is waiting that must come first */

    struct parcel *state, *totals[2]; /* the totals take turns, so one is always whole */
    uint32_t totals_count;
    bool is_counted_unrecorded, is_accounted;

    struct process_state own; /* the counts that the writer adds to the process's */
    uint64_t blob_bytes;
    const char *trouble; /* why detail first had to be left out */
};

/* Returns why there can never be a trace, or NULL. */
const char *store_open(struct store *store, const struct spool_setup *setup);

/* Opens a pass; in a hurried one, nothing waits for a full disk. Returns true if the file has been
 * begun again, so that open parcels have lost their places. */
bool store_begin(struct store *store, bool is_hurried);

/* Tries the parcels that wait. */
void store_waiting(struct store *store);

/* Notes the file's last failure as the reason why something is missing. */
void store_note_trouble(struct store *store);

/* Stores what an open parcel has so far, if that can be done now. */
void store_update(struct store *store, struct parcel *parcel);

/* Takes over a closed parcel. */
void store_add(struct store *store, struct parcel *parcel);

bool store_totals(struct store *store, const void *bytes, size_t size);

/* `state` is the process's, with the writer's `flushes` and `finished`, and its counts of what it
 * has not handed over. */
bool store_state(struct store *store, struct process_state state);

/* Stores a second copy of a parcel without which damage would cost more than its own chunk. */
void store_copy(struct store *store, const struct parcel *parcel);

/* Drops the parcels that still wait. */
void store_give_up(struct store *store);

/* Frees the room that was held for what might come. */
void store_tidy(struct store *store);
