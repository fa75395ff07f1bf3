#include "trace/source.h"

#include "common/format/checksum.h"

#include <string.h>

enum { MOST_TRIES = 6, FIRST_PAUSE_US = 20 };
enum { SMALL_READ = 8 << 10, NEARBY_BEFORE = 16 << 10, NEARBY_AFTER = 48 << 10 };

static bool holds(const struct nearby_bytes *nearby, uint64_t offset, size_t size)
{
    return size <= nearby->length && offset >= nearby->start &&
           offset - nearby->start <= nearby->length - size;
}

/* A writer changes the file's header before it fills any room. So if the header is the same
 * afterwards, all these bytes are as the scan saw them. */
static void read_around(struct source *source, struct nearby_bytes *nearby, uint64_t offset)
{
    struct file_header header = {0};
    if (!nearby->bytes)
        nearby->bytes = g_malloc(NEARBY_BEFORE + NEARBY_AFTER);
    nearby->start = offset - MIN(offset, NEARBY_BEFORE);
    nearby->length =
        file_read(source->file, nearby->start, nearby->bytes, NEARBY_BEFORE + NEARBY_AFTER);
    file_read(source->file, 0, &header, sizeof header);
    source->is_at_rest = header.checksum == source->resting_checksum;
    if (!source->is_at_rest)
        nearby->length = 0;
}

/* Brief threads and processes leave many small chunks side by side, and a system call for each
 * would take most of a reader's time. Any read that goes to the file drops what is held, so a
 * chunk's header is never older than the content that it vouches for. */
static size_t read_file(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    struct nearby_bytes *nearby = &source->set->nearby;
    bool is_small = source->is_at_rest && size && size <= SMALL_READ;
    bool follows = is_small && nearby->source == source;
    if (!follows || !holds(nearby, offset, size)) {
        nearby->length = 0;
        if (follows && MAX(offset, nearby->latest) - MIN(offset, nearby->latest) < NEARBY_AFTER / 2)
            read_around(source, nearby, offset);
    }
    nearby->source = is_small ? source : NULL;
    nearby->latest = offset;
    if (!is_small || !holds(nearby, offset, size))
        return file_read(source->file, offset, buffer, size);
    memcpy(buffer, nearby->bytes + (offset - nearby->start), size);
    return size;
}

size_t source_read(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    if (!source->pack)
        return read_file(source, offset, buffer, size);
    if (offset >= source->size)
        return 0;
    return pack_read(source->pack, source->base + offset, buffer,
                     (size_t)MIN(size, source->size - offset));
}

/* They may have begun since the header was read, so it is read again before anything is called
 * damage. */
bool source_is_shifting(const struct source *source)
{
    struct file_header now = source->header;
    bool is_known = source->has_writers && now.ring_next;
    if (!is_known && !source->pack && !source->is_damaged && source_has_checksums(source))
        file_read(source->file, 0, &now, sizeof now);
    return now.ring_next && (source->has_writers || now.checksum != source->header.checksum);
}

bool source_retries(const struct source *source, unsigned *tries)
{
    if (!source->has_writers || *tries == (source_is_shifting(source) ? 1 : MOST_TRIES))
        return false;
    g_usleep((gulong)FIRST_PAUSE_US << 2 * (*tries)++);
    return true;
}

bool source_read_chunk_header(struct source *source, uint64_t offset, struct chunk_header *header)
{
    for (unsigned tries = 0;
         source_read(source, offset, header, sizeof *header) == sizeof *header;) {
        if (header->magic != FORMAT_CHUNK_MAGIC)
            return false;
        if (!source_has_checksums(source) || checksum_is_chunk(header, offset))
            return true;
        if (!source_retries(source, &tries))
            return false;
    }
    return false;
}

/* If the checksum fits once the fixed fields are right, it was one of them that changed. */
static bool mend_header(struct file_header *header)
{
    struct file_header mended = *header;
    memcpy(mended.magic, FORMAT_MAGIC, sizeof mended.magic);
    mended.version = FORMAT_VERSION;
    mended.size = sizeof mended;
    if (checksum_of_file(&mended) != header->checksum)
        return false;
    *header = mended;
    return true;
}

static bool check_header(struct source *source, struct ocltrace_error *error)
{
    struct file_header *header = &source->header;
    size_t got = source_read(source, 0, header, sizeof *header);
    if (got == sizeof *header)
        mend_header(header);
    if (got == 0)
        return file_refuse(error, source->name, source->pack ? "damaged" : "the file is empty");
    if (memcmp(header->magic, FORMAT_MAGIC, MIN(got, sizeof header->magic)) != 0)
        return file_refuse(error, source->name, "not an ocltrace trace");
    if (got < sizeof *header)
        return file_refuse(error, source->name, "the trace is cut short within its header");
    if (header->version > FORMAT_VERSION)
        return file_refuse(error, source->name,
                           "the trace has format %u, and this ocltrace reads up to %u; upgrade it",
                           header->version, FORMAT_VERSION);
    if (header->version == 0 || header->size < sizeof *header || header->size % FORMAT_ALIGNMENT)
        return file_refuse(error, source->name, "the trace's header is damaged");
    return true;
}

bool source_open(struct source_set *set, char *name, struct file *file, struct pack *pack,
                 uint64_t base, uint64_t size, struct ocltrace_error *error)
{
    struct source *source = g_new(struct source, 1);
    *source = (struct source){
        .set = set,
        .name = name,
        .file = file,
        .pack = pack,
        .base = base,
        .size = size,
        .holes = g_array_new(false, false, sizeof(struct hole)),
        .chunks = g_ptr_array_new_with_free_func(g_free),
        .processes = g_ptr_array_new(),
    };
    if (!check_header(source, error)) {
        source_close(source);
        return false;
    }
    source->scanned = source->header.size;
    g_ptr_array_add(set->sources, source);
    return true;
}

void source_close(struct source *source)
{
    g_ptr_array_unref(source->processes);
    g_ptr_array_unref(source->chunks);
    g_array_unref(source->holes);
    g_free(source->name);
    g_free(source);
}

static void reread_checked_header(struct source *source)
{
    struct file_header header = {0};
    for (unsigned tries = 0;;) {
        bool is_whole = source_read(source, 0, &header, sizeof header) == sizeof header;
        if (is_whole && header.checksum == checksum_of_file(&header))
            break;
        if (is_whole && source_retries(source, &tries))
            continue;
        if (is_whole)
            source_report_damage(source, 0, "its header has changed");
        if (is_whole && !mend_header(&header))
            source->header.allocated = source->header.unrecorded = 0;
        return;
    }
    if (header.id == source->header.id || source->scanned == header.size) {
        source->header = header;
    } else if (!source->is_replaced) {
        source_warn(source, "the trace was emptied and begun again; open it again to read on");
        source->is_replaced = source->is_cut = true;
    }
}

/* The header comes first: a writer grows the file before it raises `allocated`. */
void source_measure(struct source *source)
{
    if (source_has_checksums(source))
        reread_checked_header(source);
    else if (!source->pack)
        source_read(source, 0, &source->header, sizeof source->header);
    if (!source->pack)
        source->size = file_size(source->file);
    if (source->size < source->header.allocated)
        source_report_cut(source, source->header.allocated);
}

void source_look_again(struct source *source, bool has_writers)
{
    source->has_writers = has_writers;
    source->had_writers |= has_writers;
    source->is_at_rest = false;
    source->resting_checksum = source->header.checksum;
    source_measure(source);
    source->is_at_rest = source_has_checksums(source) && !has_writers;
}

void source_warn(struct source *source, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(source->set->warnings, g_strdup_printf("%s: %s", source->name, text));
}

/* Returns whether this is the first flaw of its kind. */
static bool mark(struct source *source, bool *has_flaw)
{
    if (*has_flaw)
        return false;
    for (guint i = 0; i < source->processes->len; i++)
        ((struct ocltrace_process *)source->processes->pdata[i])->damaged = true;
    return *has_flaw = true;
}

void source_report_cut(struct source *source, uint64_t expected_size)
{
    if (mark(source, &source->is_cut))
        source_warn(source,
                    "the trace is cut short at byte %" PRIu64 " of %" PRIu64
                    "; reading up to the cut",
                    source->size, expected_size);
}

void source_report_damage(struct source *source, uint64_t offset, const char *what)
{
    if (mark(source, &source->is_damaged))
        source_warn(source, "the trace is damaged at byte %" PRIu64 " (%s); reading what is whole",
                    offset, what);
}
