#include "cmd/replay/verdict.h"

#include "cmd/replay/members.h"
#include "output/message.h"
#include "output/table.h"
#include "output/units.h"
#include "output/words.h"
#include "values/compare.h"

#include <inttypes.h>

enum { MOST_LOG_LINES = 40, DETAIL_INDENT = 2 * TEXT_INDENT };

void verdict_print_output(const json_t *output)
{
    uint64_t wrong = number_at(output, "wrong"), inexact = number_at(output, "inexact");
    const char *name = text_at(output, "name");
    const char *place = json_object_get(output, "argument")
                            ? words_intern("Argument %" PRIu64, number_at(output, "argument"))
                            : text_at(output, "memory");
    text_paragraph(stdout, DETAIL_INDENT, "%s%s%s%s: %s of %s %ss %s%s.", place, *name ? " (" : "",
                   name, *name ? ")" : "", units_count(wrong ? wrong : inexact).text,
                   units_count(number_at(output, "elements")).text, text_at(output, "type"),
                   wrong ? "differ" : "are inexact", comparison_gaps(output));
    g_autoptr(table) rows = TABLE(">Element", ">Recorded", ">Replayed");
    const json_t *first;
    for (size_t i = 0; (first = json_array_get(json_object_get(output, "first"), i)); i++)
        TABLE_ROW(rows, units_count(number_at(first, "element")).text, text_at(first, "recorded"),
                  text_at(first, "replayed"));
    table_print(rows, stdout, DETAIL_INDENT + TEXT_INDENT);
}

static void print_outputs(const json_t *result)
{
    const json_t *outputs = json_object_get(result, "outputs");
    bool is_exact = true;
    for (size_t i = 0; i < json_array_size(outputs); i++)
        is_exact &= !number_at(json_array_get(outputs, i), "inexact");
    if (holds(result, "nondeterministic"))
        text_styled(stdout, TEXT_BAD, TEXT_INDENT,
                    "The kernel is nondeterministic: its runs here, from the same inputs, differ "
                    "from each other, as well as from the recorded one.");
    else if (!holds(result, "matches") && holds(json_object_get(result, "original"), "matches"))
        text_styled(stdout, TEXT_WARNING, TEXT_INDENT,
                    "MISMATCH: the change gives another output than the recorded one, as a fix "
                    "should and a speed-up should not.");
    else if (!holds(result, "matches"))
        text_styled(stdout, TEXT_BAD, TEXT_INDENT, "MISMATCH: the output is not the recorded one.");
    else
        text_styled(stdout, TEXT_GOOD, TEXT_INDENT, "The output matches %s.",
                    is_exact ? "exactly" : "within the tolerance");
    if (holds(result, "matches") && !holds(result, "has_effect"))
        text_styled(stdout, TEXT_WARNING, TEXT_INDENT,
                    "The recorded launch changed no memory, so this proves little. Capture another "
                    "to check an edit or a work-group size.");
    for (size_t i = 0; i < json_array_size(outputs); i++)
        if (number_at(json_array_get(outputs, i), "inexact"))
            verdict_print_output(json_array_get(outputs, i));
}

static void print_time(const char *label, const json_t *result)
{
    uint64_t runs = number_at(result, "runs");
    g_autofree char *method = runs == 1
                                  ? g_strdup("one run")
                                  : g_strdup_printf("median of %" PRIu64 " runs; least %s", runs,
                                                    units_time(number_at(result, "least_ns")).text);
    text_paragraph(stdout, TEXT_INDENT, "%s %s (%s)", label,
                   units_time(number_at(result, "median_ns")).text, method);
}

static void print_times(const json_t *replay)
{
    const json_t *original = json_object_get(replay, "original");
    double speedup = real_at(replay, "speedup");
    if (speedup > 0)
        print_time("Original:", original);
    print_time(original ? "Changed: " : "Time:", replay);
    if (speedup > 0)
        text_styled(
            stdout, TEXT_STRONG, TEXT_INDENT, "Speed-up: %.2fx (noise %.0f%%)%s%s%s", speedup,
            100 * real_at(replay, "noise"),
            holds(replay, "is_clear") ? "" : ", which is no clear change",
            holds(replay, "matches") ? "" : ", but the output differs",
            holds(original, "from_binary")
                ? ", against a binary, which the driver may have optimised less than a source"
                : "");
    else if (original)
        text_paragraph(stdout, TEXT_INDENT, "The original could not be timed: %s",
                       text_at(original, "error"));
    else if (json_object_get(replay, "unedited"))
        text_paragraph(stdout, TEXT_INDENT, "This is the recorded code: %s does not change it.",
                       text_at(replay, "unedited"));
}

static void print_sizes(const json_t *sizes)
{
    g_autoptr(table) rows = TABLE("Work-group", ">Time", "Note");
    const json_t *row;
    for (size_t i = 0; (row = json_array_get(sizes, i)); i++) {
        bool is_right = holds(row, "matches");
        const char *note = *text_at(row, "error")   ? text_at(row, "error")
                           : !is_right              ? "wrong output"
                           : holds(row, "recorded") ? "as recorded"
                                                    : "";
        TABLE_ROW(rows, text_at(row, "size"),
                  is_right ? units_time(number_at(row, "median_ns")).text : "", note);
    }
    putchar('\n');
    table_print(rows, stdout, TEXT_INDENT);
    putchar('\n');
}

static void print_tuning(const json_t *tuning)
{
    if (holds(tuning, "fixed")) {
        text_paragraph(stdout, TEXT_INDENT,
                       "The kernel requires its work-group size, so there is none to tune.");
        return;
    }
    print_sizes(json_object_get(tuning, "sizes"));
    if (!*text_at(tuning, "setting")) {
        text_paragraph(stdout, TEXT_INDENT,
                       "No size with the right output is clearly faster than the recorded one.");
        return;
    }

    text_paragraph(
        stdout, TEXT_INDENT,
        "The best is at least %.2fx as fast as the recorded size. To use it in the program:",
        real_at(tuning, "speedup"));
    text_line(stdout, DETAIL_INDENT, "OCLTRACE_WORK_GROUP=%s",
              words_shell(text_at(tuning, "setting")));
}

void verdict_print_log(const json_t *result)
{
    text_block(stderr, TEXT_INDENT, text_at(result, "log"), MOST_LOG_LINES);
}

void verdict_print(const json_t *replay)
{
    const json_t *device = json_object_get(replay, "device");
    if (*text_at(replay, "error")) {
        fflush(stdout);
        message_error("launch %" PRIu64 " of %s: %s", number_at(replay, "launch"),
                      text_at(replay, "kernel"), text_at(replay, "error"));
        verdict_print_log(replay);
        return;
    }
    text_styled(stdout, TEXT_STRONG, 0, "%s, launch %" PRIu64 ": %s work-items, work-group %s",
                text_at(replay, "kernel"), number_at(replay, "launch"), text_at(replay, "global"),
                text_at(replay, "local"));
    text_paragraph(stdout, TEXT_INDENT, "On %s (%s)%s%s", text_at(device, "name"),
                   text_at(device, "id"), holds(device, "as_recorded") ? "" : "; recorded on ",
                   holds(device, "as_recorded") ? "" : text_at(replay, "recorded_on"));
    print_outputs(replay);
    print_times(replay);
    if (json_object_get(replay, "tuning"))
        print_tuning(json_object_get(replay, "tuning"));
}
