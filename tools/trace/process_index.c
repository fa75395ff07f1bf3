#include "trace/process_index.h"

#include "trace/number_hash.h"

static gboolean free_stream(gpointer number G_GNUC_UNUSED, gpointer stream,
                            gpointer unused G_GNUC_UNUSED)
{
    g_tree_unref(((struct stream *)stream)->chunks);
    g_free(stream);
    return false;
}

static struct process *find_or_add(GHashTable *processes, struct source *source, uint64_t id)
{
    struct process *process = g_hash_table_lookup(processes, &id);
    if (process)
        return process;
    process = g_new(struct process, 1);
    *process = (struct process){
        .id = id,
        .source = source,
        .facts = g_array_new(false, false, sizeof(struct chunk)),
        .streams = g_tree_new(order_numbers),
        .blobs = g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL),
    };
    g_hash_table_insert(processes, &process->id, process);
    g_ptr_array_add(source->processes, process);
    return process;
}

static void free_process(gpointer memory)
{
    struct process *process = memory;
    g_hash_table_unref(process->blobs);
    g_tree_foreach(process->streams, free_stream, NULL);
    g_tree_unref(process->streams);
    g_array_unref(process->facts);
    g_free((void *)process->public.note);
    g_free(process);
}

GHashTable *process_index_new(void)
{
    return g_hash_table_new_full(number_hash, g_int64_equal, NULL, free_process);
}

static gint order_sequences(gconstpointer a, gconstpointer b)
{
    return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static void add_calls(struct process *process, struct chunk found)
{
    uint64_t number = found.header.stream;
    struct stream *stream = g_tree_lookup(process->streams, &number);
    if (!stream) {
        stream = g_new(struct stream, 1);
        *stream = (struct stream){number, g_tree_new(order_sequences)};
        g_tree_insert(process->streams, &stream->number, stream);
    }
    if (g_tree_lookup(stream->chunks, &found.header.sequence)) {
        source_report_damage(process->source, found.offset, "a chunk is there twice");
        return;
    }
    struct chunk *chunk = g_memdup2(&found, sizeof found);
    g_tree_insert(stream->chunks, &chunk->header.sequence, chunk);
    g_ptr_array_add(process->source->chunks, chunk);
}

void process_index_drop(GHashTable *processes, const struct chunk *chunk)
{
    struct process *process = g_hash_table_lookup(processes, &chunk->header.process);
    struct stream *stream = g_tree_lookup(process->streams, &(uint64_t){chunk->header.stream});
    g_tree_remove(stream->chunks, &chunk->header.sequence);
}

static void add_blob(struct process *process, uint64_t offset, const struct chunk_header *header)
{
    struct blob blob = {header->blob.id, offset + sizeof *header, header->blob.length};
    if (blob.length > header->size - sizeof *header)
        source_report_damage(process->source, offset, "a blob is longer than its chunk");
    else if (blob.offset + blob.length <= process->source->size &&
             !g_hash_table_contains(process->blobs, &blob.id))
        g_hash_table_add(process->blobs, g_memdup2(&blob, sizeof blob));
}

bool process_index_add(GHashTable *processes, struct source *source, uint64_t offset,
                       const struct chunk_header *header)
{
    if (header->kind < CHUNK_PROCESS || header->kind > CHUNK_BLOB)
        return true;
    struct process *process = find_or_add(processes, source, header->process);
    if (process->source != source) {
        if (!source->is_repeated)
            source_warn(source, "holds the same run as %s; reading it once", process->source->name);
        source->is_repeated = true;
    } else if (header->kind == CHUNK_CALLS) {
        add_calls(process, chunk_from_header(source, offset, header));
    } else if (header->kind == CHUNK_FACTS) {
        struct chunk chunk = chunk_from_header(source, offset, header);
        g_array_append_val(process->facts, chunk);
    } else if (header->kind == CHUNK_BLOB) {
        if (!header->blob.whole)
            return false;
        add_blob(process, offset, header);
    } else if (header->size >= sizeof *header + sizeof process->state) {
        process->state_offset = offset + sizeof *header;
    }
    return true;
}

bool ocltrace_blob_size(const struct ocltrace_process *process, uint64_t id, uint64_t *size)
{
    const struct blob *blob = g_hash_table_lookup(process_of(process)->blobs, &id);
    *size = blob ? blob->length : 0;
    return blob != NULL;
}

size_t ocltrace_blob_read(const struct ocltrace_process *process, uint64_t id, uint64_t offset,
                          void *buffer, size_t size)
{
    const struct blob *blob = g_hash_table_lookup(process_of(process)->blobs, &id);
    if (!blob || offset >= blob->length)
        return 0;
    return source_read(process_of(process)->source, blob->offset + offset, buffer,
                       (size_t)MIN(size, blob->length - offset));
}
