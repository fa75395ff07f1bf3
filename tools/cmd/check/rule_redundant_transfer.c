/* Uploads of what the device already has. The model finds them, for the summary too. */
#include "cmd/check/rule.h"

#include "model/needless/needless.h"
#include "output/rerun.h"

struct state {
    struct needless_search *search;
    struct consumer model;
};

static void found(void *context, const struct walk *walk, const struct needless *needless)
{
    struct occurrence_key key = {
        needless->name,
        .numbers = {needless->key.kind * 2 + needless->is_proved, needless->key.size}};
    struct occurrence *seen =
        rule_count_many(context, key, needless->key.stack, needless->first_ns, needless->count);
    seen->bytes += needless->bytes;
    seen->cost_ns += needless->cost_ns;
    seen->excused += needless->has_others;
    seen->is_suspect = !needless->is_proved;
    if (seen->is_new && seen->is_suspect)
        seen->command = rerun_command(walk->process, CHANGES({SETTING_data, NULL}));
}

static void begin(struct inspection *in)
{
    struct state *state = in->state;
    state->search = needless_new(found, in, NULL);
    state->model = needless_consumer(state->search);
    state->model.begin(state->search, in->walk);
}

static void take_data(struct inspection *in, const struct data *data)
{
    struct state *state = in->state;
    state->model.data(state->search, in->walk, data);
}

static void enqueued(struct inspection *in, const struct work *work)
{
    struct state *state = in->state;
    state->model.enqueued(state->search, in->walk, work);
}

static void finished(struct inspection *in, const struct work *work)
{
    struct state *state = in->state;
    state->model.finished(state->search, in->walk, work);
}

static void created(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    struct state *state = in->state;
    state->model.observer.created(object, call, state->search);
}

static void released(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    struct state *state = in->state;
    state->model.observer.released(object, call, state->search);
}

static void end(struct inspection *in)
{
    struct state *state = in->state;
    state->model.end(state->search, in->walk);
    needless_free(state->search);
    if (data_coverage(in->walk->facts).end_reason)
        rule_cannot_judge(in, "The trace's data ends early, and later transfers are not compared.");
}

static void describe(struct report *report, const struct occurrence *seen)
{
    struct needless all = {.key.kind = seen->key.numbers[0] / 2,
                           .is_proved = !seen->is_suspect,
                           .name = seen->key.subject,
                           .has_others = seen->excused,
                           .count = seen->count,
                           .bytes = seen->bytes};
    if (seen->most_in_process >= NEEDLESS_FEWEST)
        rule_find_waste(report, seen, needless_advice(&all), "%s", needless_message(&all));
}

RULE(.id = "redundant-transfer", .state_size = sizeof(struct state), .begin = begin,
     .data = take_data, .enqueued = enqueued, .finished = finished, .created = created,
     .released = released, .end = end, .describe = describe)
