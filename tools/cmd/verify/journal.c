#include "cmd/verify/journal.h"

#include "output/json.h"
#include "output/safe.h"
#include "output/words.h"

#include <inttypes.h>

const char journal_race_advice[] =
    "It uses no atomics, so look for a data race, a missing barrier, or local or private memory "
    "that is read before it is written. Failing those, the driver has miscompiled it.";

const char *journal_argument(size_t index, const char *name)
{
    return *name ? words_intern("argument %zu (%s)", index, name)
                 : words_intern("argument %zu", index);
}

json_t *journal_finding(const struct claim *claim, const char *format, ...)
{
    RAW_FORMAT(text, format);
    const struct culprit *culprit = &claim->culprit;
    g_autofree char *message =
        g_strdup_printf("Launch %" PRIu64 " of %s %s", culprit->launch, culprit->kernel, text);
    return JSON_NEW(
        FIELD(claim, id), MEMBER("severity", findings_word(claim->severity)),
        FIELD(culprit, kernel), FIELD(culprit, launch),
        MEMBER("argument", claim->name ? output_json_number(claim->argument) : json_null()),
        MEMBER("argument_name", claim->name && *claim->name ? claim->name : NULL),
        MEMBER("element", claim->has_element ? json_integer(claim->element) : json_null()),
        FIELD(claim, type), FIELD(culprit, ordinal), MEMBER("message", message));
}

static const char *key_of(const json_t *entry)
{
    return words_intern("%s %s %s %" JSON_INTEGER_FORMAT, output_json_text_at(entry, "id"),
                        output_json_text_at(entry, "severity"),
                        output_json_text_at(entry, "kernel"),
                        json_integer_value(json_object_get(entry, "argument")));
}

static void write_line(const struct job *job, json_t *entry)
{
    fseek(job->journal, 0, SEEK_END);
    json_dumpf(entry, job->journal, JSON_COMPACT | JSON_ENCODE_ANY);
    fputc('\n', job->journal);
    fflush(job->journal);
}

void journal_add(const struct job *job, json_t *finding)
{
    /* A kernel that is wrong once is mostly wrong at each launch. */
    if (g_hash_table_add(job->told, (void *)key_of(finding)))
        write_line(job, finding);
    json_decref(finding);
}

void journal_unchecked(const struct job *job, const char *format, ...)
{
    RAW_FORMAT(text, format);
    json_t *sentence = output_json_text(text);
    write_line(job, sentence);
    json_decref(sentence);
}

enum finding_severity journal_severity(const json_t *finding)
{
    enum finding_severity rank = FINDING_FAULT;
    while (rank < FINDING_NOTE &&
           !g_str_equal(findings_word(rank), output_json_text_at(finding, "severity")))
        rank++;
    return rank;
}

static gint order_findings(gconstpointer a, gconstpointer b)
{
    const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
    int order = ORDER(journal_severity(left), journal_severity(right));
    return order ? order
                 : ORDER(output_json_number_at(left, "ordinal"),
                         output_json_number_at(right, "ordinal"));
}

static void keep_earliest(GHashTable *by_key, json_t *finding)
{
    const json_t *other = g_hash_table_lookup(by_key, key_of(finding));
    if (!other || order_findings(&finding, &other) < 0)
        g_hash_table_insert(by_key, (void *)key_of(finding), json_incref(finding));
}

static void append_once(json_t *list, json_t *sentence)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), sentence))
            return;
    json_array_append(list, sentence);
}

void journal_read(const struct job *job, json_t *findings, json_t *unchecked)
{
    g_autoptr(GHashTable) by_key =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)json_decref);
    rewind(job->journal);
    for (json_t *entry;
         (entry = json_loadf(job->journal, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, NULL));
         json_decref(entry)) {
        if (json_is_string(entry))
            append_once(unchecked, entry);
        else
            keep_earliest(by_key, entry);
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, by_key);
    for (void *finding; g_hash_table_iter_next(&each, NULL, &finding);)
        g_ptr_array_add(sorted, finding);
    g_ptr_array_sort(sorted, order_findings);
    EACH_PTR(json_t, finding, sorted)
        json_array_append(findings, finding);
}
