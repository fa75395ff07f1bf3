#include "trace/facts.h"

#include "common/format/function.h"
#include "trace/note.h"
#include "trace/string_hash.h"

#include <string.h>

_Static_assert(OCLTRACE_MAX_FUNCTIONS == RECORD_KIND_MASK + 1, "any kind can index a table");

struct note_list {
    GPtrArray *notes;
    GTree *by_id;
};

static void free_list(gpointer pointer)
{
    struct note_list *list = pointer;
    g_tree_unref(list->by_id);
    g_ptr_array_unref(list->notes);
    g_free(list);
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
    g_hash_table_remove(facts->notes, name);
}

void facts_add_note(struct ocltrace_facts *facts, struct ocltrace_note *note)
{
    struct note_list *list = g_hash_table_lookup(facts->notes, note->name);
    if (!list) {
        list = g_new(struct note_list, 1);
        *list =
            (struct note_list){g_ptr_array_new_with_free_func(g_free), g_tree_new(order_numbers)};
        g_hash_table_insert(facts->notes, (gpointer)note->name, list);
    }
    g_ptr_array_add(list->notes, note);

    const struct ocltrace_field *id = ocltrace_field(note, "id", NULL);
    if (id && id->number && !g_tree_lookup(list->by_id, &id->number))
        g_tree_insert(list->by_id, (gpointer)&id->number, note);
    if (strcmp(note->name, "function") == 0)
        add_function(facts, note);
}

static void read_notes(struct ocltrace_facts *facts, struct window *window)
{
    if (!chunk_reread(&window->chunk))
        return;
    struct record record;
    while (window_peek(window, &record) && window_take(window, &record)) {
        if (record.kind != RECORD_NOTE)
            continue;
        struct ocltrace_note *note = note_keep(
            window, &record, process_time_ns(facts->process, record.ticks), &facts->note_bytes);
        if (note)
            facts_add_note(facts, note);
    }
    window_release(window);
}

static int order_windows(const void *a, const void *b)
{
    return ORDER(((const struct window *)a)->chunk.header.sequence,
                 ((const struct window *)b)->chunk.header.sequence);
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
    facts->notes = g_hash_table_new_full(string_hash, g_str_equal, NULL, free_list);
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

size_t ocltrace_note_count(const struct ocltrace_facts *facts, const char *name)
{
    const struct note_list *list = g_hash_table_lookup(current(facts)->notes, name);
    return list ? list->notes->len : 0;
}

const struct ocltrace_note *ocltrace_note(const struct ocltrace_facts *facts, const char *name,
                                          size_t index)
{
    const struct note_list *list = g_hash_table_lookup(current(facts)->notes, name);
    return list && index < list->notes->len ? list->notes->pdata[index] : NULL;
}

const struct ocltrace_note *ocltrace_note_by_id(const struct ocltrace_facts *facts,
                                                const char *name, uint64_t id)
{
    const struct note_list *list = g_hash_table_lookup(current(facts)->notes, name);
    return list ? g_tree_lookup(list->by_id, &id) : NULL;
}

const struct ocltrace_function *ocltrace_function(const struct ocltrace_facts *facts, unsigned kind)
{
    return kind < OCLTRACE_MAX_FUNCTIONS ? current(facts)->functions[kind] : NULL;
}
