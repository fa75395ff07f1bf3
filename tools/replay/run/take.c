#include "replay/run/take.h"

#include "common/settings/rules.h"
#include "common/settings/settings.h"
#include "host/probe.h"
#include "output/json.h"
#include "output/message.h"
#include "output/temporary.h"
#include "output/words.h"
#include "replay/capture.h"
#include "replay/isolated.h"
#include "replay/player.h"
#include "replay/run/steps.h"

#include <inttypes.h>
#include <unistd.h>

enum { GUARD_BYTES = 16 << 10 };
enum { LEAST_TIMEOUT_S = 120, TIMEOUT_FACTOR = 10, MOST_TIMEOUT_S = 24 * 3600 };

struct taking {
    value_captures rules;
    size_t open_rules;
    GHashTable *counts; /* of each kernel's launches, as the library counts them */
    uint64_t launches, reads, reads_matching;
    json_t *origins;
};

static void take_launch(struct taking *self, const struct launch *launch)
{
    uint64_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(self->counts, launch->name)) + 1;
    g_hash_table_insert(self->counts, (void *)launch->name, GSIZE_TO_POINTER(number));
    bool is_chosen = rules_choose(&self->rules, launch->name, launch->number);
    if (number != launch->number && (is_chosen || rules_choose(&self->rules, launch->name, number)))
        isolated_fail("user events changed the order of the launches of %s, so launch %" PRIu64
                      " cannot be picked",
                      launch->name, is_chosen ? launch->number : number);
    self->launches += is_chosen;
    if (is_chosen)
        json_array_append_new(self->origins,
                              JSON_NEW(FIELD(launch, name), FIELD(launch, number),
                                       FIELD(&launch->code, program), FIELD(&launch->code, build),
                                       MEMBER("device", launch->kernel->context->device->id)));
    for (size_t i = 0; is_chosen && i < self->rules.count; i++) {
        const struct capture_rule *rule = &self->rules.at[i];
        self->open_rules -= rule->launches.last == number &&
                            rule_names(rule->kernel, launch->name) &&
                            !memchr(rule->kernel.text, '*', (size_t)rule->kernel.length) &&
                            !memchr(rule->kernel.text, '?', (size_t)rule->kernel.length);
    }
}

static bool is_zero(uint8_t byte)
{
    return !byte;
}

static void work(void *context, json_t *result)
{
    const struct take *take = context;
    struct taking self = {.counts = g_hash_table_new(NULL, NULL), .origins = json_array()};
    struct value_problem problem;
    if (!value_parse_captures(take->launches, &self.rules, &problem))
        isolated_fail("%s: %s", take->launches, problem.text);
    self.open_rules = self.rules.count;
    isolated_record(take->path,
                    (const char *[]){settings_table[SETTING_capture].variable, take->launches,
                                     settings_table[SETTING_max_size].variable, "unlimited", NULL});
    g_autoptr(GHashTable) pictured = steps_of_run_pictured(take->trace, take->process);
    /* A launch that overruns is the one that is wanted. A capture has all of an allocation, so
     * bands around that would be part of it. */
    struct player *player = player_new(&(struct player_options){
        take->device, GUARD_BYTES, .spares_allocations = true, .unguarded = pictured});
    struct steps *steps = steps_of_run(take->trace, take->process, NULL);
    for (const struct step *step; self.open_rules && (step = steps_next(steps));) {
        if (step->launch)
            take_launch(&self, step->launch);
        player_run(player, step);
        self.reads += step->kind == STEP_CHECK;
        self.reads_matching +=
            step->kind == STEP_CHECK && player_matches_but_for(player, step, is_zero);
    }
    if (self.open_rules && steps_refusal(steps))
        isolated_fail("%s", steps_refusal(steps));
    if (self.open_rules && !self.launches && steps_account(steps)->early_end)
        isolated_fail("the trace has only part of the run: %s", steps_account(steps)->early_end);
    player_finish(player);
    JSON_ADD(result, FIELD(&self, launches), FIELD(&self, reads), FIELD(&self, reads_matching),
             FIELD(&self, origins), MEMBER("pid", (uint64_t)getpid()),
             MEMBER("devices", json_incref(player->devices)));
    steps_free(steps);
    player_free(player);
    g_hash_table_unref(self.counts);
}

json_t *take_launches(const struct take *take)
{
    return isolated_run(work, (void *)take, take->timeout_s);
}

unsigned take_timeout_s(const struct ocltrace_process *process)
{
    int64_t length_s = MAX(process->exit_ns, process->seen_ns) / 1000 / G_USEC_PER_SEC;
    return (unsigned)CLAMP(TIMEOUT_FACTOR * length_s, LEAST_TIMEOUT_S, MOST_TIMEOUT_S);
}

static void add_origins(GArray *origins, const struct take *take, const json_t *result)
{
    const json_t *list = json_object_get(result, "origins"), *one;
    for (size_t i = 0; (one = json_array_get(list, i)); i++) {
        struct capture_origin origin = {take->trace,
                                        take->process,
                                        output_json_number_at(one, "program"),
                                        output_json_number_at(one, "build"),
                                        output_json_number_at(one, "device"),
                                        output_json_number_at(result, "pid"),
                                        words_intern("%s", output_json_text_at(one, "name")),
                                        output_json_number_at(one, "number")};
        g_array_append_val(origins, origin);
    }
}

/* Returns how many it took, or -1 after saying why it cannot. */
static int64_t take_from(const struct take *take, GArray *origins)
{
    json_auto_t *result = take_launches(take);
    const char *error = json_string_value(json_object_get(result, "error"));
    if (error) {
        message_error("cannot replay the run up to %s: %s", take->launches, error);
        return -1;
    }
    if (origins)
        add_origins(origins, take, result);
    json_int_t launches = json_integer_value(json_object_get(result, "launches"));
    json_int_t wrong = json_integer_value(json_object_get(result, "reads")) -
                       json_integer_value(json_object_get(result, "reads_matching"));
    if (launches && wrong)
        message_warning("%s on the way there differed from the recording, so the inputs may too",
                        words_count((uint64_t)wrong, "read"));
    const json_t *devices = json_object_get(result, "devices"), *device;
    for (size_t i = 0; launches && (device = json_array_get(devices, i)); i++)
        if (!json_is_true(json_object_get(device, "as_recorded")))
            message_warning("the recorded device and driver are not here, so the inputs and the "
                            "output to match are those of %s, and not the recorded ones",
                            output_json_text_at(device, "name"));
    return launches;
}

struct ocltrace *take_and_open(const struct ocltrace *trace, const struct ocltrace_process *only,
                               const char *launches, GArray *origins)
{
    g_autoptr(GError) trouble = NULL;
    g_autofree char *directory = temporary_directory(&trouble);
    if (!directory) {
        message_error("%s", trouble->message);
        return NULL;
    }
    g_autofree char *path = g_build_filename(directory, "launches.oclt", NULL);
    int64_t taken = 0;
    for (size_t i = 0; taken >= 0 && i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        struct take take = {trace, process, launches, NULL, path, take_timeout_s(process)};
        int64_t count = (!only || process == only) && steps_of_run_exist(process)
                            ? take_from(&take, origins)
                            : 0;
        taken = count < 0 ? count : taken + count;
    }
    struct ocltrace_error error;
    struct ocltrace *captures = taken > 0 ? ocltrace_open((const char *[]){path}, 1, &error) : NULL;
    if (!taken)
        message_error("--capture %s matches no launch of the run", launches);
    else if (taken > 0 && !captures)
        message_error("%s", error.text);
    temporary_remove(directory);
    return captures;
}
