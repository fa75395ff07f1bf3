#include "alter/replace/sources.h"

#include "os/errno_guard.h"
#include "os/message.h"
#include "record/hash.h"

#include <stdlib.h>
#include <string.h>

struct alias {
    struct alias *next;
    uint64_t key;
    struct replace_match match;
};

static struct replace_source *sources;
static struct alias *_Atomic aliases;

struct replace_match replace_sources_find(uint64_t key)
{
    for (struct replace_source *source = sources; source; source = source->next)
        if (source->file.key == key)
            return (struct replace_match){.source = source};
    for (const struct alias *alias = aliases; alias; alias = alias->next)
        if (alias->key == key)
            return alias->match;
    return (struct replace_match){0};
}

void replace_sources_add(uint64_t key, struct replace_match match)
{
    struct alias *alias = malloc(sizeof *alias);
    if (!alias)
        return;
    *alias = (struct alias){aliases, key, match};
    while (!atomic_compare_exchange_weak(&aliases, &alias->next, alias))
        continue;
}

static bool is_original(const struct edit_file *file)
{
    return file->text && hash_bytes(file->text, file->size) == file->key;
}

static const char *find_problem(const struct edit_file *file, bool is_edited)
{
    if (!file->text)
        return file->problem;
    if (!file->size && is_edited)
        return "it is empty";
    if (!file->key)
        return "its name does not end in the key that `ocltrace extract` gave it";
    const struct replace_source *rival = replace_sources_find(file->key).source;
    return rival && rival->is_edited && is_edited ? "another edited file has the same key" : NULL;
}

static void take_source(struct edit_file file, void *unused __attribute__((unused)))
{
    bool is_edited = !is_original(&file);
    edits_clean(&file);
    is_edited = is_edited && !is_original(&file);
    const char *problem = find_problem(&file, is_edited);
    if (problem)
        message_say("OCLTRACE_REPLACE leaves out %s: %s", file.path, problem);

    /* An untouched copy must not hide an edited one. */
    bool is_wanted = !problem && (is_edited || !replace_sources_find(file.key).source);
    struct replace_source *source = is_wanted ? malloc(sizeof *source) : NULL;
    if (source && (file.path = strdup(file.path))) {
        *source = (struct replace_source){.next = sources, .file = file, .is_edited = is_edited};
        sources = source;
    } else {
        free(source);
        free(file.text);
    }
}

static void take_binaries(struct edit_file file, void *unused __attribute__((unused)))
{
    struct replace_source *source = replace_sources_find(file.key).source;
    edits_clean(&file);
    /* The options stay where they are, so the text is kept. */
    char *rest = source ? file.text : NULL;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        uint64_t key = edits_parse_key(line);
        if (key)
            replace_sources_add(key, (struct replace_match){source, line + EDITS_KEY_DIGITS});
    }
    if (!source)
        free(file.text);
}

void replace_sources_load(const char *directory)
{
    struct errno_guard guard = errno_guard_begin();
    edits_list(directory, EDITS_SOURCE, take_source, NULL);
    edits_list(directory, EDITS_BINARIES, take_binaries, NULL);
    errno_guard_end(guard);
    const struct replace_source *source = sources;
    while (source && !source->is_edited)
        source = source->next;
    if (!source)
        message_say("OCLTRACE_REPLACE: %s holds no edited source", directory);
}

void replace_sources_report_unused(void)
{
    for (const struct replace_source *source = sources; source; source = source->next)
        if (source->is_edited && !source->is_used)
            message_say("OCLTRACE_REPLACE: %s matched no source or binary that the program loaded",
                        source->file.path);
}
