#include "trace/blob.h"

/* A blob that was stored twice may have been split in two ways. */
enum { MOST_OVERLAPS = 64 };

static gint order_parts(gconstpointer left, gconstpointer right)
{
    const struct blob_part *a = left, *b = right;
    uint64_t a_id = a->chunk.header.blob.id, b_id = b->chunk.header.blob.id;
    return a_id != b_id ? ORDER(a_id, b_id) : ORDER(a->offset, b->offset);
}

GTree *blob_parts_new(void)
{
    return g_tree_new(order_parts);
}

void blob_add_part(struct process *process, struct blob_part *part)
{
    const struct chunk_header *header = &part->chunk.header;
    bool is_in_parts = source_has_checksums(process->source);
    part->offset = is_in_parts ? header->blob.offset : 0;
    part->size = is_in_parts ? header->committed : header->blob.length;
    if (part->size > header->size - sizeof *header || part->offset > header->blob.length ||
        part->size > header->blob.length - part->offset) {
        source_report_damage(process->source, part->chunk.offset,
                             "a blob is longer than its chunk");
        return;
    }
    const struct blob_part *twin = g_tree_lookup(process->blob_parts, part);
    if (chunk_locate(&part->chunk, part->size) <= process->source->size &&
        (!twin || (header->is_kept && !twin->chunk.header.is_kept)))
        g_tree_replace(process->blob_parts, part, part);
}

void blob_drop_part(struct process *process, const struct chunk *chunk)
{
    if (g_tree_lookup(process->blob_parts, chunk) == chunk)
        g_tree_remove(process->blob_parts, chunk);
}

/* The part that holds the byte at `offset`, or else the first if the blob is empty. */
static struct blob_part *find_part(const struct process *process, uint64_t id, uint64_t offset)
{
    struct blob_part key = {.chunk.header.blob.id = id, .offset = offset};
    GTreeNode *node = g_tree_upper_bound(process->blob_parts, &key);
    node = node ? g_tree_node_previous(node) : g_tree_node_last(process->blob_parts);
    for (int i = 0; node && i < MOST_OVERLAPS; i++, node = g_tree_node_previous(node)) {
        struct blob_part *part = g_tree_node_value(node);
        if (part->chunk.header.blob.id != id)
            break;
        if (offset - part->offset < part->size || (!offset && !part->chunk.header.blob.length))
            return part;
    }
    return NULL;
}

bool ocltrace_blob_size(const struct ocltrace_process *public, uint64_t id, uint64_t *size)
{
    const struct process *process = process_of(public);
    struct blob_part *first = find_part(process, id, 0);
    uint64_t now = process->source->set->generation + 1;
    if (first && first->checked != now) {
        const struct blob_part *part = first;
        while (part && part->size && part->offset + part->size < first->chunk.header.blob.length)
            part = find_part(process, id, part->offset + part->size);
        first->is_whole = part && part->offset + part->size == first->chunk.header.blob.length;
        first->checked = now;
    }
    *size = first && first->is_whole ? first->chunk.header.blob.length : 0;
    return first && first->is_whole;
}

size_t ocltrace_blob_read(const struct ocltrace_process *public, uint64_t id, uint64_t offset,
                          void *buffer, size_t size)
{
    uint64_t length;
    if (!ocltrace_blob_size(public, id, &length) || offset >= length)
        return 0;
    size = (size_t)MIN(size, length - offset);
    size_t done = 0;
    for (struct blob_part *part;
         done < size && (part = find_part(process_of(public), id, offset + done));) {
        if (chunk_is_piece(&part->chunk.header) && !part->is_sound &&
            !(part->is_sound = chunk_verify(&part->chunk)))
            break;
        uint64_t skipped = offset + done - part->offset;
        size_t wanted = (size_t)MIN(size - done, part->size - skipped);
        size_t got = source_read(part->chunk.source, chunk_locate(&part->chunk, skipped),
                                 (char *)buffer + done, wanted);
        if (!chunk_is_there(&part->chunk))
            break;
        done += got;
        if (got < wanted)
            break;
    }
    return done;
}
