#include "cmd/report/portrait_lists.h"

#include "trace/string_hash.h"

enum {
    BUDGET = 1 << 20,            /* in bytes of the page */
    MOST_SOURCE_BYTES = 4 << 20, /* that are searched for declarations */
    MOST_DECLARED = 100,         /* kernels, the most expensive first */
    MOST_ITEMS = 256,
    MOST_FRAMES = 12,
};

struct worded_argument {
    struct argument argument;
    const struct parameter *parameter;
    uintptr_t index;
    guint text;
};

KEY_FUNCTIONS(worded_argument, offsetof(struct worded_argument, text))

struct portrait_lists portrait_lists_new(const struct profile *profile, bool with_sources)
{
    struct pool *pool = pool_new();
    struct portrait_lists lists = {numbering_new("\"\""),
                                   numbering_new("[]"),
                                   pool_table(pool, NULL, NULL),
                                   .pool = pool,
                                   pool_table(pool, string_hash, g_str_equal),
                                   pool_table(pool, NULL, NULL),
                                   pool_table(pool, hash_worded_argument, same_worded_argument),
                                   pool_string(pool)};
    EACH_FIRST(const struct command_row, row, profile->kernels, with_sources ? MOST_DECLARED : 0)
        g_hash_table_add(lists.declared, (void *)row->name);
    numbering_array(&lists.lists, &(guint){0}, 1); /* LIST_LEFT_OUT */
    return lists;
}

void portrait_lists_clear(struct portrait_lists *lists)
{
    numbering_clear(&lists->texts);
    numbering_clear(&lists->lists);
    sources_clear(&lists->sources);
    pool_free(lists->pool);
}

static bool is_full(const struct portrait_lists *lists)
{
    return lists->texts.json->len + lists->lists.json->len > BUDGET;
}

/* This writes over the ends of the lines. */
static guint list_lines(struct portrait_lists *lists, char *text)
{
    guint items[MOST_ITEMS], count = 0;
    for (char *end; count < MOST_ITEMS && (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        items[count++] = numbering_text(&lists->texts, text);
    }
    return numbering_array(&lists->lists, items, count);
}

guint portrait_lists_details(struct portrait_lists *lists, const struct portrait *portrait)
{
    guint list = GPOINTER_TO_UINT(g_hash_table_lookup(lists->by_details, portrait->details));
    if (list || !*portrait->details)
        return list;
    if (is_full(lists))
        return LIST_LEFT_OUT;
    list = list_lines(lists, g_string_assign(lists->text, portrait->details)->str);
    g_hash_table_insert(lists->by_details, (void *)portrait->details, GUINT_TO_POINTER(list));
    return list;
}

guint portrait_lists_site(struct portrait_lists *lists, const struct portrait *portrait)
{
    if (!portrait->stack)
        return LIST_EMPTY;
    guint list = GPOINTER_TO_UINT(g_hash_table_lookup(lists->by_stack, portrait->stack));
    if (list || is_full(lists))
        return list ? list : LIST_LEFT_OUT;
    stacks_append(g_string_truncate(lists->text, 0), portrait->stack, MOST_FRAMES);
    list = list_lines(lists, lists->text->str);
    g_hash_table_insert(lists->by_stack, portrait->stack, GUINT_TO_POINTER(list));
    return list;
}

static const struct parameters *parameters_for(struct portrait_lists *lists,
                                               const struct portrait *portrait,
                                               const struct ocltrace_process *process)
{
    struct sources *sources = &lists->sources;
    bool is_known =
        sources->by_kernel && g_hash_table_contains(sources->by_kernel, portrait->kernel);
    if (!portrait->kernel || !g_hash_table_contains(lists->declared, portrait->kernel->name) ||
        (!is_known && sources->bytes_read > MOST_SOURCE_BYTES))
        return NULL;
    const struct parameters *parameters = sources_parameters(sources, process, portrait->kernel);
    return parameters && parameters->count >= portrait->arguments->count ? parameters : NULL;
}

static guint word_argument(struct portrait_lists *lists, struct worded_argument wanted)
{
    const struct worded_argument *known = g_hash_table_lookup(lists->by_argument, &wanted);
    if (known)
        return known->text;
    arguments_append(g_string_truncate(lists->text, 0), &wanted.argument, (unsigned)wanted.index,
                     wanted.parameter);
    wanted.text = numbering_text(&lists->texts, lists->text->str);
    g_hash_table_add(lists->by_argument, POOL_COPY(lists->pool, &wanted));
    return wanted.text;
}

guint portrait_lists_arguments(struct portrait_lists *lists, const struct portrait *portrait,
                               const struct ocltrace_process *process)
{
    struct argument_list *arguments = portrait->arguments;
    if (!arguments)
        return portrait->lacks_arguments ? LIST_LEFT_OUT : LIST_EMPTY;
    if (arguments->number || is_full(lists))
        return arguments->number ? arguments->number : LIST_LEFT_OUT;
    const struct parameters *parameters = parameters_for(lists, portrait, process);
    guint items[MOST_ITEMS];
    guint count = (guint)MIN(parameters ? parameters->count : arguments->count, MOST_ITEMS);
    for (guint i = 0; i < count; i++) {
        struct worded_argument wanted = {.parameter = parameters ? &parameters->at[i] : NULL, i};
        if (i < arguments->count)
            wanted.argument = arguments->at[i];
        items[i] = word_argument(lists, wanted);
    }
    return arguments->number = numbering_array(&lists->lists, items, count);
}
