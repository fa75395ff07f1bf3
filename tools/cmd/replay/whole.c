#include "cmd/replay/whole.h"

#include "cli/command.h"
#include "cmd/replay/members.h"
#include "cmd/replay/pass.h"
#include "cmd/replay/whole_report.h"
#include "output/json.h"
#include "output/message.h"
#include "output/words.h"
#include "replay/isolated.h"
#include "replay/run/steps.h"
#include "replay/run/take.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const summed[] = {"launches",    "reads",           "reads_matching",
                                     "reads_exact", "reads_unchecked", "reads_blank",
                                     "elapsed_ns",  "build_ns",        "edits"};

static json_t *run_pass(isolated_work *work, struct pass *pass)
{
    unsigned timeout_s = pass->request->timeout_s;
    return isolated_run(work, pass, timeout_s ? timeout_s : take_timeout_s(pass->process));
}

static void add_number(json_t *object, const char *key, uint64_t number)
{
    json_object_set_new(object, key, output_json_number(number_at(object, key) + number));
}

/* Groups with the same cause and the same kernel to blame become one, with the first's example. */
static json_t *merge(const json_t *groups, const json_t *nondeterministic)
{
    json_auto_t *by_key = json_object();
    json_t *merged = json_array();
    EACH_JSON(group, groups) {
        json_t *culprit =
            has_cause(group, "unwritten") ? NULL : pass_find_culprit(nondeterministic, group);
        if (culprit)
            JSON_ADD(group, MEMBER("cause", "nondeterministic"),
                     MEMBER("culprit", json_incref(culprit)));
        json_object_del(group, "upstream");
        g_autofree char *key = g_strconcat(text_at(group, "cause"), " ",
                                           text_at(culprit ? culprit : group, "kernel"), NULL);
        if (json_object_get(by_key, key)) {
            add_number(json_object_get(by_key, key), "reads", number_at(group, "reads"));
        } else {
            json_object_set(by_key, key, group);
            json_array_append(merged, group);
        }
    }
    return merged;
}

static bool is_as_recorded(const json_t *process, const struct replay_request *request)
{
    EACH_JSON(device, json_object_get(process, "devices"))
        if (!holds(device, "as_recorded"))
            return false;
    return !number_at(process, "edits") && !changes_have_options(&request->changes);
}

/* Bytes that nothing writes held anything in the recording. But another driver, or other code, may
 * be failing to write what the recorded one did. */
static void excuse_unwritten(json_t *process, json_t *mismatches)
{
    for (size_t i = json_array_size(mismatches); i-- > 0;) {
        const json_t *group = json_array_get(mismatches, i);
        if (!has_cause(group, "unwritten"))
            continue;
        add_number(process, "reads_matching", number_at(group, "reads"));
        add_number(process, "reads_partly_unwritten", number_at(group, "reads"));
        json_array_remove(mismatches, i);
    }
}

/* What the host writes to memory in place while a command can change it is recorded as the device's
 * work. A replay lacks it, so the other reads that differ may only follow from that. */
static void refuse_unseen_writes(json_t *process, json_t *mismatches)
{
    const char *memory = NULL;
    EACH_JSON(group, mismatches)
        if (!memory && has_cause(group, "in_place"))
            memory = text_at(group, "memory");
    if (memory && !json_object_get(process, "error"))
        JSON_ADD(process, MEMBER("refused", (bool)true),
                 MEMBER("error", words_intern("it seems to have written to %s in place while a "
                                              "command could change that memory, and a recording "
                                              "cannot tell such writes from the device's",
                                              memory)));
    for (size_t i = json_array_size(mismatches); memory && i-- > 0;)
        if (has_cause(json_array_get(mismatches, i), "different"))
            json_array_remove(mismatches, i);
}

/* Nothing records what the program writes to a map until the unmap. */
static void refuse_mapped_writes(json_t *process, json_t *mismatches)
{
    size_t count = json_array_size(mismatches);
    for (size_t i = count; holds(process, "may_lack_writes") && i-- > 0;)
        if (!has_cause(json_array_get(mismatches, i), "nondeterministic"))
            json_array_remove(mismatches, i);
    if (json_array_size(mismatches) < count && !json_object_get(process, "error"))
        JSON_ADD(process, MEMBER("refused", (bool)true),
                 MEMBER("error", words_intern("%s, and the trace lacks what it wrote to that map",
                                              text_at(process, "mapped_use"))));
}

/* Returns the survey, with the kernels that are "nondeterministic". Poison in an index may crash a
 * kernel, and two replays may not fit in the device. */
static json_t *diagnose(struct pass *pass, bool is_brief)
{
    pass->is_brief = is_brief;
    pass->poisons = !is_brief;
    json_t *survey = run_pass(pass_survey, pass);
    if (pass->poisons && json_object_get(survey, "error")) {
        pass->poisons = false;
        json_decref(survey);
        survey = run_pass(pass_survey, pass);
    }
    pass->mismatches = json_object_get(survey, "mismatches");
    json_auto_t *twins =
        pass_explains_all(NULL, pass->mismatches) ? NULL : run_pass(pass_twins, pass);
    return JSON_ADD(survey, MEMBER("nondeterministic",
                                   json_incref(json_object_get(twins, "nondeterministic"))));
}

/* A kernel that is nondeterministic usually shows it at once, and then no long replay is needed. */
static void explain(json_t *process, struct pass *pass)
{
    if (isatty(STDERR_FILENO))
        message_note("some reads differ; replaying again to find out why");
    json_auto_t *survey = diagnose(pass, true);
    json_t *kernels = json_object_get(survey, "nondeterministic");
    if (!kernels || !pass_explains_all(kernels, pass->mismatches)) {
        json_decref(survey);
        survey = diagnose(pass, false);
        kernels = json_object_get(survey, "nondeterministic");
    }
    json_t *mismatches = merge(pass->mismatches, kernels);
    if (holds(process, "as_recorded")) {
        refuse_mapped_writes(process, mismatches);
        excuse_unwritten(process, mismatches);
        refuse_unseen_writes(process, mismatches);
    }
    JSON_ADD(process, MEMBER("mismatches", mismatches),
             MEMBER("nondeterministic", json_incref(kernels)));
}

/* Commands run behind the calls, so the last launch need not be the one that failed. */
static void locate_crash(json_t *process, struct pass *pass)
{
    bool has_launched = pass->tally->launches || json_object_get(process, "launch");
    json_auto_t *careful = has_launched ? run_pass(pass_careful, pass) : NULL;
    if (!holds(careful, "crashed"))
        return;
    json_object_del(process, "kernel");
    json_object_del(process, "launch");
    json_object_update(process, careful);
    json_object_set_new(process, "is_located", json_true());
}

static json_t *replay_process(struct pass *pass)
{
    const struct ocltrace_process *process = pass->process;
    struct pass_tally *tally = pass->tally =
        mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE,
             MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (tally == MAP_FAILED)
        return JSON_NEW(MEMBER("error", g_strerror(errno)));
    json_t *result = run_pass(pass_timed, pass);
    json_t *devices = json_loadb(tally->devices, PASS_DEVICES_BYTES, JSON_DISABLE_EOF_CHECK, NULL);
    JSON_ADD(result, MEMBER("devices", devices ? devices : json_array()), FIELD(tally, edits));
    JSON_ADD(result, FIELD(process, program), FIELD(process, pid), FIELD(tally, launches),
             FIELD(tally, reads), FIELD(tally, reads_matching), FIELD(tally, reads_exact),
             MEMBER("recorded_ns", MAX(process->exit_ns, process->seen_ns)),
             MEMBER("recording_exited", process->complete),
             MEMBER("as_recorded", is_as_recorded(result, pass->request)));
    if (json_object_get(result, "error") && !holds(result, "refused") &&
        !json_object_get(result, "log"))
        locate_crash(result, pass);
    if (tally->last_wrong)
        explain(result, pass);
    munmap(tally, sizeof *tally);
    return result;
}

static int status_of(const json_t *process)
{
    if (holds(process, "crashed"))
        return STATUS_DOES_NOT_HOLD;
    if (json_object_get(process, "error") || json_object_get(process, "early_end"))
        return STATUS_TROUBLE;
    return number_at(process, "reads") == number_at(process, "reads_matching")
               ? STATUS_OK
               : STATUS_DOES_NOT_HOLD;
}

static void add_process(json_t *whole, json_t *process)
{
    for (size_t i = 0; i < G_N_ELEMENTS(summed); i++)
        add_number(whole, summed[i], number_at(process, summed[i]));
    json_array_extend(json_object_get(whole, "mismatches"), json_object_get(process, "mismatches"));
    json_array_extend(json_object_get(whole, "nondeterministic"),
                      json_object_get(process, "nondeterministic"));
    if (json_object_get(process, "error") && !json_object_get(whole, "error"))
        json_object_set(whole, "error", json_object_get(process, "error"));
    json_array_append_new(json_object_get(whole, "processes"), process);
}

/* Returns why what matched is not enough for a pass, or NULL. */
static const char *find_gap(const struct ocltrace *trace, const json_t *whole, int status)
{
    if (ocltrace_unrecorded_processes(trace))
        return "some of the run's processes left nothing in the trace";
    if (status == STATUS_OK && !number_at(whole, "reads"))
        return "no result was compared, so this shows only that the calls run";
    return NULL;
}

int whole_replay(const struct ocltrace *trace, const struct replay_request *request,
                 const char *output, bool is_json)
{
    json_auto_t *whole = json_pack("{s[] s[] s[]}", "mismatches", "nondeterministic", "processes");
    int status = STATUS_OK;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        struct pass pass = {request, trace, ocltrace_process(trace, i), .output = output};
        if (!steps_of_run_exist(pass.process))
            continue;
        json_t *process = replay_process(&pass);
        status = MAX(status, status_of(process));
        if (!is_json)
            whole_report_print(process);
        add_process(whole, process);
    }
    const char *gap = find_gap(trace, whole, status);
    if (gap && !json_object_get(whole, "error"))
        output_json_set_text(whole, "error", gap);
    if (is_json)
        output_json_print(stdout,
                          JSON_ADD(output_json_report(), MEMBER("whole", json_incref(whole))));
    else if (json_array_size(json_object_get(whole, "processes")) > 1)
        whole_report_print_total(whole);
    fflush(stdout);
    if (gap)
        message_error("%s", gap);
    if (status == STATUS_TROUBLE || !request->changes.source || number_at(whole, "edits"))
        return gap && status == STATUS_OK ? STATUS_TROUBLE : status;
    message_error("%s holds no edit to the code that was replayed. A file must keep the name that "
                  "`ocltrace extract` gave it, unless --capture picks a launch.",
                  request->changes.source);
    return STATUS_TROUBLE;
}
