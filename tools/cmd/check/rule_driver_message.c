/* What the driver told a context's callback. Messages that differ only in numbers are one. */
#include "cmd/check/rule.h"

static uint64_t hash_of_words(const char *text)
{
    uint64_t hash = 0;
    for (const char *at = text; *at; at++) {
        if (g_ascii_isdigit(*at))
            at += strspn(at, "0123456789abcdefABCDEFx") - 1;
        else
            hash = hash * 1099511628211U + (unsigned char)*at;
    }
    return hash;
}

static void take_note(struct inspection *in, const struct ocltrace_event *event)
{
    if (!g_str_equal(event->note.name, "message"))
        return;
    const char *text = ocltrace_text(&event->note, "text");
    struct occurrence *seen = rule_count(
        in, (struct occurrence_key){.numbers = {hash_of_words(text)}}, 0, event->time_ns);
    if (seen->count == 1)
        g_string_append(seen->evidence, text);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The driver reported this %s.", rule_when(seen));
}

RULE(.id = "driver-message", .note = take_note, .describe = describe)
