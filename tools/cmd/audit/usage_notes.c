/* The part of a process's usage that its notes give. */
#include "cmd/audit/usage_scan.h"

#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_DRIVERS = 256 };

static const char *text_of(const struct ocltrace_note *note, const char *key)
{
    return string_intern(ocltrace_text(note, key));
}

/* A platform may come from a library that its driver opened. If there is such a platform, any
 * driver that is still loaded may have given it. */
static void match_platforms(struct usage *usage)
{
    struct usage_driver *drivers = (void *)usage->drivers->data;
    bool all_matched = true;
    for (guint i = 0; i < usage->catalog->platforms->len; i++) {
        const struct platform *platform = usage->catalog->platforms->pdata[i];
        bool matched = false;
        for (guint j = 0; j < usage->drivers->len; j++)
            if (drivers[j].loaded && drivers[j].path == platform->library)
                matched = drivers[j].gave_platform = true;
        all_matched &= matched;
    }
    for (guint j = 0; !all_matched && j < usage->drivers->len; j++)
        drivers[j].gave_platform = drivers[j].loaded;
}

static void read_drivers(struct usage *usage, const struct ocltrace_facts *facts)
{
    for (size_t i = 0; i < MIN(ocltrace_note_count(facts, "driver"), MOST_DRIVERS); i++) {
        const struct ocltrace_note *note = ocltrace_note(facts, "driver", i);
        struct usage_driver driver = {
            .source = text_of(note, "source"),
            .library = text_of(note, "library"),
            .path = text_of(note, "path"),
            .error = text_of(note, "error"),
            .loaded = ocltrace_number(note, "loaded"),
        };
        g_array_append_val(usage->drivers, driver);
    }
    match_platforms(usage);
}

static void read_choice(struct usage *usage, const struct ocltrace_facts *facts)
{
    g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
    const struct ocltrace_note *note = NULL;
    for (size_t i = 0; i < ocltrace_note_count(facts, "choice"); i++) {
        note = ocltrace_note(facts, "choice", i);
        for (const struct ocltrace_field *id = NULL; (id = ocltrace_field(note, "hidden", id));)
            g_hash_table_add(hidden, (void *)catalog_device(usage->catalog, id->number));
    }
    usage->only = text_of(note, "only");
    usage->hide = text_of(note, "hide");
    usage->reported_type = ocltrace_number(note, "as");
    for (guint i = 0; i < usage->devices->len; i++) {
        struct usage_device *use = usage->devices->pdata[i];
        use->hidden = g_hash_table_contains(hidden, use->device);
    }
}

void usage_read_notes(struct usage *usage, const struct ocltrace_facts *facts)
{
    read_drivers(usage, facts);
    read_choice(usage, facts);
}

bool usage_is_forced(const struct usage *usage)
{
    return *usage->only || *usage->hide || usage->reported_type;
}

const struct usage_driver *usage_driver_named(const struct usage *usage, const char *library)
{
    for (guint i = 0; usage && i < usage->drivers->len; i++) {
        const struct usage_driver *driver = &g_array_index(usage->drivers, struct usage_driver, i);
        if (g_str_equal(driver->library, library))
            return driver;
    }
    return NULL;
}

void usage_append_command(GString *command, const struct usage *usage)
{
    const struct ocltrace_note *note = usage->process->note;
    const struct ocltrace_field *word = ocltrace_field(note, "argument", NULL);
    if (!word)
        words_append_shell(command, usage->process->program);
    for (; word; word = ocltrace_field(note, "argument", word))
        words_append_shell(command, word->text);
}
