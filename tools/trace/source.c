#include "trace/source.h"

#include <string.h>

size_t source_read(struct source *source, uint64_t offset, void *buffer, size_t size)
{
    if (!source->pack)
        return file_read(source->file, offset, buffer, size);
    if (offset >= source->size)
        return 0;
    return pack_read(source->pack, source->base + offset, buffer,
                     (size_t)MIN(size, source->size - offset));
}

static bool check_header(struct source *source, struct ocltrace_error *error)
{
    struct file_header *header = &source->header;
    size_t got = source_read(source, 0, header, sizeof *header);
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

/* The header comes first: a writer grows the file before it raises `allocated`. */
void source_measure(struct source *source)
{
    if (!source->pack) {
        source_read(source, 0, &source->header, sizeof source->header);
        source->size = file_size(source->file);
    }
    if (source->size < source->header.allocated)
        source_report_cut(source, source->header.allocated);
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
