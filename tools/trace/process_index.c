#include "trace/process_index.h"

#include "trace/blob.h"
#include "trace/number_hash.h"

static gboolean free_stream(gpointer number G_GNUC_UNUSED, gpointer stream,
                            gpointer unused G_GNUC_UNUSED)
{
    g_tree_unref(((struct stream *)stream)->chunks);
    g_free(stream);
    return false;
}

static gint order_places(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return order_numbers(a, b);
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
        .fact_places = g_tree_new_full(order_places, NULL, g_free, NULL),
        .blob_parts = blob_parts_new(),
        .totals = g_ptr_array_new(),
    };
    g_hash_table_insert(processes, &process->id, process);
    g_ptr_array_add(source->processes, process);
    return process;
}

static void free_process(gpointer memory)
{
    struct process *process = memory;
    g_clear_pointer(&process->live_totals, g_bytes_unref);
    g_ptr_array_unref(process->totals);
    g_tree_unref(process->blob_parts);
    g_tree_unref(process->fact_places);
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

/* A copy in `size` bytes, which the source owns and drops once the chunk is gone. */
static struct chunk *watch(struct chunk found, size_t size)
{
    struct chunk *chunk = g_malloc0(size);
    *chunk = found;
    g_ptr_array_add(found.source->chunks, chunk);
    return chunk;
}

static void add_calls(struct process *process, struct chunk found)
{
    uint64_t number = found.header.stream;
    struct stream *stream = g_tree_lookup(process->streams, &number);
    if (!stream) {
        stream = g_new(struct stream, 1);
        *stream = (struct stream){number, g_tree_new(order_sequences),
                                  .index = (unsigned)g_tree_nnodes(process->streams)};
        g_tree_insert(process->streams, &stream->number, stream);
    }
    /* A writer may move a chunk as it closes it. */
    const struct chunk *twin = g_tree_lookup(stream->chunks, &found.header.sequence);
    if (twin &&
        (!source_has_checksums(process->source) || (!chunk_may_grow(twin) && found.header.closed)))
        source_report_damage(process->source, found.offset, "a chunk is there twice");
    if (twin && (!source_has_checksums(process->source) || !chunk_may_grow(twin)))
        return;
    struct chunk *chunk = watch(found, sizeof found);
    g_tree_replace(stream->chunks, &chunk->header.sequence, chunk);
}

static void add_facts(struct process *process, struct chunk found)
{
    uint64_t key = (uint64_t)found.header.stream << 32 | found.header.sequence;
    guint place = GPOINTER_TO_UINT(g_tree_lookup(process->fact_places, &key));
    if (!source_has_checksums(process->source) || !place) {
        g_array_append_val(process->facts, found);
        g_tree_insert(process->fact_places, g_memdup2(&key, sizeof key),
                      GUINT_TO_POINTER(process->facts->len));
    } else if (found.header.closed != CHUNK_COPY) {
        g_array_index(process->facts, struct chunk, place - 1) = found;
    }
    if (source_has_checksums(process->source) && !found.header.is_kept)
        watch(found, sizeof found);
}

void process_index_drop(GHashTable *processes, const struct chunk *chunk)
{
    struct process *process = g_hash_table_lookup(processes, &chunk->header.process);
    if (chunk->header.kind == CHUNK_TOTALS)
        g_ptr_array_remove_fast(process->totals, (gpointer)chunk);
    if (chunk->header.kind == CHUNK_BLOB)
        blob_drop_part(process, chunk);
    if (chunk->header.kind != CHUNK_CALLS)
        return;
    struct stream *stream = g_tree_lookup(process->streams, &(uint64_t){chunk->header.stream});
    if (g_tree_lookup(stream->chunks, &chunk->header.sequence) == chunk)
        g_tree_remove(stream->chunks, &chunk->header.sequence);
}

/* A writer claims a chunk's room before it fills it. */
static bool is_ready(const struct source *source, const struct chunk_header *header)
{
    if (!source_has_checksums(source))
        return header->kind == CHUNK_BLOB ? header->blob.whole : true;
    if (header->kind == CHUNK_BLOB || header->kind == CHUNK_TOTALS)
        return header->closed;
    return header->committed || header->kind == CHUNK_CALLS;
}

static void add_to(struct process *process, struct chunk chunk)
{
    size_t least = sizeof chunk.header + offsetof(struct process_state, dropped_chunks);
    if (chunk.header.kind == CHUNK_CALLS)
        add_calls(process, chunk);
    else if (chunk.header.kind == CHUNK_FACTS)
        add_facts(process, chunk);
    else if (chunk.header.kind == CHUNK_BLOB)
        blob_add_part(process, (struct blob_part *)watch(chunk, sizeof(struct blob_part)));
    else if (chunk.header.kind == CHUNK_TOTALS)
        g_ptr_array_add(process->totals, watch(chunk, sizeof chunk));
    else if (chunk.header.size >= least &&
             (!process->state_chunk.offset || chunk.header.closed != CHUNK_COPY))
        process->state_chunk = chunk;
}

bool process_index_add(GHashTable *processes, struct source *source, uint64_t offset,
                       const struct chunk_header *header)
{
    struct chunk chunk = {source, offset, *header};
    if (header->kind < CHUNK_PROCESS || header->kind > CHUNK_TOTALS)
        return true;
    if (!is_ready(source, header))
        return false;
    if (source_has_checksums(source) || header->kind == CHUNK_CALLS ||
        header->kind == CHUNK_FACTS || header->kind == CHUNK_TOTALS)
        chunk = chunk_from_header(source, offset, header);
    /* Data is most of a trace that has any, and few commands read it. Those check it then. */
    if (!chunk_is_piece(header) && !chunk_verify(&chunk))
        return !source->has_writers;
    struct process *process = find_or_add(processes, source, header->process);
    if (process->source == source) {
        add_to(process, chunk);
    } else if (!source->is_repeated) {
        source_warn(source, "holds the same run as %s; reading it once", process->source->name);
        source->is_repeated = true;
    }
    return true;
}
