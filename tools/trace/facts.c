#include "trace/facts.h"

#include "common/format/function.h"
#include "trace/note.h"
#include "trace/string_hash.h"

#include <string.h>

_Static_assert(OCLTRACE_MAX_FUNCTIONS == RECORD_KIND_MASK + 1, "any kind can index a table");

/* A program can leave notes without end, and few readers want them all at once. So until someone
 * asks for a name's notes, those beyond this many are only counted. */
enum { MOST_UNASKED = 1024 };

struct note_list {
    GPtrArray *notes;
    GTree *by_id;
    size_t unkept; /* of those that came after `notes` */
    bool is_asked;
};

static void free_list(gpointer pointer)
{
    struct note_list *list = pointer;
    g_tree_unref(list->by_id);
    g_ptr_array_unref(list->notes);
    g_free(list);
}

static struct note_list *new_list(struct ocltrace_facts *facts, const char *name, bool is_asked)
{
    struct note_list *list = g_new(struct note_list, 1);
    *list = (struct note_list){g_ptr_array_new_with_free_func(g_free), g_tree_new(order_numbers),
                               .is_asked = is_asked};
    g_hash_table_replace(facts->notes, g_strdup(name), list);
    return list;
}

static struct note_list *list_for(struct ocltrace_facts *facts, const char *name)
{
    struct note_list *list = g_hash_table_lookup(facts->notes, name);
    return list ? list : new_list(facts, name, strcmp(name, "function") == 0);
}

static void add_function(struct ocltrace_facts *facts, const struct ocltrace_note *note)
{
    struct ocltrace_function *function = function_from_note(note);
    if (function && !facts->functions[function->kind])
        facts->functions[function->kind] = function;
    else
        function_free(function);
}

void facts_forget_notes(struct ocltrace_facts *facts, const char *name)
{
    new_list(facts, name, true);
}

void facts_add_note(struct ocltrace_facts *facts, struct ocltrace_note *note)
{
    struct note_list *list = list_for(facts, note->name);
    g_ptr_array_add(list->notes, note);

    const struct ocltrace_field *id = ocltrace_field(note, "id", NULL);
    if (id && id->number && !g_tree_lookup(list->by_id, &id->number))
        g_tree_insert(list->by_id, (gpointer)&id->number, note);
    if (strcmp(note->name, "function") == 0)
        add_function(facts, note);
}

static void keep_note(struct ocltrace_facts *facts, struct window *window,
                      const struct record *record)
{
    struct ocltrace_note *note = note_keep(
        window, record, process_time_ns(facts->process, record->ticks), &facts->note_bytes);
    if (note)
        facts_add_note(facts, note);
}

static void take_note(struct ocltrace_facts *facts, struct window *window,
                      const struct record *record)
{
    struct cursor body = record->body, text = cursor_bytes(&body);
    g_autofree char *name = g_strndup((const char *)text.at, cursor_left(&text));
    struct note_list *list = list_for(facts, name ? name : "");
    if (list->is_asked || list->notes->len < MOST_UNASKED)
        keep_note(facts, window, record);
    else
        list->unkept++;
}

static void read_notes(struct ocltrace_facts *facts, struct window *window)
{
    bool is_read =
        !chunk_may_grow(&window->chunk) && window->end_position == window->chunk.header.committed;
    if (is_read || !chunk_reread(&window->chunk))
        return;
    struct record record;
    while (window_peek(window, &record) && window_take(window, &record))
        if (record.kind == RECORD_NOTE)
            take_note(facts, window, &record);
    window_release(window);
}

static int order_windows(const void *a, const void *b)
{
    const struct chunk_header *left = &((const struct window *)a)->chunk.header;
    const struct chunk_header *right = &((const struct window *)b)->chunk.header;
    return left->stream != right->stream ? ORDER(left->stream, right->stream)
                                         : ORDER(left->sequence, right->sequence);
}

void facts_catch_up(struct ocltrace_facts *facts)
{
    const struct process *process = facts->process;
    if (facts->generation == process->source->set->generation)
        return;
    facts->generation = process->source->set->generation;
    for (guint i = facts->windows->len; i < process->facts->len; i++) {
        struct window window;
        window_init(&window, WINDOW_LARGEST, facts->spill);
        window_enter(&window, &g_array_index(process->facts, struct chunk, i));
        g_array_append_val(facts->windows, window);
    }
    g_array_sort(facts->windows, order_windows); /* a ring puts chunks anywhere in the file */
    for (guint i = 0; i < facts->windows->len; i++)
        read_notes(facts, &g_array_index(facts->windows, struct window, i));
}

struct ocltrace_facts *ocltrace_facts_open(const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = g_new0(struct ocltrace_facts, 1);
    facts->process = process_of(process);
    facts->windows = g_array_new(false, false, sizeof(struct window));
    facts->spill = g_byte_array_new();
    facts->notes = g_hash_table_new_full(string_hash, g_str_equal, g_free, free_list);
    facts_catch_up(facts);
    return facts;
}

void ocltrace_facts_close(struct ocltrace_facts *facts)
{
    if (!facts)
        return;
    facts->process->source->set->note_bytes -= facts->note_bytes;
    for (size_t kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++)
        function_free(facts->functions[kind]);
    g_hash_table_unref(facts->notes);
    g_byte_array_unref(facts->spill);
    g_array_unref(facts->windows);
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
    guint next_window;
    uint64_t end_position;
    struct window window;
    struct record record;
};

static bool reread_next(const struct ocltrace_facts *facts, const char *name, struct rereading *at)
{
    for (;;) {
        while (window_peek(&at->window, &at->record) && at->record.position < at->end_position &&
               window_take(&at->window, &at->record))
            if (at->record.kind == RECORD_NOTE && note_is_named(at->record.body, name))
                return true;
        window_release(&at->window);
        if (at->next_window == facts->windows->len)
            return false;
        const struct window *first =
            &g_array_index(facts->windows, struct window, at->next_window++);
        window_init(&at->window, WINDOW_LARGEST, facts->spill);
        window_enter(&at->window, &first->chunk);
        at->end_position = first->end_position;
    }
}

/* The list with all its notes, or NULL. Those that were kept unasked have been shown to nobody. */
static const struct note_list *ask_for(const struct ocltrace_facts *shared, const char *name)
{
    struct ocltrace_facts *facts = (struct ocltrace_facts *)current(shared);
    struct note_list *list = g_hash_table_lookup(facts->notes, name);
    if (list && list->unkept) {
        list = new_list(facts, name, true);
        for (struct rereading at = {0}; reread_next(facts, name, &at);)
            keep_note(facts, &at.window, &at.record);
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
    for (struct rereading at = {0}; list->unkept && reread_next(facts, name, &at);) {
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
    const struct note_list *list = ask_for(facts, name);
    return list ? g_tree_lookup(list->by_id, &id) : NULL;
}

const struct ocltrace_function *ocltrace_function(const struct ocltrace_facts *facts, unsigned kind)
{
    return kind < OCLTRACE_MAX_FUNCTIONS ? current(facts)->functions[kind] : NULL;
}
