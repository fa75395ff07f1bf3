#include "cli/reading.h"
#include "cmd/reproduce/statements.h"
#include "common/settings/rules.h"
#include "output/message.h"
#include "output/text.h"
#include "output/words.h"
#include "replay/capture_steps.h"
#include "replay/run/steps.h"
#include "replay/run/take.h"

#include <inttypes.h>

enum { KEY_CAPTURE = COMMAND_FIRST_LONG_KEY, KEY_PROCESS };
enum { MOST_LISTED = 8 };

static const struct argp_option options[] = {
    {"output", 'o', "DIR", 0, "Where the files go (default: repro); it must be new or empty", 0},
    {"capture", KEY_CAPTURE, "KERNEL[:N]", 0,
     "Only this launch, with nothing but its program and its memory", 0},
    {"process", KEY_PROCESS, "PID", 0, "Which process, if several have data", 0},
    {0},
};

static const char *directory = "repro", *chosen;
static value_captures rules;
static uint64_t chosen_pid;

static void take_option(int key, const char *value)
{
    struct value_problem problem;
    if (key == 'o' && !*(directory = value))
        command_refuse("--output needs a directory");
    else if (key == KEY_CAPTURE && !value_parse_captures(chosen = value, &rules, &problem))
        command_refuse("--capture %s: %s", value, problem.text);
    else if (key == KEY_PROCESS)
        chosen_pid = command_number("--process", value, 1, UINT32_MAX);
}

static void tell(const char *what, struct statements_outcome outcome,
                 const struct steps_account *account)
{
    text_line(stdout, 0, "Wrote %s to %s, with the program's code and data.", what, directory);
    if (account->early_end)
        text_paragraph(stdout, 0, "It stops before the run did: %s.", account->early_end);
    if (account->mapped_use)
        text_paragraph(stdout, 0,
                       "It lacks what passes through a map that is left open. First, %s.",
                       account->mapped_use);
    if (outcome.has_binary)
        text_paragraph(stdout, 0,
                       "The trace has only a binary of some code, which no other driver will load. "
                       "To get its source, clear the program's cache and record again.");
    if (!outcome.checks)
        text_paragraph(
            stdout, 0,
            "The trace has no result for it to compare, so it can only show a crash or an error.");
    text_line(stdout, 0, "Try it: cd %s && make && ./repro", words_shell(directory));
}

/* Takes over the steps. `what` is NULL for a whole run. */
static int write_out(struct steps *steps, const char *what)
{
    struct folder *folder = folder_open(directory);
    struct statements_outcome outcome =
        folder ? statements_write(folder, steps) : (struct statements_outcome){0};
    if (folder && steps_refusal(steps))
        folder_fail(folder, "cannot reproduce %s: %s", what ?: "the run", steps_refusal(steps));
    bool is_written = folder && folder_close(folder);
    const struct steps_account *account = steps_account(steps);
    if (is_written)
        tell(what ?: words_intern("a run of %s", words_launches(account->launches)), outcome,
             account);
    steps_free(steps);
    return is_written ? STATUS_OK : STATUS_TROUBLE;
}

static int refuse_several(const GPtrArray *names, size_t count, const char *what,
                          const char *option)
{
    message_error("the trace has %s; pick one with %s: %s%s", what, option, words_join(names),
                  count > names->len ? ", among others" : "");
    return STATUS_TROUBLE;
}

static bool is_chosen_process(const struct ocltrace_process *process)
{
    return !chosen_pid || process->pid == chosen_pid;
}

/* A name without a number means its first launch, or else any. */
static bool is_chosen_launch(const struct ocltrace_note *capture, bool takes_any)
{
    const char *kernel = ocltrace_text(capture, "kernel");
    if (takes_any)
        return rules.count == 1 && !strpbrk(chosen, ":=") && rule_names(rules.at->kernel, kernel);
    return !chosen || rules_choose(&rules, kernel, ocltrace_number(capture, "launch"));
}

struct candidates {
    size_t count;
    GPtrArray *names; /* of the first few */
    const struct ocltrace_process *process;
    uint64_t capture;
};

static void add_candidate(struct candidates *found, const struct ocltrace_process *process,
                          const char *name)
{
    if (found->count++ < MOST_LISTED)
        g_ptr_array_add(found->names, (void *)name);
    found->process = process;
}

static void find_captures(const struct ocltrace *trace, bool takes_any, struct candidates *found)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        struct ocltrace_facts *facts = ocltrace_facts_open(process);
        for (size_t n = 0; n < ocltrace_note_count(facts, "capture"); n++) {
            const struct ocltrace_note *note = ocltrace_note(facts, "capture", n);
            if (!is_chosen_process(process) || !is_chosen_launch(note, takes_any))
                continue;
            add_candidate(found, process,
                          words_intern("%s:%" PRIu64 " (process %" PRIu64 ")",
                                       ocltrace_text(note, "kernel"),
                                       ocltrace_number(note, "launch"), process->pid));
            found->capture = ocltrace_number(note, "id");
        }
        ocltrace_facts_close(facts);
    }
}

static int write_capture(const struct ocltrace *trace, const struct candidates *found)
{
    if (found->count > 1)
        return refuse_several(found->names, found->count, "several such launches",
                              "--capture and --process");
    struct ocltrace_facts *facts = ocltrace_facts_open(found->process);
    struct catalog *catalog = catalog_new(facts);
    const struct capture *capture = NULL;
    const GPtrArray *captures = capture_gather(trace, facts, catalog);
    EACH_PTR(const struct capture, one, captures)
        capture = one->id == found->capture ? one : capture;
    int status = STATUS_TROUBLE;
    if (capture)
        status =
            write_out(steps_of_capture(capture, NULL, NULL),
                      words_intern("launch %" PRIu64 " of %s", capture->launch, capture->kernel));
    else
        message_error("the trace is damaged where it describes the launch");
    catalog_unref(catalog);
    ocltrace_facts_close(facts);
    return status;
}

static int write_taken(const struct ocltrace *trace, const struct ocltrace_process *process)
{
    if (rules.count > 1 || rules.at->launches.first != rules.at->launches.last)
        command_refuse("--capture %s: name one launch, as KERNEL:N", chosen);
    struct ocltrace *taken = take_and_open(trace, process, chosen, NULL);
    if (!taken)
        return STATUS_TROUBLE;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct candidates found = {.names = names};
    chosen_pid = 0;
    find_captures(taken, false, &found);
    if (!found.count)
        message_error("%s could not be captured", chosen);
    int status = found.count ? write_capture(taken, &found) : STATUS_TROUBLE;
    ocltrace_close(taken);
    return status;
}

static int reproduce(const struct ocltrace *trace)
{
    g_autoptr(GPtrArray) pids = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    struct candidates runs = {.names = pids}, captures = {.names = names};
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (is_chosen_process(process) && steps_of_run_exist(process))
            add_candidate(&runs, process, words_intern("%" PRIu64, process->pid));
    }
    if (chosen || !runs.count)
        find_captures(trace, false, &captures);
    if (chosen && !runs.count && !captures.count)
        find_captures(trace, true, &captures);
    if (captures.count)
        return write_capture(trace, &captures);
    if (runs.count > 1)
        return refuse_several(pids, runs.count, "data of several processes", "--process");
    if (runs.count)
        return chosen ? write_taken(trace, runs.process)
                      : write_out(steps_of_run(trace, runs.process, NULL), NULL);
    if (steps_of_run_why_none(trace))
        message_error("%s", steps_of_run_why_none(trace));
    else
        message_error(
            "the trace holds no data and no %scaptured launch%s; record it with `ocltrace run "
            "--data -- COMMAND`, or with `--capture KERNEL`",
            chosen ? "such " : "", chosen_pid ? " of that process" : "");
    return STATUS_TROUBLE;
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    int status = reproduce(trace);
    ocltrace_close(trace);
    return status;
}

COMMAND(.name = "reproduce",
        .purpose = "Write a run or one launch as a plain C program, with its data", .order = 136,
        .usage = INPUTS_USAGE,
        .details = "To take one launch out of a trace that was made with --data, this runs the "
                   "code in the trace up to there. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
