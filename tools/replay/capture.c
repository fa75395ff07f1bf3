#include "replay/capture.h"

static const char incomplete[] = "the trace lacks part of it, or was redacted";

static unsigned read_sizes(const struct ocltrace_note *note, const char *key, size_t sizes[3])
{
    unsigned count = 0;
    for (const struct ocltrace_field *field = NULL;
         count < 3 && (field = ocltrace_field(note, key, field));)
        sizes[count++] = (size_t)field->number;
    return count;
}

static void mark_invalid(struct capture *capture, const char *problem)
{
    if (!capture->problem)
        capture->problem = problem;
}

static struct capture *begin(const struct ocltrace_facts *facts, const struct catalog *catalog,
                             const struct ocltrace_note *note)
{
    uint64_t id = ocltrace_number(note, "id");
    const struct ocltrace_note *outcome = ocltrace_note_by_id(facts, "captured", id);
    struct capture *capture = POOL_NEW(
        catalog->pool, capture, id, note, NULL, facts, catalog, ocltrace_text(note, "kernel"),
        ocltrace_number(note, "launch"), catalog_device(catalog, ocltrace_number(note, "device")),
        .memories = POOL_ARRAY(catalog->pool, struct memory),
        .arguments = POOL_ARRAY(catalog->pool, struct argument));
    capture->dimensions = read_sizes(note, "global", capture->global);
    read_sizes(note, "offset", capture->offset);
    read_sizes(note, "local", capture->local);
    if (!outcome)
        mark_invalid(capture, "the program ended before the launch was over");
    else if (*ocltrace_text(outcome, "problem"))
        mark_invalid(capture, ocltrace_text(outcome, "problem"));
    if (!capture->dimensions)
        mark_invalid(capture, "it has no work-items");
    return capture;
}

static bool has_blob(const struct capture *capture, uint64_t blob, uint64_t wanted)
{
    uint64_t size;
    return ocltrace_blob_size(capture->catalog->process, blob, &size) && size == wanted;
}

static void add_memory(struct capture *capture, const struct ocltrace_note *note)
{
    struct memory memory = {.note = note,
                            .is_image = g_str_equal(ocltrace_text(note, "kind"), "image"),
                            .size = (size_t)ocltrace_number(note, "size"),
                            .before = ocltrace_number(note, "before")};
    memory.after =
        ocltrace_field(note, "after", NULL) ? ocltrace_number(note, "after") : memory.before;
    read_sizes(note, "extent", memory.extent);
    if (!memory.size || !has_blob(capture, memory.before, memory.size) ||
        !has_blob(capture, memory.after, memory.size))
        mark_invalid(capture, incomplete);
    g_array_append_val(capture->memories, memory);
}

static void place_in_memory(struct capture *capture, struct argument *argument)
{
    argument->kind = ARGUMENT_MEMORY;
    argument->memory = (size_t)ocltrace_number(argument->note, "memory");
    argument->offset = (size_t)ocltrace_number(argument->note, "offset");
    struct memory *memory = argument->memory < capture->memories->len
                                ? &g_array_index(capture->memories, struct memory, argument->memory)
                                : NULL;
    if (!memory || argument->offset > memory->size ||
        argument->size > memory->size - argument->offset)
        mark_invalid(capture, incomplete);
    else if (argument->offset && g_str_equal(ocltrace_text(memory->note, "kind"), "shared"))
        memory->needs_address = true;
}

static void add_argument(struct capture *capture, const struct ocltrace_note *note)
{
    const char *kind = ocltrace_text(note, "kind");
    const struct ocltrace_field *bytes = ocltrace_field(note, "bytes", NULL);
    struct argument argument = {note, ARGUMENT_EMPTY,
                                .size = (size_t)ocltrace_number(note, "size")};
    if (bytes)
        argument = (struct argument){note, ARGUMENT_VALUE, bytes->text, .size = bytes->length};
    else if (g_str_equal(kind, "sampler"))
        argument.kind = ARGUMENT_SAMPLER;
    else if (g_str_equal(kind, "memory"))
        place_in_memory(capture, &argument);
    else if (g_str_equal(kind, "value"))
        mark_invalid(capture, incomplete);
    else if (!g_str_equal(kind, "empty"))
        mark_invalid(capture, "it has a kind of argument that this version does not know");
    g_array_append_val(capture->arguments, argument);
}

static void add_parts(const struct ocltrace_facts *facts, const char *name, GHashTable *by_id,
                      void (*add)(struct capture *, const struct ocltrace_note *))
{
    for (size_t i = 0; i < ocltrace_note_count(facts, name); i++) {
        const struct ocltrace_note *note = ocltrace_note(facts, name, i);
        struct capture *capture =
            g_hash_table_lookup(by_id, &(uint64_t){ocltrace_number(note, "capture")});
        if (capture)
            add(capture, note);
    }
}

GPtrArray *capture_gather(const struct ocltrace *trace, const struct ocltrace_facts *facts,
                          const struct catalog *catalog)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(number_hash, g_int64_equal);
    GPtrArray *captures = pool_list(catalog->pool);
    for (size_t i = 0; i < ocltrace_note_count(facts, "capture"); i++) {
        struct capture *capture = begin(facts, catalog, ocltrace_note(facts, "capture", i));
        capture->trace = trace;
        g_hash_table_insert(by_id, &capture->id, capture);
        g_ptr_array_add(captures, capture);
    }
    add_parts(facts, "capture-memory", by_id, add_memory);
    add_parts(facts, "capture-argument", by_id, add_argument);
    EACH_PTR(struct capture, capture, captures)
        if (capture->arguments->len != ocltrace_number(capture->note, "arguments") ||
            capture->memories->len != ocltrace_number(capture->note, "memories") ||
            !capture->device)
            mark_invalid(capture, incomplete);
    return captures;
}
