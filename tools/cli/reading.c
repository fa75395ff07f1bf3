#include "cli/reading.h"

#include "model/warnings.h"
#include "output/json.h"
#include "output/message.h"

#include <sys/stat.h>

static char *find_newest(void)
{
    g_autoptr(GDir) listing = g_dir_open(".", 0, NULL);
    char *newest = NULL;
    gint64 newest_ns = 0;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct stat file;
        if (!g_str_has_suffix(name, ".oclt") || stat(name, &file) != 0 || !S_ISREG(file.st_mode))
            continue;
        gint64 changed_ns =
            file.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + file.st_mtim.tv_nsec;
        if (!newest || changed_ns > newest_ns ||
            (changed_ns == newest_ns && strverscmp(name, newest) > 0)) {
            g_free(newest);
            newest = g_strdup(name);
            newest_ns = changed_ns;
        }
    }
    return newest;
}

struct ocltrace *reading_open_paths(char *const *arguments, size_t count)
{
    g_autofree char *newest = count ? NULL : find_newest();
    if (newest) {
        message_note("reading %s, the newest trace here", newest);
    } else if (!count) {
        message_error("no trace was named, and there is no *.oclt here; "
                      "'ocltrace run -- PROGRAM' makes one");
        return NULL;
    }
    struct ocltrace_error error;
    struct ocltrace *trace =
        ocltrace_open((const char *const *)(count ? arguments : &newest), MAX(count, 1), &error);
    if (!trace)
        message_error("%s", error.text);
    return trace;
}

struct ocltrace *reading_open(const struct invocation *invocation)
{
    return reading_open_paths(invocation->arguments, invocation->argument_count);
}

void reading_walk(struct ocltrace *trace, const struct consumer *consumers, size_t count)
{
    walk_trace(trace, consumers, count, message_progress);
    message_progress_end();
}

struct profile *reading_profile(struct ocltrace *trace, bool to_compare)
{
    struct profile *profile = profile_new(trace, to_compare);
    profile->skips_busy_time = to_compare;
    profile->skips_loops = !to_compare;
    struct consumer consumer = profile_consumer(profile);
    reading_walk(trace, &consumer, 1);
    profile_finish(profile);
    return profile;
}

json_t *reading_list_json(const GArray *warnings)
{
    json_t *list = json_array();
    EACH_VAL(const struct warning, warning, warnings)
        json_array_append_new(list, JSON_NEW(FIELD(warning, id), FIELD(warning, message)));
    return list;
}

json_t *reading_warnings_json(const struct ocltrace *trace)
{
    g_autoptr(GArray) warnings = warnings_of(trace);
    return reading_list_json(warnings);
}

void reading_close_after_verdict(struct ocltrace *trace, bool named_forcing)
{
    bool was_said = named_forcing && warnings_only_choice_altered(trace);
    g_autoptr(GArray) warnings = warnings_of(trace);
    EACH_VAL(const struct warning, warning, warnings)
        if (!(was_said && g_str_equal(warning->id, "altered")))
            message_warning("%s", warning->message);
    ocltrace_close(trace);
}

void reading_close(struct ocltrace *trace)
{
    reading_close_after_verdict(trace, false);
}

bool reading_has_no_doubt(const char *lacking, const char *gate)
{
    if (lacking)
        message_error("%s cannot vouch for the whole run: %s. --allow-partial judges only what the "
                      "trace holds",
                      gate, lacking);
    return !lacking;
}

bool reading_can_tell(const struct ocltrace *trace, enum evidence_need need, const char *gate)
{
    g_autofree char *lacking = evidence_lacking(trace, need);
    return reading_has_no_doubt(lacking, gate);
}
