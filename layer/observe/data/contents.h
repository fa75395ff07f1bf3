/* The program's bytes on their way into the trace, each distinct piece once. */
#pragma once

#include "observe/data/rows.h"
#include "record/note.h"

struct content_hash {
    uint64_t low, high;
};

/* Of at most DATA_PIECE bytes. */
struct content_hash contents_hash(const void *bytes, size_t size);

struct content {
    struct rows rows;
    bool is_proven;              /* the driver has just used the memory, so it is there */
    bool may_change;             /* another thread may be writing to it */
    struct content_hash *hashes; /* unless NULL, it gets the hash of each piece */
    uint64_t since; /* unless 0: the start of a call that is over, and is of no use without it */
};

/* Adds the bytes to a `given` or `got` note, or else the reason why they are missing. */
void contents_add(struct note *note, struct content content);

/* Writes such a note and frees it. */
void contents_record(struct note *note, struct thread *thread, uint64_t ticks);

/* A replay needs everything up to where it stops, so after the first loss nothing is stored. */
void contents_end(const char *reason);
bool contents_have_ended(void);

/* Ends the data if the trace has no room left. */
void contents_check_room(void);

/* In a forked child. */
void contents_forget(void);
