#include "cmd/verify/report.h"

#include "cmd/verify/journal.h"
#include "output/json.h"
#include "output/text.h"
#include "output/words.h"

#include <inttypes.h>

enum { MOST_SHOWN = 12 };

static const char never_checked[] =
    "Reads outside a buffer in a kernel's later launches, accesses more than 16 KiB outside it, "
    "writes outside an image that the driver drops, and local and private memory.";

void report_add_commands(json_t *finding, const struct verify_options *options)
{
    g_autoptr(GString) rest =
        g_string_new(words_shell(words_intern("%s:%" PRIu64, output_json_text_at(finding, "kernel"),
                                              output_json_number_at(finding, "launch"))));
    for (char **trace = options->traces; trace && *trace; trace++)
        g_string_append_printf(rest, " %s", words_shell(*trace));
    const char *device = g_str_equal(output_json_text_at(finding, "id"), "divergence")
                             ? options->against
                             : options->device;
    const char *choice = device ? words_intern("--device %s ", words_shell(device)) : "";
    JSON_ADD(
        finding,
        MEMBER("command", words_intern("ocltrace replay %s--source EDITED.cl --capture %s", choice,
                                       rest->str)),
        MEMBER("reproduce", words_intern("ocltrace reproduce -o repro --capture %s", rest->str)));
}

static size_t count(const json_t *report, enum finding_severity severity)
{
    const json_t *findings = json_object_get(report, "findings");
    size_t found = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        found += journal_severity(json_array_get(findings, i)) == severity;
    return found;
}

size_t report_count_faults(const json_t *report)
{
    return count(report, FINDING_FAULT);
}

static const char *device_names(const json_t *devices)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(devices); i++)
        words_addf(names, "%s (%s)", output_json_text_at(json_array_get(devices, i), "name"),
                   output_json_text_at(json_array_get(devices, i), "id"));
    return words_join(names);
}

static void print_verdict(const json_t *report)
{
    const json_t *first = json_array_get(json_object_get(report, "findings"), 0);
    const json_t *devices = json_object_get(report, "devices"),
                 *against = json_object_get(report, "against");
    size_t faults = report_count_faults(report), warnings = count(report, FINDING_WARNING);
    const char *besides =
        warnings ? words_intern(", and %s", words_count(warnings, "warning")) : "";
    if (faults)
        text_styled(stdout, TEXT_BAD, 0, "%s%s. %s in launch %" PRIu64 " of %s.",
                    words_count(faults, "fault"), besides, faults == 1 ? "It is" : "The first is",
                    output_json_number_at(first, "launch"), output_json_text_at(first, "kernel"));
    else if (json_object_get(report, "error"))
        text_styled(stdout, TEXT_WARNING, 0,
                    "Not verified to the end. No fault was found until then%s.", besides);
    else
        text_styled(stdout, TEXT_GOOD, 0, "No fault found%s.", besides);
    if (json_array_size(devices))
        text_paragraph(stdout, 0, "Checked %s and %s on %s.",
                       words_launches(output_json_number_at(report, "launches")),
                       words_count(output_json_number_at(report, "reads"), "read"),
                       device_names(devices));
    if (json_array_size(against))
        text_paragraph(stdout, 0, "Compared %s with %s.",
                       words_launches(output_json_number_at(report, "compared")),
                       device_names(against));
}

static void add_finding(GPtrArray *findings, const json_t *one, bool has_several_processes)
{
    struct finding *finding =
        findings_add(findings, journal_severity(one), output_json_text_at(one, "id"), "%s%s",
                     has_several_processes
                         ? words_intern("Process %" PRIu64 ": ", output_json_number_at(one, "pid"))
                         : "",
                     output_json_text_at(one, "message"));
    if (json_object_get(one, "line"))
        finding->evidence = g_strdup_printf(
            "Oclgrind: %s, at line %" PRIu64 ":\n    %s", output_json_text_at(one, "oclgrind"),
            output_json_number_at(one, "line"), output_json_text_at(one, "source"));
    finding->fix = json_string_value(json_object_get(one, "no_line"));
}

static void print_findings(const json_t *report)
{
    const json_t *all = json_object_get(report, "findings"), *first = json_array_get(all, 0);
    g_autoptr(GPtrArray) findings = findings_new();
    for (size_t i = 0; i < MIN(json_array_size(all), MOST_SHOWN); i++)
        add_finding(findings, json_array_get(all, i),
                    output_json_number_at(report, "processes") > 1);
    findings_print(findings, stdout);
    if (json_array_size(all) > MOST_SHOWN)
        text_paragraph(stdout, TEXT_INDENT, "--json has %zu more.",
                       json_array_size(all) - MOST_SHOWN);
    if (!first || journal_severity(first) != FINDING_FAULT)
        return;
    text_heading(stdout, "Next");
    text_paragraph(
        stdout, TEXT_INDENT,
        "To see what an edit changes in that launch alone (`ocltrace extract` gives the source):");
    text_line(stdout, 2 * TEXT_INDENT, "%s", output_json_text_at(first, "command"));
    text_paragraph(stdout, TEXT_INDENT, "To make a C program of it, to debug or to send on:");
    text_line(stdout, 2 * TEXT_INDENT, "%s", output_json_text_at(first, "reproduce"));
}

void report_print(const json_t *report)
{
    print_verdict(report);
    print_findings(report);
    text_heading(stdout, "Not checked");
    const json_t *unchecked = json_object_get(report, "unchecked");
    for (size_t i = 0; i < json_array_size(unchecked); i++)
        text_item(stdout, TEXT_PLAIN, TEXT_INDENT, "- ", "%s",
                  json_string_value(json_array_get(unchecked, i)));
    text_item(stdout, TEXT_PLAIN, TEXT_INDENT, "- ", "%s", never_checked);
    if (!json_object_get(report, "against"))
        text_item(stdout, TEXT_PLAIN, TEXT_INDENT, "- ",
                  "Whether another device agrees: --against compares two.");
}
