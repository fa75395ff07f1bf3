/* The totals of one process: what all its records add up to, whether the trace keeps them or not.
 * Whoever copies the records to the file hands them in, and stores the encoded result. This trusts
 * nothing in them, and its memory follows live objects and commands in flight. */
#pragma once

#include "common/format/format.h"

#include <stdbool.h>
#include <stddef.h>

struct totals;

/* For a trace of at most `max_size` bytes, which bounds the totals too. 0 stands for a large one.
 */
struct totals *totals_new(uint64_t max_size);
void totals_free(struct totals *totals);

/* Copies the next whole records of a facts or calls chunk. Streams may be interleaved in any way.
 * A header that is `closed` should come with its chunk's last records, or with none after them. */
void totals_add(struct totals *totals, const struct chunk_header *header, const void *bytes,
                size_t size);

/* Follows every pass over all the process's streams, even one that found nothing. It merges them by
 * time, and counts what the passes before this one brought: whatever led to those records has come
 * by now. With `is_last` it counts everything, and the totals are marked as whole. */
void totals_settle(struct totals *totals, const struct process_state *state, bool is_last);

/* The bytes of records that are held and not counted yet. */
size_t totals_backlog(const struct totals *totals);

/* In the place of totals_settle(): stops once the backlog is down to `leaves`. */
void totals_settle_part(struct totals *totals, const struct process_state *state, size_t leaves);

/* Whether totals_encode() would give something new. */
bool totals_changed(const struct totals *totals);

/* What has been counted, as bytes for digest_decode(). The caller frees them. */
void *totals_encode(struct totals *totals, size_t *size);

/* Folds the polling loops among whole records of a calls chunk, in place, after totals_add() has
 * had them. Returns the new size. The chunk's header and its later records stay valid. */
size_t totals_squeeze(struct totals *totals, void *bytes, size_t size);
