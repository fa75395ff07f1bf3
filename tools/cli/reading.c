#include "cli/reading.h"

#include "model/warnings.h"
#include "output/json.h"
#include "output/message.h"

struct ocltrace *reading_open_paths(char *const *arguments, size_t count)
{
    g_auto(GStrv) paths = inputs_find(arguments, count);
    if (!paths)
        return NULL;
    struct ocltrace_error error;
    struct ocltrace *trace =
        ocltrace_open((const char *const *)paths, g_strv_length(paths), &error);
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

struct profile *reading_profile(struct ocltrace *trace, bool by_size)
{
    struct profile *profile = profile_new(by_size);
    struct consumer consumer = profile_consumer(profile);
    reading_walk(trace, &consumer, 1);
    profile_finish(profile);
    return profile;
}

json_t *reading_warnings_json(const struct ocltrace *trace)
{
    g_autoptr(GArray) warnings = warnings_of(trace);
    json_t *list = json_array();
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = &g_array_index(warnings, struct warning, i);
        json_array_append_new(list, json_pack("{ss so}", "id", warning->id, "message",
                                              output_json_text(warning->message)));
    }
    return list;
}

void reading_close_after_verdict(struct ocltrace *trace, bool named_forcing)
{
    bool was_said = named_forcing && warnings_only_choice_altered(trace);
    g_autoptr(GArray) warnings = warnings_of(trace);
    for (guint i = 0; i < warnings->len; i++) {
        const struct warning *warning = &g_array_index(warnings, struct warning, i);
        if (!(was_said && g_str_equal(warning->id, "altered")))
            message_warning("%s", warning->message);
    }
    ocltrace_close(trace);
}

void reading_close(struct ocltrace *trace)
{
    reading_close_after_verdict(trace, false);
}
