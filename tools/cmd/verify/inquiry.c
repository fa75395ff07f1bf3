#include "cmd/verify/inquiry.h"

#include "cmd/verify/against.h"
#include "cmd/verify/journal.h"
#include "cmd/verify/oclgrind.h"
#include "cmd/verify/second_run.h"
#include "cmd/verify/sweep.h"
#include "cmd/verify/twins.h"
#include "output/json.h"
#include "output/words.h"
#include "replay/run/take.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    LEAST_BUDGET_US = 5 * G_USEC_PER_SEC, /* for comparing launches, when there is a reason to */
    LEAST_TIMEOUT_S = 20,

    MOST_AVOIDED = 4,
    MOST_LOCATED = 2,
};

static const char lockstep_advice[] =
    " Work-items that wait for each other without a barrier, as they can in a GPU's warp, wait for "
    "ever on a device that runs them in turn.";

struct inquiry {
    struct job job;
    json_t *report;
    gint64 sweep_us;
    bool reads_agree; /* in the first two passes, and there are some */
};

static bool has(const json_t *result, const char *key)
{
    const json_t *value = json_object_get(result, key);
    return value && !json_is_null(value) && !json_is_false(value) &&
           (!json_is_integer(value) || json_integer_value(value));
}

static void pass_on(struct inquiry *self, const json_t *result, const char *key)
{
    if (has(result, key))
        json_object_set(self->report, key, json_object_get(result, key));
}

static void give_up(struct inquiry *self, const json_t *result)
{
    if (has(self->report, "error"))
        return;
    pass_on(self, result, "error");
    pass_on(self, result, "log");
}

static unsigned timeout_of(const struct inquiry *self)
{
    return LEAST_TIMEOUT_S + (unsigned)(5 * self->sweep_us / G_USEC_PER_SEC);
}

/* For a pass that died in a launch that ran alone. */
static struct claim claim_of_death(const char *id, const json_t *death)
{
    return (struct claim){id, FINDING_FAULT,
                          .culprit = {output_json_text_at(death, "kernel"),
                                      output_json_number_at(death, "launch"), INT64_MAX}};
}

static json_t *sweep(struct inquiry *self)
{
    struct sweep_plan plan = {.exact_until = self->job.options->is_thorough ? UINT64_MAX : 0};
    gint64 began_us = g_get_monotonic_time();
    json_t *result = sweep_check(&self->job, plan);
    self->sweep_us = g_get_monotonic_time() - began_us;
    plan.is_wary = has(result, "error") && self->job.where->has_launched;
    plan.blames = plan.is_wary || has(result, "overrun");
    plan.exact_until = MAX(plan.exact_until, output_json_number_at(result, "look_until"));
    if (!plan.blames && !has(result, "look_until"))
        return result;
    json_decref(result);
    result = sweep_check(&self->job, plan);
    plan.looks_afar = has(result, "overrun");
    if (plan.looks_afar) {
        json_decref(result);
        result = sweep_check(&self->job, plan);
    }
    if (has(result, "overrun"))
        journal_unchecked(&self->job,
                          "What wrote next to %s: no launch did when the run was repeated.",
                          output_json_text_at(result, "overrun"));
    return result;
}

static void tell_limits(const struct inquiry *self, const json_t *swept)
{
    const struct job *job = &self->job;
    if (has(swept, "passed_over"))
        journal_unchecked(
            job,
            "NaNs that came and went within %s whose buffers are large for their work. "
            "--thorough looks after every launch.",
            words_launches(output_json_number_at(swept, "passed_over")));
    if (has(swept, "unjudged"))
        journal_unchecked(job, "New NaNs in %s whose input already held some.",
                          words_launches(output_json_number_at(swept, "unjudged")));
    if (!job->process->complete && !has(swept, "early_end"))
        journal_unchecked(job, "Why the recorded run did not exit: its replay got to the end of "
                               "the trace. `ocltrace summary` says where it was.");
    if (!has(swept, "reads"))
        journal_unchecked(job,
                          "Results that depend on unwritten memory: the program read none back.");
}

/* The first launch whose unwritten input matters is the earliest after which the poison can be
 * taken away, and the read still changes. */
static void find_origin(struct inquiry *self, const json_t *first_run)
{
    uint64_t low = output_json_number_at(first_run, "first_suspect");
    uint64_t high = output_json_number_at(first_run, "last_suspect");
    json_auto_t *origin = low == high ? json_incref(json_object_get(first_run, "origin")) : NULL;
    for (uint64_t tried = low; low <= high && !(origin && low == high);
         tried = low + (high - low) / 2) {
        json_auto_t *result = twins_run(
            &self->job, (struct twins_plan){tried, output_json_number_at(first_run, "reached"),
                                            .timeout_s = timeout_of(self)});
        if (!has(result, "reached")) {
            low = tried + 1;
            continue;
        }
        json_decref(origin);
        origin = json_incref(json_object_get(result, "origin"));
        if (low == tried)
            break;
        high = tried;
    }
    if (origin)
        journal_add(&self->job, g_steal_pointer(&origin));
    else
        journal_unchecked(&self->job, "Why a read changes with what unwritten memory holds: no one "
                                      "launch could be shown to cause it.");
}

static void blame_poison(struct inquiry *self, const json_t *death)
{
    const struct whereabouts *where = self->job.where;
    if (!where->is_in_launch || !where->is_on_second || !where->has_argument ||
        !has(death, "kernel")) {
        journal_unchecked(&self->job,
                          "Unwritten memory and nondeterminism, since on a second run %s.",
                          output_json_text_at(death, "error"));
        return;
    }
    struct claim claim = claim_of_death("uninitialised-read", death);
    claim.name = "";
    claim.argument = where->argument;
    journal_add(
        &self->job,
        journal_finding(&claim,
                        "works only while memory that nothing has written holds zeros: "
                        "otherwise %s. The likeliest cause is argument %zu, which holds such "
                        "memory or was computed from it.",
                        output_json_text_at(death, "error"), where->argument));
}

static void follow_twins(struct inquiry *self, const json_t *result, struct twins_plan plan)
{
    if (has(result, "error"))
        blame_poison(self, result);
    if (has(result, "reached"))
        find_origin(self, result);
    if (has(result, "is_cut") && !self->reads_agree)
        journal_unchecked(&self->job,
                          "Unwritten memory and nondeterminism after the first %s. In this run "
                          "each launch has to be compared, and --thorough takes the time.",
                          words_launches(output_json_number_at(result, "launches")));
    /* A race need not show at each launch, so it may have begun earlier. */
    plan.repeated = output_json_text_at(result, "racy");
    plan.last_launch = output_json_number_at(result, "racy_ordinal");
    if (plan.last_launch > 1)
        json_decref(twins_run(&self->job, plan));
}

/* Returns whether it has found a cause of differences. A race that hides is given a second go. */
static bool seek_cause(struct inquiry *self, struct twins_plan plan)
{
    json_auto_t *result = twins_run(&self->job, plan);
    bool has_cause = has(result, "varies") || has(result, "reached") || has(result, "error");
    if (plan.has_mystery && !has_cause && !has(result, "is_cut") &&
        g_strcmp0(plan.repeated, "") != 0) {
        plan.repeated = "";
        return seek_cause(self, plan);
    }
    follow_twins(self, result, plan);
    return has_cause;
}

static void compare_runs(struct inquiry *self, const json_t *swept)
{
    bool is_thorough = self->job.options->is_thorough;
    /* Its builds may be the first that the driver has not cached. */
    unsigned timeout_s = MAX(timeout_of(self), self->job.timeout_s);
    json_auto_t *second = second_run_take(&self->job, self->sweep_us / 3,
                                          output_json_number_at(swept, "last_new"), timeout_s);
    bool differs = has(second, "differs") || has(second, "error");
    bool is_unlike = !differs && has(second, "unlike_recording");
    struct twins_plan plan = {
        .repeated =
            is_thorough || is_unlike ? "" : json_string_value(json_object_get(second, "varying")),
        .is_wary = has(second, "error"),
        .has_mystery = differs,
        .timeout_s = timeout_of(self)};
    self->reads_agree = has(swept, "reads") && !differs;
    if (!is_thorough)
        plan.budget_us =
            differs || plan.repeated ? MAX(LEAST_BUDGET_US, 3 * self->sweep_us) : self->sweep_us;
    if ((self->reads_agree && !plan.repeated) || seek_cause(self, plan) || has(second, "has_found"))
        return;
    if (has(second, "error"))
        journal_unchecked(&self->job,
                          "Some reads outside a buffer, and races that end the same way in every "
                          "run: in the search for them, %s.",
                          output_json_text_at(second, "error"));
    else if (differs)
        journal_unchecked(&self->job,
                          "Why two runs differed: no launch did when it was run again.");
    else if (is_unlike)
        journal_unchecked(&self->job,
                          "Why read %s is not what the program got on this device, though the "
                          "replays agree. A rare race may be the cause, or a read outside a "
                          "buffer, which --thorough looks for in every launch.",
                          units_count(output_json_number_at(second, "unlike_recording")).text);
    else if (has(second, "varying"))
        journal_unchecked(&self->job,
                          "Why two runs of %s differed: no more did. A rare race may be the cause.",
                          output_json_text_at(second, "varying"));
}

static void compare_devices(struct inquiry *self)
{
    g_autoptr(GPtrArray) avoided = g_ptr_array_new();
    const struct whereabouts *where = self->job.where;
    for (;;) {
        json_auto_t *result = against_run(&self->job, avoided, self->job.timeout_s);
        if (!has(result, "crashed") || !where->is_in_launch || !where->is_on_second ||
            avoided->len == MOST_AVOIDED) {
            if (!has(result, "error") && !has(result, "compared") && has(result, "problem"))
                json_object_set(result, "error", json_object_get(result, "problem"));
            if (has(result, "error"))
                give_up(self, result);
            JSON_ADD(self->report,
                     MEMBER("against", json_incref(json_object_get(result, "devices"))),
                     MEMBER("compared", output_json_number_at(result, "compared")));
            return;
        }
        struct claim claim = claim_of_death("divergence", result);
        journal_add(&self->job,
                    journal_finding(&claim, "runs on the first device, but on the second %s.%s",
                                    output_json_text_at(result, "error"),
                                    has(result, "hung") ? lockstep_advice : ""));
        journal_unchecked(&self->job, "On the second device, the other launches of %s.",
                          claim.culprit.kernel);
        words_addf(avoided, "%s", claim.culprit.kernel);
    }
}

static void hold(struct inquiry *self)
{
    json_auto_t *swept = sweep(self);
    if (has(swept, "error") && self->job.where->is_in_launch && has(swept, "kernel")) {
        struct claim claim = claim_of_death(has(swept, "hung")      ? "hang"
                                            : has(swept, "is_wild") ? "out-of-bounds"
                                                                    : "crash",
                                            swept);
        claim.name = self->job.where->has_argument && !has(swept, "hung") ? "" : NULL;
        claim.argument = self->job.where->argument;
        journal_add(&self->job, JSON_ADD(journal_finding(&claim, "ends the run: %s.",
                                                         output_json_text_at(swept, "error")),
                                         MEMBER("crashed", (bool)!has(swept, "hung"))));
        journal_unchecked(&self->job, "The rest of the run, unwritten memory and nondeterminism.");
        return;
    }
    if (has(swept, "crashed") && !has(swept, "hung") && self->job.where->has_launched)
        output_json_set_text(self->report, "error",
                             words_intern("%s, but not during a launch. An earlier one may have "
                                          "written far outside its memory.",
                                          output_json_text_at(swept, "error")));
    if (has(swept, "error")) {
        give_up(self, swept);
        return;
    }
    pass_on(self, swept, "launches");
    pass_on(self, swept, "reads");
    pass_on(self, swept, "devices");
    if (has(swept, "early_end"))
        output_json_set_text(self->report, "error",
                             words_intern("the trace has only part of the run: %s",
                                          output_json_text_at(swept, "early_end")));
    if (has(swept, "refusal"))
        output_json_set_text(self->report, "error",
                             words_intern("the run cannot be replayed past %s: %s",
                                          words_launches(output_json_number_at(swept, "launches")),
                                          output_json_text_at(swept, "refusal")));
    if (!has(swept, "launches"))
        return;
    tell_limits(self, swept);
    compare_runs(self, swept);
    if (self->job.options->against)
        compare_devices(self);
}

static void add_details(const struct job *job, json_t *findings)
{
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = JSON_ADD(json_array_get(findings, i), FIELD(job->process, pid));
        json_object_del(finding, "ordinal");
        if (i < MOST_LOCATED && journal_severity(finding) == FINDING_FAULT)
            oclgrind_locate(job, finding);
    }
}

json_t *inquiry_hold(const struct verify_options *options, struct ocltrace *trace,
                     const struct ocltrace_process *process)
{
    json_t *findings = json_array(), *unchecked = json_array();
    struct inquiry self = {
        {options, trace, process, options->timeout_s ? options->timeout_s : take_timeout_s(process),
         tmpfile(), tmpfile(), tmpfile(),
         mmap(NULL, sizeof *self.job.where, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
              0),
         g_hash_table_new(NULL, NULL)},
        .report = JSON_NEW(MEMBER("findings", findings), MEMBER("unchecked", unchecked))};
    FILE *files[] = {self.job.journal, self.job.ledger, self.job.digests};
    if (files[0] && files[1] && files[2] && self.job.where != MAP_FAILED) {
        hold(&self);
        journal_read(&self.job, findings, unchecked);
        add_details(&self.job, findings);
    } else {
        output_json_set_text(self.report, "error",
                             words_intern("cannot make a temporary file: %s", g_strerror(errno)));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i])
            fclose(files[i]);
    g_hash_table_unref(self.job.told);
    munmap(self.job.where, sizeof *self.job.where);
    return self.report;
}
