#include "trace/redact.h"

#include "common/format/checksum.h"
#include "common/format/note.h"
#include "common/totals/bytes.h"
#include "common/totals/digest.h"
#include "trace/number_hash.h"
#include "trace/privacy.h"
#include "trace/redact_records.h"

/* What it takes to read one process's chunks. */
struct key {
    uint64_t process;
    struct ocltrace_facts *facts;
    GHashTable *public_blobs;
};

struct redaction {
    struct ocltrace *trace;
    struct source *source;
    GHashTable *keys;
    struct array content;
    redact_sink *put;
    void *context;
};

static void free_key(void *memory)
{
    struct key *key = memory;
    ocltrace_facts_close(key->facts);
    g_hash_table_unref(key->public_blobs);
    g_free(key);
}

static void add_public_blobs(void *blobs, const struct ocltrace_note *note)
{
    for (const struct privacy_blob *kind = privacy_public_blobs; kind->note; kind++)
        for (const struct ocltrace_field *id = NULL;
             g_str_equal(note->name, kind->note) && (id = ocltrace_field(note, kind->key, id));)
            g_hash_table_add(blobs, g_memdup2(&id->number, sizeof id->number));
}

/* The totals keep the notes of builds that the trace has dropped. */
static void add_totalled_blobs(GHashTable *blobs, const struct process *process)
{
    g_autoptr(GBytes) bytes = process_read_totals(process);
    struct digest *totals =
        bytes ? digest_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : NULL;
    for (size_t i = 0; totals && i < totals->builds.count; i++) {
        const struct array *notes = &ARRAY_AT(&totals->builds, struct like_builds *, i)->bytes;
        for (struct cursor in = bytes_cursor(notes->items, notes->count); cursor_left(&in);) {
            g_autofree struct ocltrace_note *note = note_parse(cursor_bytes(&in), 0);
            if (note)
                add_public_blobs(blobs, note);
        }
    }
    digest_free(totals);
}

/* NULL for a process that the trace did not have when it was opened. */
static const struct key *key_for(struct redaction *self, uint64_t id)
{
    struct key *key = g_hash_table_lookup(self->keys, &id);
    struct process *process = g_hash_table_lookup(self->trace->processes_by_id, &id);
    if (key || !process)
        return key;
    key = g_new(struct key, 1);
    *key = (struct key){id, ocltrace_facts_open(&process->public),
                        g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL)};
    for (const struct privacy_blob *kind = privacy_public_blobs; kind->note; kind++)
        facts_visit_notes(key->facts, kind->note, 0, add_public_blobs, key->public_blobs);
    add_totalled_blobs(key->public_blobs, process);
    g_hash_table_add(self->keys, key);
    return key;
}

static bool is_kept(const struct key *key, const struct chunk_header *header)
{
    if (!key || header->magic != FORMAT_CHUNK_MAGIC)
        return false;
    return header->kind == CHUNK_BLOB
               ? g_hash_table_contains(key->public_blobs, &header->blob.id)
               : header->kind >= CHUNK_PROCESS && header->kind <= CHUNK_TOTALS;
}

/* Format 1 gives `committed` only for records. */
static uint64_t content_size(const struct source *source, const struct chunk_header *header)
{
    if (!source_has_checksums(source) && header->kind == CHUNK_PROCESS)
        return sizeof(struct process_state);
    return !source_has_checksums(source) && header->kind == CHUNK_BLOB ? header->blob.length
                                                                       : header->committed;
}

/* A ring may be overwriting the chunk, so it is the copy that is checked. */
static bool is_intact(const struct source *source, struct chunk_header header,
                      struct cursor content)
{
    uint32_t stored = header.content_checksum;
    if (!source_has_checksums(source))
        return true;
    if (cursor_left(&content) != header.committed)
        return false;
    checksum_seal_chunk(&header, content.at, 0);
    return header.content_checksum == stored;
}

/* Fills `content`, and makes the header fit it. Zeros in the place of what cannot be read are taken
 * for damage, by their checksum or else as a record of no length. */
static void rewrite(struct redaction *self, const struct key *key, struct chunk_header *header,
                    uint64_t offset, uint64_t room)
{
    size_t size = (size_t)MIN(content_size(self->source, header), room);
    g_autofree void *bytes = g_malloc0(size + 1);
    struct cursor old =
        bytes_cursor(bytes, source_read(self->source, offset + sizeof *header, bytes, size));
    if (!is_intact(self->source, *header, old))
        return;
    bool is_read = true;
    if (header->kind == CHUNK_PROCESS || header->kind == CHUNK_BLOB) {
        bytes_put(&self->content, old.at, cursor_left(&old));
        return;
    }
    if (header->kind == CHUNK_TOTALS)
        is_read = !size || redact_totals(&self->content, old, key->facts);
    else
        is_read = redact_records(&self->content, old, key->facts);
    if (!is_read && size == header->committed)
        ARRAY_ADD(&self->content, uint8_t) = 0;
    if (self->content.count > room) {
        self->content.count = 0;
        return;
    }
    header->committed = (uint32_t)self->content.count;
    if (source_has_checksums(self->source))
        checksum_seal_chunk(header, self->content.items, offset);
}

static bool is_damaged(struct source *source, const struct chunk_header *header, uint64_t offset)
{
    if (!source->is_damaged || source->has_writers || header->kind == CHUNK_FREE)
        return false;
    struct chunk chunk = chunk_from_header(source, offset, header);
    return !chunk_verify(&chunk);
}

static bool put_chunk(struct redaction *self, struct chunk_header header, uint64_t offset,
                      uint64_t size)
{
    const struct key *key = key_for(self, header.process);
    uint64_t room = size - sizeof header;
    self->content.count = 0;
    if (room && is_damaged(self->source, &header, offset)) {
        ARRAY_ADD(&self->content, uint8_t) = UINT8_MAX; /* which its checksum does not fit */
    } else if (is_kept(key, &header)) {
        rewrite(self, key, &header, offset, room);
    } else {
        header = (struct chunk_header){FORMAT_CHUNK_MAGIC, CHUNK_FREE, header.size, .closed = 1};
        checksum_seal_chunk(&header, NULL, offset);
    }
    privacy_cut_thread_name(header.thread_name, sizeof header.thread_name);
    if (source_has_checksums(self->source))
        header.checksum = checksum_of_chunk(&header, offset);
    return self->put(self->context, &header, sizeof header) &&
           self->put(self->context, self->content.items, self->content.count) &&
           self->put(self->context, NULL, room - self->content.count);
}

static bool is_chunk(const struct source *source, const struct chunk_header *header,
                     uint64_t offset)
{
    if (source_has_checksums(source))
        return checksum_is_chunk(header, offset);
    bool fits = header->size <= source->size - offset || source->is_cut;
    return (header->magic == FORMAT_CHUNK_MAGIC || !header->magic) && fits &&
           header->size >= sizeof *header && header->size % FORMAT_ALIGNMENT == 0;
}

/* Zeros stay zeros, and anything else becomes other bytes that are no chunk. */
static bool put_stray(struct redaction *self, const struct chunk_header *found, uint64_t size)
{
    uint8_t bytes[FORMAT_ALIGNMENT] = {0};
    if (memcmp(found, bytes, sizeof bytes) != 0)
        memset(bytes, UINT8_MAX, sizeof bytes);
    return self->put(self->context, bytes, size);
}

/* A live trace's header moves on, and the copy ends where the trace did when it was opened. */
static bool put_file_header(struct redaction *self, uint64_t size)
{
    struct file_header header = self->source->header;
    if (self->source->is_damaged)
        source_read(self->source, 0, &header, sizeof header);
    return self->put(self->context, &header, sizeof header) &&
           self->put(self->context, NULL, size - sizeof header);
}

bool redact_source(struct ocltrace *trace, struct source *source, redact_sink *put, void *context)
{
    struct redaction self = {trace, source,
                             g_hash_table_new_full(number_hash, g_int64_equal, NULL, free_key),
                             .put = put, .context = context};
    uint64_t end = source->size, size = MIN(source->header.size, end);
    bool goes_on =
        size < sizeof source->header ? put(context, NULL, size) : put_file_header(&self, size);
    for (uint64_t offset = size; goes_on && offset < end; offset += size) {
        struct chunk_header header = {0};
        if (!source_read_chunk_header(source, offset, &header))
            source_read(source, offset, &header, sizeof header);
        bool is_sound = end - offset >= sizeof header && is_chunk(source, &header, offset);
        size = MIN(is_sound ? header.size : FORMAT_ALIGNMENT, end - offset);
        goes_on =
            is_sound ? put_chunk(&self, header, offset, size) : put_stray(&self, &header, size);
    }
    array_clear(&self.content);
    g_hash_table_unref(self.keys);
    return goes_on;
}
