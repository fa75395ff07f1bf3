#include "cmd/diff/changes.h"

#include "cmd/diff/traits.h"
#include "model/code.h"
#include "output/units.h"
#include "output/words.h"

enum { MOST_SOURCE_BYTES = 16 << 20, MOST_SOURCES_READ = 100, MOST_LINE_BYTES = 200 };

static const struct {
    const char *id, *title, *absent;
} topics[] = {
#define TOPIC_ROW(enumerator, ...) {__VA_ARGS__},
    TRAIT_TOPICS(TOPIC_ROW)};

static void free_change(void *change)
{
    g_ptr_array_unref(((struct change *)change)->subjects);
    g_free(change);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Appends the keys of `table` that `other` lacks. Either may be NULL. */
static GPtrArray *add_keys(GPtrArray *keys, GHashTable *table, GHashTable *other)
{
    g_autoptr(GList) all = table ? g_hash_table_get_keys(table) : NULL;
    for (const GList *each = all; each; each = each->next)
        if (!other || !g_hash_table_contains(other, each->data))
            g_ptr_array_add(keys, each->data);
    g_ptr_array_sort(keys, by_text);
    return keys;
}

static GPtrArray *values_only_in(const struct trait *trait, const struct trait *other)
{
    return add_keys(g_ptr_array_new(), trait ? trait->values : NULL, other ? other->values : NULL);
}

static const char *describe(const struct trait *trait, const GPtrArray *own, enum topic topic)
{
    if (!trait)
        return topics[topic].absent;
    g_autoptr(GPtrArray) all = values_only_in(trait, NULL);
    if (!own->len)
        return words_join(all);
    return own->len < all->len ? words_intern("%s, besides what both have", words_join(own))
                               : words_join(own);
}

static char *read_source(const struct trait *trait)
{
    struct code code = {trait->blob, .most_bytes = MOST_SOURCE_BYTES};
    return trait->blob ? code_read(trait->process, code, &(size_t){0}) : NULL;
}

/* From a little before the difference, if the line is long. */
static const char *line_around(const char *line, size_t column)
{
    line += column > MOST_LINE_BYTES / 2 ? column - MOST_LINE_BYTES / 4 : strspn(line, " \t");
    return words_intern("%.*s", (int)MIN(strcspn(line, "\r\n"), MOST_LINE_BYTES), line);
}

static void find_first_difference(struct change *change, const struct trait *a,
                                  const struct trait *b)
{
    g_autofree char *a_text = read_source(a), *b_text = read_source(b);
    if (!a_text || !b_text)
        return;
    size_t line = 1, start = 0, at = 0;
    for (; a_text[at] && a_text[at] == b_text[at]; at++) {
        line += a_text[at] == '\n';
        start = a_text[at] == '\n' ? at + 1 : start;
    }
    if (a_text[at] == b_text[at])
        return;
    change->line = line;
    change->a_line = line_around(a_text + start, at - start);
    change->b_line = line_around(b_text + start, at - start);
}

static void compare_topic(GPtrArray *changes, enum topic topic, GHashTable *a, GHashTable *b)
{
    g_autoptr(GPtrArray) subjects = add_keys(add_keys(g_ptr_array_new(), a, NULL), b, a);
    g_autoptr(GHashTable) alike = g_hash_table_new(NULL, NULL);
    EACH_PTR(const char, subject, subjects) {
        const struct trait *was = g_hash_table_lookup(a, subject),
                           *is = g_hash_table_lookup(b, subject);
        g_autoptr(GPtrArray) gone = values_only_in(was, is), come = values_only_in(is, was);
        if ((!gone->len && !come->len) || (!(was && is) && !topics[topic].absent))
            continue;
        struct change found = {topics[topic].id, topics[topic].title,
                               .a = describe(was, gone, topic), .b = describe(is, come, topic),
                               .is_count = topic >= TOPIC_TOTAL};
        const char *key = topics[topic].absent ? subject : words_intern("%s\n%s", found.a, found.b);
        struct change *change = g_hash_table_lookup(alike, key);
        if (!change) {
            change = g_memdup2(&found, sizeof found);
            change->subjects = g_ptr_array_new();
            if (topic == TOPIC_SOURCE && was && is && g_hash_table_size(alike) < MOST_SOURCES_READ)
                find_first_difference(change, was, is);
            g_hash_table_insert(alike, (void *)key, change);
            g_ptr_array_add(changes, change);
        }
        if (*subject)
            g_ptr_array_add(change->subjects, (void *)subject);
    }
}

static struct change *change_of_amount(struct amount_change amount)
{
    struct change *change =
        NEW(change, "argument", "Argument", g_ptr_array_new(),
            words_intern("%s as argument %u", units_count(amount.a).text, amount.index),
            .b = words_intern("%s as argument %u", units_count(amount.b).text, amount.index));
    words_add(change->subjects, amount.kernel);
    return change;
}

GPtrArray *changes_between(const struct profile *a, const struct profile *b,
                           struct amount_change amount)
{
    struct traits of_a, of_b;
    traits_gather(&of_a, a);
    traits_gather(&of_b, b);
    GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        compare_topic(changes, topic, of_a.topics[topic], of_b.topics[topic]);
    if (amount.kernel)
        g_ptr_array_add(changes, change_of_amount(amount));
    traits_clear(&of_a);
    traits_clear(&of_b);
    return changes;
}
