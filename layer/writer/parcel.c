#include "writer/parcel.h"

#include "common/format/checksum.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SPARE = 4 << 10, SPARSE_SHARE = 4, SLACK_SHARE = 32 };

/* The content follows room for a header, so that both can go in one write. */
struct parcel *parcel_new(const struct chunk_header *header, uint32_t capacity)
{
    struct parcel *parcel = malloc(sizeof *parcel + sizeof *header + capacity);
    if (parcel)
        *parcel = (struct parcel){.header = *header,
                                  .content = (uint8_t *)(parcel + 1) + sizeof *header,
                                  .capacity = capacity,
                                  .has_changed = true};
    return parcel;
}

void parcel_free(struct parcel *parcel)
{
    free(parcel);
}

void parcel_forget_place(struct parcel *parcel)
{
    parcel->offset = parcel->stored = 0;
    parcel->header.is_kept = parcel->is_cleared = parcel->is_parked = false;
    parcel->has_changed = true;
}

/* A chunk that is nearly full takes its whole size. Chunks that are kept may fence it in, and a
 * ring can then reuse its room only for one that is no longer. */
static bool place(struct parcel *parcel, struct space *space)
{
    struct chunk_header *header = &parcel->header;
    bool is_final =
        header->closed && header->closed != CHUNK_PARKED && header->kind != CHUNK_TOTALS;
    bool is_trimmed =
        is_final && parcel->capacity - header->committed > parcel->capacity / SLACK_SHARE;
    header->size =
        format_align(sizeof *header + (is_trimmed ? header->committed : parcel->capacity));
    parcel->offset = space_claim(space, header);
    return parcel->offset;
}

/* The header goes last, so that it never promises content which is not there. A process's state
 * changes in place, and is small enough to go together with it. */
static bool write_out(struct parcel *parcel, struct trace_file *file)
{
    struct chunk_header *header = &parcel->header;
    uint64_t start = parcel->offset + sizeof *header, end = start + header->committed;
    bool is_one_piece = header->kind == CHUNK_PROCESS;
    size_t added = is_one_piece ? 0 : header->committed - parcel->stored;
    header->magic = FORMAT_CHUNK_MAGIC;
    checksum_seal_chunk(header, parcel->content, parcel->offset);
    void *whole = memcpy(parcel->content - sizeof *header, header, sizeof *header);
    if (!trace_file_is_current(file))
        return false;
    bool is_written =
        files_write(file->fd, end - added, parcel->content + header->committed - added, added) &&
        (parcel->is_cleared ||
         files_write_zeros(file->fd, (struct extent){end, parcel->offset + header->size - end})) &&
        files_write(file->fd, parcel->offset, whole,
                    sizeof *header + (is_one_piece ? header->committed : 0));
    if (!is_written)
        return trace_file_fail(file, LOSS_SYSTEM_ERROR);
    parcel->stored = header->committed;
    parcel->is_cleared = true;
    parcel->has_changed = false;
    parcel->is_parked = header->closed == CHUNK_PARKED;
    return true;
}

/* A chunk that was given room while it was open may need little of it once its polls are folded. */
static bool move_to_smaller_room(struct parcel *parcel, struct space *space)
{
    const struct chunk_header *header = &parcel->header;
    if (header->kind != CHUNK_CALLS || header->closed != CHUNK_CLOSED ||
        header->size < SMALLEST_SPARE || header->committed > header->size / SPARSE_SHARE ||
        !parcel->squeezed_any)
        return false;
    struct parcel moved = *parcel;
    parcel_forget_place(&moved);
    if (!place(&moved, space))
        return false;
    if (!write_out(&moved, space->file)) {
        space_release(space, moved.offset, &moved.header);
        return false;
    }
    space_spare(space, (struct extent){parcel->offset, header->size});
    *parcel = moved;
    return true;
}

static bool try_storing(struct parcel *parcel, struct space *space)
{
    if (!parcel->offset && !place(parcel, space))
        return false;
    if (write_out(parcel, space->file))
        return true;
    if (space->file->failure == LOSS_DISK_FULL && !parcel->is_cleared) {
        space_refuse(space, parcel->offset, &parcel->header);
        parcel_forget_place(parcel);
    }
    return false;
}

/* Once the disk has refused to grow the file, a second try may find room within it. */
bool parcel_store(struct parcel *parcel, struct space *space)
{
    uint64_t refused_ns = space->refused_ns;
    bool is_ours;
    if (parcel->is_parked) {
        if (!space_reopen(space, parcel->offset, &parcel->header, &is_ours))
            return false;
        parcel->is_parked = false;
        if (!is_ours)
            parcel_forget_place(parcel);
    }
    return (parcel->offset && move_to_smaller_room(parcel, space)) || try_storing(parcel, space) ||
           (space->refused_ns != refused_ns && try_storing(parcel, space));
}
