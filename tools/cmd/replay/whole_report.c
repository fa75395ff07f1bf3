#include "cmd/replay/whole_report.h"

#include "cmd/replay/members.h"
#include "cmd/replay/verdict.h"
#include "output/message.h"
#include "output/units.h"
#include "output/words.h"

#include <inttypes.h>

enum { MOST_SHOWN = 5, DETAIL_INDENT = 2 * TEXT_INDENT };

static const char *reads_of(const json_t *object, const char *key)
{
    return words_count(number_at(object, key), "read");
}

static const char *explain(const json_t *process, const json_t *mismatch)
{
    const json_t *culprit = json_object_get(mismatch, "culprit");
    if (culprit)
        return words_intern(
            "%s is nondeterministic, and its output may reach this memory: its launch %" PRIu64
            " gave two results from the same inputs, in argument %" PRIu64 ".%s",
            text_at(culprit, "kernel"), number_at(culprit, "launch"),
            number_at(culprit, "argument"),
            holds(process, "as_recorded") ? "" : " That may hide other differences.");
    if (has_cause(mismatch, "unwritten"))
        return "Only bytes that nothing wrote in this replay differ. Either they were never "
               "written in the recording, or a write is missing here.";
    if (has_cause(mismatch, "unstable"))
        return "Two replays disagree too: the result depends on memory that was never written, or "
               "on a race.";
    if (has_cause(mismatch, "in_place"))
        return "Replays here agree with each other. The program uses this memory in place, and "
               "they lack whatever it wrote there while a command could change it.";
    if (number_at(process, "edits"))
        return "The code is edited, and a fix should change results, as a speed-up should not.";
    return holds(process, "as_recorded")
               ? "The driver and the code are the recorded ones, so look for a race, or for memory "
                 "that was never written."
               : "Replays here agree with each other.";
}

static void print_mismatch(const json_t *process, const json_t *mismatch)
{
    const char *writer =
        *text_at(mismatch, "kernel")
            ? words_intern(", last written by launch %" PRIu64 " of %s",
                           number_at(mismatch, "launch"), text_at(mismatch, "kernel"))
            : "";
    text_item(stdout, TEXT_PLAIN, TEXT_INDENT, "- ", "%s: %s The first is read %s, of %s%s.",
              reads_of(mismatch, "reads"), explain(process, mismatch),
              units_count(number_at(mismatch, "first_read")).text, text_at(mismatch, "memory"),
              writer);
    if (number_at(mismatch, "wrong"))
        verdict_print_output(mismatch);
}

static void print_mismatches(const json_t *process)
{
    const json_t *mismatches = json_object_get(process, "mismatches");
    size_t count = json_array_size(mismatches);
    bool may_be_rounding = false;
    for (size_t i = 0; i < count; i++) {
        const json_t *mismatch = json_array_get(mismatches, i);
        may_be_rounding |= (has_cause(mismatch, "different") || has_cause(mismatch, "in_place")) &&
                           !holds(process, "as_recorded");
        if (i < MOST_SHOWN)
            print_mismatch(process, mismatch);
    }
    if (count > MOST_SHOWN)
        text_paragraph(stdout, TEXT_INDENT, "--json has %zu more.", count - MOST_SHOWN);
    if (may_be_rounding)
        text_paragraph(stdout, TEXT_INDENT,
                       "--tolerance accepts rounding, and `ocltrace verify --against` finds the "
                       "first launch that two devices disagree on.");
}

static void print_count(const json_t *counts, int indent, bool is_whole)
{
    uint64_t reads = number_at(counts, "reads"), matching = number_at(counts, "reads_matching");
    uint64_t unwritten = number_at(counts, "reads_partly_unwritten");
    if (matching < reads)
        text_styled(stdout, TEXT_BAD, indent, "%s of %s match.", units_count(matching).text,
                    reads_of(counts, "reads"));
    else if (reads)
        text_styled(stdout, is_whole ? TEXT_GOOD : TEXT_PLAIN, indent, "%s%s%s.",
                    reads == 1 ? "The only read matches"
                               : words_intern("All %s match", reads_of(counts, "reads")),
                    number_at(counts, "reads_exact") + unwritten < reads ? " within the tolerance"
                                                                         : "",
                    is_whole ? "" : ", as far as the replay got");
    else if (is_whole && !number_at(counts, "reads_unchecked"))
        text_styled(stdout, TEXT_WARNING, indent,
                    "The program read nothing back, so no result could be checked.");
    if (unwritten)
        text_paragraph(stdout, indent, "In %s, bytes that nothing had written were left out.",
                       words_count(unwritten, "read"));
}

static void print_unchecked(const json_t *process)
{
    uint64_t blank = number_at(process, "reads_blank");
    uint64_t lacking = number_at(process, "reads_unchecked") - blank;
    if (lacking)
        text_styled(stdout, TEXT_WARNING, TEXT_INDENT,
                    "Not compared: %s whose bytes the trace lacks, as when the program does not "
                    "wait for one, or overwrites it first.",
                    words_count(lacking, "read"));
    if (blank)
        text_paragraph(stdout, TEXT_INDENT,
                       "Left out: %s of new memory, before any write or kernel had reached it.",
                       words_count(blank, "read"));
    if (json_object_get(process, "mapped_use"))
        text_styled(stdout, TEXT_WARNING, TEXT_INDENT,
                    "Not in the trace: what passes through a map that is left open. First, %s.",
                    text_at(process, "mapped_use"));
}

static void print_stop(const json_t *process)
{
    const char *place = number_at(process, "launch")
                            ? words_intern(" %s launch %" PRIu64 " of %s",
                                           holds(process, "is_located") ? "in" : "at or before",
                                           number_at(process, "launch"), text_at(process, "kernel"))
                        : *text_at(process, "call")
                            ? words_intern(" in %s", text_at(process, "call"))
                            : "";
    if (holds(process, "crashed")) {
        text_styled(stdout, TEXT_BAD, TEXT_INDENT, "The replay stopped%s: %s.%s", place,
                    text_at(process, "error"),
                    holds(process, "recording_exited") ? ""
                                                       : " The recorded run did not exit either.");
        if (number_at(process, "launches") && !holds(process, "hung") &&
            !number_at(process, "launch"))
            text_paragraph(stdout, TEXT_INDENT,
                           "No launch was running, but an earlier one may have written outside a "
                           "buffer or an image, so the driver need not be at fault.");
        return;
    }
    fflush(stdout);
    message_error("cannot replay %s%s: %s", text_at(process, "program"),
                  number_at(process, "launches") ? " any further" : "", text_at(process, "error"));
    verdict_print_log(process);
}

static void print_devices(const json_t *process)
{
    EACH_JSON(device, json_object_get(process, "devices"))
        text_paragraph(stdout, TEXT_INDENT, "On %s (%s)%s", text_at(device, "name"),
                       text_at(device, "id"),
                       holds(device, "as_recorded") ? "" : ", not the recorded device and driver");
    if (holds(process, "merges_devices"))
        text_paragraph(stdout, TEXT_INDENT, "Devices that shared a context were replayed on one.");
}

void whole_report_print(const json_t *process)
{
    bool has_error = json_object_get(process, "error"),
         is_cut = json_object_get(process, "early_end");
    text_styled(stdout, TEXT_STRONG, 0, "%s (pid %" PRIu64 "): %s replayed",
                text_at(process, "program"), number_at(process, "pid"),
                words_launches(number_at(process, "launches")));
    print_devices(process);
    print_count(process, TEXT_INDENT, !has_error && !is_cut);
    print_unchecked(process);
    print_mismatches(process);
    if (has_error) {
        print_stop(process);
        return;
    }
    if (is_cut)
        text_styled(stdout, TEXT_WARNING, TEXT_INDENT, "This is only part of the run: %s.",
                    text_at(process, "early_end"));
    else if (!holds(process, "recording_exited"))
        text_paragraph(
            stdout, TEXT_INDENT,
            "The recorded run did not exit, and its replay got to the end of the trace.");
    uint64_t recorded_ns = number_at(process, "recorded_ns");
    text_paragraph(stdout, TEXT_INDENT, "Time: %s, of which %s in builds.%s",
                   units_time(number_at(process, "elapsed_ns")).text,
                   units_time(number_at(process, "build_ns")).text,
                   recorded_ns
                       ? words_intern(" The recorded run took %s.", units_time(recorded_ns).text)
                       : "");
}

void whole_report_print_total(const json_t *whole)
{
    text_heading(stdout, "%zu processes", json_array_size(json_object_get(whole, "processes")));
    text_paragraph(stdout, TEXT_INDENT, "%s of %s match.",
                   units_count(number_at(whole, "reads_matching")).text, reads_of(whole, "reads"));
}
