/* Room in the trace file. The file grows up to its cap. After that, or while the disk is nearly
 * full, a new chunk takes the place of the oldest that are closed, not kept, and past the start. */
#pragma once

#include "os/files.h"
#include "writer/trace_file.h"

enum { SPACE_PATIENCE_NS = 2000 * 1000 * 1000 }; /* with a full disk */

struct space {
    struct trace_file *file;
    uint32_t largest_chunk; /* that suits the cap */
    uint64_t refused_ns;    /* when the disk last refused a write */
    bool may_use_ring;      /* for a full disk too, which may soon have room again */
    bool has_reused;
    uint64_t share, share_ns; /* of the disk, and when it was measured */
    struct extent spare;
    uint64_t spare_epoch;
    uint64_t hopeless, hopeless_ns; /* the last size that a whole lap found no room for, and when */
};

/* Whether the process's other chunks mean little without this one, so that it is always kept. */
bool space_is_essential(const struct chunk_header *header);

/* Works out `largest_chunk`. Returns how many more bytes of blobs can be kept. */
uint64_t space_measure(struct space *space);

/* Whether there is room for luxuries. */
bool space_is_ample(struct space *space);

bool space_disk_has_room(struct space *space);

/* Finds at least `header->size` bytes and puts the header there, with no content. It settles the
 * header's `size` and `is_kept`. Returns the offset, or 0 after noting the cause in the file. */
uint64_t space_claim(struct space *space, struct chunk_header *header);

/* Takes back a parked chunk, unless its room has been reused. False if it cannot tell now. */
bool space_reopen(struct space *space, uint64_t offset, const struct chunk_header *header,
                  bool *is_ours);

void space_release(struct space *space, uint64_t offset, const struct chunk_header *header);

/* The same, for room that the disk would not fill: a quota, for one, does not show beforehand. */
void space_refuse(struct space *space, uint64_t offset, const struct chunk_header *header);

/* Holds on to the room that a chunk of calls has left, for the next. An empty extent lets go. */
void space_spare(struct space *space, struct extent extent);
