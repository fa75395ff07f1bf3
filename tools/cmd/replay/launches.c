#include "cmd/replay/launches.h"

#include "cli/command.h"
#include "cmd/replay/members.h"
#include "cmd/replay/tune.h"
#include "cmd/replay/verdict.h"
#include "output/json.h"
#include "output/message.h"
#include "replay/run/steps.h"

#include <math.h>

static const double least_noise = 0.03;

struct progress {
    const struct launches_request *request;
    json_t *replays;
    size_t passed_over, matching, unedited;
    int status;
};

static json_t *describe(const struct capture *capture)
{
    const char *global = tune_size_text(capture->global, capture->dimensions);
    const char *local = tune_size_text(capture->local, capture->dimensions);
    return JSON_NEW(FIELD(capture, kernel), FIELD(capture, launch),
                    FIELD(capture->catalog->process, pid), MEMBER("global", global),
                    MEMBER("local", local),
                    MEMBER("recorded_on", capture->device ? capture->device->name : NULL));
}

/* How far the same code moves: within one process, and in a second one. */
static double noise_of(const struct replay_run *run, const json_t *result)
{
    json_auto_t *again = replay_run_perform(run);
    double longest = MAX(real_at(result, "median_ns"), real_at(again, "median_ns"));
    double least = real_at(result, "least_ns");
    if (real_at(again, "least_ns") > 0)
        least = MIN(least, real_at(again, "least_ns"));
    return longest / least - 1;
}

static void add_original(json_t *replay, const struct replay_run *changed)
{
    struct replay_run run = *changed;
    run.request.changes = (struct changes){0};
    json_t *original = replay_run_perform(&run);
    double speedup = real_at(original, "median_ns") / real_at(replay, "median_ns");
    json_object_set_new(replay, "original", original);
    if (speedup <= 0)
        return;
    double noise = fmax(least_noise, fmax(noise_of(changed, replay), noise_of(&run, original)));
    JSON_ADD(replay, MEMBER("speedup", speedup), MEMBER("noise", noise),
             MEMBER("is_clear", (bool)(MAX(speedup, 1 / speedup) - 1 > noise)));
}

static json_t *replay_one(const struct capture *capture, struct progress *progress)
{
    json_t *replay = describe(capture);
    if (capture->problem) {
        g_autofree char *error = g_strconcat("it was not captured: ", capture->problem, NULL);
        output_json_set_text(replay, "error", error);
        return replay;
    }
    struct replay_run run = progress->request->model;
    const struct changes *changes = &run.request.changes;
    run.capture = capture;
    memcpy(run.local, capture->local, sizeof run.local);
    gint64 began_us = g_get_monotonic_time();
    json_object_update_new(replay, replay_run_perform(&run));
    gint64 took_us = g_get_monotonic_time() - began_us;
    if (json_object_get(replay, "error"))
        return replay;
    if (holds(replay, "is_edited") || changes_have_options(changes)) {
        add_original(replay, &run);
    } else if (changes->source) {
        progress->unedited++;
        output_json_set_text(replay, "unedited", changes->source);
    }
    if (progress->request->tunes && holds(replay, "matches"))
        json_object_set_new(replay, "tuning", tune_search(run, replay, took_us));
    return replay;
}

static int status_of(const json_t *replay)
{
    if (json_object_get(replay, "error"))
        return json_object_get(replay, "crashed") ? STATUS_DOES_NOT_HOLD : STATUS_TROUBLE;
    return holds(replay, "matches") ? STATUS_OK : STATUS_DOES_NOT_HOLD;
}

static const struct capture_origin *find_origin(const GArray *origins,
                                                const struct capture *capture)
{
    if (!origins)
        return NULL;
    EACH_VAL(const struct capture_origin, origin, origins)
        if (origin->taker == capture->catalog->process->pid && origin->launch == capture->launch &&
            g_str_equal(origin->kernel, capture->kernel))
            return origin;
    return NULL;
}

static void replay_process(const struct ocltrace *trace, size_t index, struct progress *progress)
{
    const value_captures *chosen = &progress->request->chosen;
    struct ocltrace_facts *facts = ocltrace_facts_open(ocltrace_process(trace, index));
    struct catalog *catalog = catalog_new(facts);
    const GPtrArray *captures = capture_gather(trace, facts, catalog);
    EACH_PTR(struct capture, capture, captures) {
        if (chosen->count && !rules_choose(chosen, capture->kernel, capture->launch)) {
            progress->passed_over++;
            continue;
        }
        capture->origin = find_origin(progress->request->origins, capture);
        json_t *replay = replay_one(capture, progress);
        progress->status = MAX(progress->status, status_of(replay));
        progress->matching += status_of(replay) == STATUS_OK;
        if (!progress->request->is_json)
            verdict_print(replay);
        json_array_append_new(progress->replays, replay);
    }
    catalog_unref(catalog);
    ocltrace_facts_close(facts);
}

size_t launches_count(const struct ocltrace *trace, const value_captures *chosen)
{
    size_t count = 0;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        struct ocltrace_facts *facts = ocltrace_facts_open(ocltrace_process(trace, i));
        for (size_t n = 0; n < ocltrace_note_count(facts, "capture"); n++) {
            const struct ocltrace_note *note = ocltrace_note(facts, "capture", n);
            count += !chosen->count || rules_choose(chosen, ocltrace_text(note, "kernel"),
                                                    ocltrace_number(note, "launch"));
        }
        ocltrace_facts_close(facts);
    }
    return count;
}

int launches_replay(const struct ocltrace *trace, const struct launches_request *request)
{
    struct progress progress = {request, .replays = json_array()};
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        replay_process(trace, i, &progress);

    size_t count = json_array_size(progress.replays);
    json_auto_t *report = JSON_ADD(output_json_report(), FIELD(&progress, replays));
    if (!count && progress.passed_over)
        message_error("--capture matches none of the trace's %zu captures", progress.passed_over);
    else if (!count)
        message_error(
            "%s",
            steps_of_run_why_none(trace)
                ?: "the trace holds no captured launch, and no work with its data; record with "
                   "`ocltrace run --data -- COMMAND`, or with `--capture KERNEL`");
    else if (request->is_json)
        output_json_print(stdout, json_incref(report));
    else if (count > 1)
        text_heading(stdout, "%zu of %zu launches match.", progress.matching, count);
    if (request->tunes && progress.status == STATUS_DOES_NOT_HOLD)
        message_note("only a launch whose output matches is tuned; see --tolerance");
    if (count && progress.unedited == count)
        message_error("%s holds no edit to the code that was replayed",
                      request->model.request.changes.source);
    return count && progress.unedited < count ? progress.status : STATUS_TROUBLE;
}
