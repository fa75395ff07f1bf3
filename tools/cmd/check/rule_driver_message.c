/* What the driver told a context's callback. Messages that differ only in numbers are one. */
#include "cmd/check/rule.h"

#include "common/model/driver_message.h"

static void take_note(struct inspection *in, const struct ocltrace_event *event)
{
    if (!g_str_equal(event->note.name, "message"))
        return;
    const char *text = ocltrace_text(&event->note, "text");
    struct occurrence *seen = rule_count(
        in, (struct occurrence_key){.numbers = {driver_message_likeness(text)}}, 0, event->time_ns);
    if (seen->is_new)
        g_string_append(seen->evidence, text);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_WARNING, "The driver reported this %s.", rule_when(seen));
}

RULE(.id = "driver-message", .reads_totals = true, .note = take_note, .describe = describe)
