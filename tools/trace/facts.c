#include "trace/facts.h"

#include "trace/function_cache.h"
#include "trace/note.h"
#include "trace/number_hash.h"
#include "trace/string_hash.h"

#include <string.h>

_Static_assert(OCLTRACE_MAX_FUNCTIONS == RECORD_KIND_MASK + 1, "any kind can index a table");

/* A program can leave notes without end, and few readers want them all at once. So until someone
 * asks for a name's notes, those beyond this many are only counted. */
enum { MOST_UNASKED = 64 };

struct note_list {
    GPtrArray *notes;
    GHashTable *by_id; /* NULL until one is sought by its id */
    guint indexed;     /* how many of the notes that has seen */
    size_t unkept;     /* of those that came after `notes` */
    bool is_asked, has_functions;
    uint64_t bit; /* which a few lists may share */
    size_t name_length;
    char name[];
};

struct fact_chunk {
    struct window window; /* at the place that has been reached */
    uint64_t lists;       /* the bits of those that it has notes for */
};

static void free_list(gpointer pointer)
{
    struct note_list *list = pointer;
    g_clear_pointer(&list->by_id, g_hash_table_unref);
    g_ptr_array_unref(list->notes);
    g_free(list);
}

static void begin_again(struct note_list *list)
{
    g_clear_pointer(&list->by_id, g_hash_table_unref);
    g_ptr_array_set_size(list->notes, 0);
    list->indexed = 0;
    list->unkept = 0;
    list->is_asked = true;
}

static struct note_list *list_for(struct ocltrace_facts *facts, const char *name)
{
    struct note_list *list = g_hash_table_lookup(facts->notes, name);
    if (list)
        return list;
    list = g_malloc0(sizeof *list + strlen(name) + 1);
    list->notes = g_ptr_array_new_with_free_func(g_free);
    list->has_functions = strcmp(name, "function") == 0;
    list->bit = UINT64_C(1) << g_hash_table_size(facts->notes) % 64;
    list->name_length = strlen(name);
    g_hash_table_insert(facts->notes, memcpy(list->name, name, list->name_length), list);
    return list;
}

static inline struct cursor name_of(const struct record *record)
{
    struct cursor body = {record->body.at, record->body.end, false};
    return cursor_bytes(&body);
}

static inline bool is_list_for(const struct note_list *list, struct cursor name)
{
    return list->name_length == cursor_left(&name) &&
           !memcmp(list->name, name.at, list->name_length);
}

static struct note_list *list_of_record(struct ocltrace_facts *facts, const struct record *record)
{
    struct cursor text = name_of(record);
    size_t length = cursor_left(&text);
    struct note_list **recent =
        &facts->recent_lists[(length ? length + text.at[length - 1] : 0) % FACTS_RECENT_LISTS];
    if (*recent && is_list_for(*recent, text))
        return *recent;
    g_autofree char *name = g_strndup((const char *)text.at, length);
    return *recent = list_for(facts, name ? name : "");
}

void facts_forget_notes(struct ocltrace_facts *facts, const char *name)
{
    begin_again(list_for(facts, name));
}

void facts_add_note(struct ocltrace_facts *facts, struct ocltrace_note *note)
{
    g_ptr_array_add(list_for(facts, note->name)->notes, note);
}

static void keep_note(struct ocltrace_facts *facts, struct note_list *list, struct window *window,
                      const struct record *record)
{
    struct ocltrace_note *note = note_keep(
        window, record, process_time_ns(facts->process, record->ticks), &facts->note_bytes);
    if (note)
        g_ptr_array_add(list->notes, note);
}

/* Returns false if the note is malformed. */
static bool add_function(struct ocltrace_facts *facts, struct cursor note)
{
    struct shared_function *shared =
        function_cache_get(facts->process->source->set->functions, note);
    if (!shared)
        return false;
    if (shared->function && !facts->functions[shared->function->kind]) {
        facts->functions[shared->function->kind] = shared->function;
        g_ptr_array_add(facts->shared_functions, shared);
    } else {
        function_cache_release(shared);
    }
    return true;
}

static void take_note(struct ocltrace_facts *facts, struct fact_chunk *chunk,
                      const struct record *record)
{
    struct note_list *list = list_of_record(facts, record);
    chunk->lists |= list->bit;
    bool is_function = list->has_functions && add_function(facts, record->body);
    if (list->is_asked || (!is_function && list->notes->len < MOST_UNASKED))
        keep_note(facts, list, &chunk->window, record);
    else
        list->unkept++;
}

static void read_notes(struct ocltrace_facts *facts, struct fact_chunk *chunk)
{
    struct window *window = &chunk->window;
    bool is_read =
        !chunk_may_grow(&window->chunk) && window->end_position == window->chunk.header.committed;
    if (is_read || !chunk_reread(&window->chunk))
        return;
    struct record record;
    while (window_peek(window, &record) && window_take(window, &record))
        if (record.kind == RECORD_NOTE)
            take_note(facts, chunk, &record);
    window_release(window);
}

static int order_chunks(const void *a, const void *b)
{
    const struct chunk_header *left = &((const struct fact_chunk *)a)->window.chunk.header;
    const struct chunk_header *right = &((const struct fact_chunk *)b)->window.chunk.header;
    return left->stream != right->stream ? ORDER(left->stream, right->stream)
                                         : ORDER(left->sequence, right->sequence);
}

void facts_catch_up(struct ocltrace_facts *facts)
{
    const struct process *process = facts->process;
    if (facts->generation == process->source->set->generation)
        return;
    facts->generation = process->source->set->generation;
    for (guint i = facts->chunks->len; i < process->facts->len; i++) {
        struct fact_chunk chunk = {.lists = 0};
        window_init(&chunk.window, WINDOW_LARGEST, facts->spill);
        window_enter(&chunk.window, &g_array_index(process->facts, struct chunk, i));
        g_array_append_val(facts->chunks, chunk);
    }
    g_array_sort(facts->chunks, order_chunks); /* a ring puts chunks anywhere in the file */
    for (guint i = 0; i < facts->chunks->len; i++)
        read_notes(facts, &g_array_index(facts->chunks, struct fact_chunk, i));
}

struct ocltrace_facts *ocltrace_facts_open(const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = g_new0(struct ocltrace_facts, 1);
    facts->process = process_of(process);
    facts->chunks =
        g_array_sized_new(false, false, sizeof(struct fact_chunk), facts->process->facts->len);
    facts->shared_functions =
        g_ptr_array_new_with_free_func((GDestroyNotify)function_cache_release);
    facts->spill = g_byte_array_new();
    facts->notes = g_hash_table_new_full(string_hash, g_str_equal, NULL, free_list);
    facts_catch_up(facts);
    return facts;
}

void ocltrace_facts_close(struct ocltrace_facts *facts)
{
    if (!facts)
        return;
    facts->process->source->set->note_bytes -= facts->note_bytes;
    g_ptr_array_unref(facts->shared_functions);
    g_hash_table_unref(facts->notes);
    g_byte_array_unref(facts->spill);
    g_array_unref(facts->chunks);
    g_free(facts);
}

const struct ocltrace_process *ocltrace_facts_process(const struct ocltrace_facts *facts)
{
    return &facts->process->public;
}

/* Facts are a cache of the trace, so reading ones that are `const` may bring them up to date. */
static const struct ocltrace_facts *current(const struct ocltrace_facts *facts)
{
    facts_catch_up((struct ocltrace_facts *)facts);
    return facts;
}

/* A second reading of the notes of one name, as far as the first has come. Starts as zeros. */
struct rereading {
    guint next_chunk;
    uint64_t end_position;
    struct window window;
    struct record record;
};

static bool reread_next(const struct ocltrace_facts *facts, const struct note_list *list,
                        struct rereading *at)
{
    for (;;) {
        while (window_peek(&at->window, &at->record) && at->record.position < at->end_position &&
               window_take(&at->window, &at->record))
            if (at->record.kind == RECORD_NOTE && is_list_for(list, name_of(&at->record)))
                return true;
        window_release(&at->window);
        const struct fact_chunk *first;
        do {
            if (at->next_chunk == facts->chunks->len)
                return false;
            first = &g_array_index(facts->chunks, struct fact_chunk, at->next_chunk++);
        } while (!(first->lists & list->bit));
        window_init(&at->window, WINDOW_LARGEST, facts->spill);
        window_enter(&at->window, &first->window.chunk);
        at->end_position = first->window.end_position;
    }
}

/* The list with all its notes, or NULL. Those that were kept unasked have been shown to nobody. */
static struct note_list *ask_for(const struct ocltrace_facts *shared, const char *name)
{
    struct ocltrace_facts *facts = (struct ocltrace_facts *)current(shared);
    struct note_list *list = g_hash_table_lookup(facts->notes, name);
    if (list && list->unkept) {
        begin_again(list);
        for (struct rereading at = {0}; reread_next(facts, list, &at);)
            keep_note(facts, list, &at.window, &at.record);
    }
    if (list)
        list->is_asked = true;
    return list;
}

size_t facts_count_notes(const struct ocltrace_facts *facts, const char *name)
{
    const struct note_list *list = g_hash_table_lookup(current(facts)->notes, name);
    return list ? list->notes->len + list->unkept : 0;
}

size_t facts_visit_notes(const struct ocltrace_facts *facts, const char *name, size_t first,
                         void (*visit)(void *context, const struct ocltrace_note *note),
                         void *context)
{
    size_t count = facts_count_notes(facts, name);
    if (first >= count)
        return first;
    /* To read them all again for each new one would take quadratic time. */
    const struct note_list *list =
        first ? ask_for(facts, name) : g_hash_table_lookup(facts->notes, name);
    for (size_t i = first; !list->unkept && i < list->notes->len; i++)
        visit(context, list->notes->pdata[i]);
    for (struct rereading at = {0}; list->unkept && reread_next(facts, list, &at);) {
        g_autofree struct ocltrace_note *note =
            note_decode(&at.window, &at.record, process_time_ns(facts->process, at.record.ticks));
        if (note)
            visit(context, note);
    }
    return list->notes->len + list->unkept;
}

size_t ocltrace_note_count(const struct ocltrace_facts *facts, const char *name)
{
    const struct note_list *list = ask_for(facts, name);
    return list ? list->notes->len : 0;
}

const struct ocltrace_note *ocltrace_note(const struct ocltrace_facts *facts, const char *name,
                                          size_t index)
{
    const struct note_list *list = ask_for(facts, name);
    return list && index < list->notes->len ? list->notes->pdata[index] : NULL;
}

const struct ocltrace_note *ocltrace_note_by_id(const struct ocltrace_facts *facts,
                                                const char *name, uint64_t id)
{
    struct note_list *list = ask_for(facts, name);
    if (!list)
        return NULL;
    if (!list->by_id)
        list->by_id = g_hash_table_new(number_hash, g_int64_equal);
    for (; list->indexed < list->notes->len; list->indexed++) {
        struct ocltrace_note *note = list->notes->pdata[list->indexed];
        const struct ocltrace_field *own = ocltrace_field(note, "id", NULL);
        if (own && own->number && !g_hash_table_contains(list->by_id, &own->number))
            g_hash_table_insert(list->by_id, (gpointer)&own->number, note);
    }
    return g_hash_table_lookup(list->by_id, &id);
}

const struct ocltrace_function *ocltrace_function(const struct ocltrace_facts *facts, unsigned kind)
{
    return kind < OCLTRACE_MAX_FUNCTIONS ? current(facts)->functions[kind] : NULL;
}
