/* Memory that the program and the device both use directly, so that no call tells what it holds.
 * What has changed by the start of a command is the program's doing, and is `given`. What has
 * changed by the end of one is the device's, and is `got`. */
#pragma once

#include "observe/data/contents.h"
#include "state/commands.h"

/* An entry of state/objects.h. */
struct in_place;

/* A stretch of one. */
struct in_place_part {
    struct in_place *whole; /* NULL for memory of another kind */
    size_t offset, size;
};

/* `handle` is the memory object that lies there, or NULL for an allocation. NULL is failure. */
struct in_place *in_place_new(const void *start, size_t size, cl_mem handle);

/* Where the hashes of its first contents go. */
struct content_hash *in_place_hashes(struct in_place *memory);

/* From now on it is never read. */
void in_place_abandon(struct in_place *memory);

/* Before a command that uses the part. One that `writes` adds a rider to the list. */
void in_place_use(struct in_place_part part, bool writes, struct thread *thread,
                  struct command_rider **riders);

/* No rows for memory of another kind. */
struct rows in_place_rows(struct in_place_part part);

/* Whether a command in flight may change some of the bytes, in the memory of a memory object. */
bool in_place_is_changing(const struct rows *rows);

/* Whether any is alive. */
bool in_place_any(void);

/* Whether a word could point into such an allocation. */
bool in_place_may_hold(uintptr_t address);

/* Data that the device gets may lead it to allocations that no argument names. */
void in_place_seek_pointers(const struct rows *rows);
bool in_place_has_seen_pointers(void);

/* In a forked child. */
void in_place_forget(void);
