/* One launch, a wait, and then another launch with no result read in between. Without the wait,
 * such a round would last as long as its kernel or as the host's part, whichever is longer. */
#include "cmd/check/rule.h"
#include "common/model/histogram.h"
#include "common/model/sync_calls.h"

enum { FEWEST_ROUNDS = 50 };

/* What else the wait may be there for. */
enum purpose { FOR_NOTHING, FOR_UPLOAD, FOR_ORDER };

static const char *const advice[] = {
    [FOR_NOTHING] =
        "An in-order queue runs launches in order by itself. Enqueue them all, and wait "
        "only when the host needs a result.",
    [FOR_UPLOAD] = "Wait only when the host needs a result. An upload that does not block comes "
                   "before each launch, so wait for that alone before you change its memory.",
    [FOR_ORDER] = "The wait may be all that orders the commands, which are not on one in-order "
                  "queue. Put them on one, or link them by wait lists, and then leave it out.",
};

struct round {
    unsigned launches; /* since the last wait or read */
    uint64_t command, kernel_ns;
    int64_t launched_ns, waited_ns;
    uint64_t wait_ns;
    bool is_timed;
    bool blocks;      /* in an upload too, which would then do the waiting */
    const char *wait; /* the function, once the thread has waited for its one launch */
    uint64_t stack;
    uint64_t queue;
    enum purpose purpose;
    bool has_upload; /* since the launch, and so before the next */
};

struct delays {
    uint64_t rounds;
    struct histogram histogram;
};

struct waits {
    GHashTable *delays;       /* by occurrence */
    GHashTable *out_of_order; /* the numbers of such queues */
};

static void begin(struct inspection *in)
{
    *(struct waits *)in->state = (struct waits){g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                                g_hash_table_new(NULL, NULL)};
}

static void take_queue(struct inspection *in, const struct ocltrace_call *call)
{
    const struct ocltrace_value *handle =
        call->function->action == ACTION_CREATE ? &call->result : ocltrace_arg(call, 0);
    const struct object *queue = objects_look_up(in->walk->objects, handle->number);
    if (queue && sync_names_out_of_order(call))
        g_hash_table_add(((struct waits *)in->state)->out_of_order,
                         (void *)(uintptr_t)queue->number);
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    if (call->failed)
        return;
    if (call->function->action != ACTION_WAIT) {
        take_queue(in, call);
        return;
    }
    struct round *round = rule_thread(in, event->thread->number);
    if (round->launches == 1) {
        round->wait = rule_function_name(in, call->function);
        round->waited_ns = call->end_ns;
        round->wait_ns = rule_call_ns(call);
        round->stack = call->stack;
    }
    round->launches = 0;
}

static void count_round(struct inspection *in, const struct round *round, int64_t next_ns)
{
    struct waits *waits = in->state;
    bool is_out_of_order =
        g_hash_table_size(waits->out_of_order) &&
        g_hash_table_contains(waits->out_of_order, (void *)(uintptr_t)round->queue);
    enum purpose purpose = is_out_of_order ? FOR_ORDER : round->purpose;
    struct occurrence_key key = {round->wait, .numbers = {purpose}};
    struct occurrence *seen = rule_count(in, key, round->stack, round->waited_ns);
    struct delays *delays = g_hash_table_lookup(waits->delays, seen);
    if (!delays) {
        delays = g_new0(struct delays, 1);
        g_hash_table_insert(waits->delays, seen, delays);
    }
    delays->rounds++;
    uint64_t round_ns =
        (uint64_t)((round->blocks ? round->waited_ns : next_ns) - round->launched_ns);
    if (round->is_timed)
        histogram_add(&delays->histogram,
                      MIN(round_ns - MIN(round->kernel_ns, round_ns), round->wait_ns), 1);
}

static void enqueued(struct inspection *in, const struct work *work)
{
    struct round *round = rule_thread(in, work->thread);
    if (work->queue != round->queue)
        round->purpose = FOR_ORDER;
    if (work->kind == WORK_KERNEL) {
        if (round->wait)
            count_round(in, round, work->call_end_ns);
        *round = (struct round){round->launches + 1, work->id, .launched_ns = work->call_end_ns,
                                .queue = work->queue,
                                .purpose = round->has_upload ? FOR_UPLOAD : FOR_NOTHING};
    } else if (work->direction == DIRECTION_TO_HOST || work->direction == DIRECTION_MAP) {
        *round = (struct round){.launches = work->blocking ? 0 : 2};
    } else {
        round->blocks |= work->blocking;
        round->has_upload |= work->direction == DIRECTION_TO_DEVICE && !work->blocking;
    }
}

static void finished(struct inspection *in, const struct work *work)
{
    struct round *round = rule_thread(in, work->thread);
    if (work->outcome == WORK_TIMED && work->id == round->command) {
        round->is_timed = true;
        round->kernel_ns = work->duration_ns;
    }
}

/* The median leaves out a first launch's compiling, and the scheduler's accidents. */
static void end(struct inspection *in)
{
    struct waits *waits = in->state;
    g_autoptr(GHashTable) all = waits->delays;
    g_hash_table_unref(waits->out_of_order);
    GHashTableIter each;
    void *seen, *value;
    for (g_hash_table_iter_init(&each, all); g_hash_table_iter_next(&each, &seen, &value);) {
        struct delays *delays = value;
        ((struct occurrence *)seen)->cost_ns +=
            delays->rounds * histogram_percentile(&delays->histogram, 50);
        if (delays->rounds >= FEWEST_ROUNDS && !delays->histogram.weight)
            rule_cannot_judge(in, "The program waits after each launch, but without device times "
                                  "the cost of that is unknown.");
        histogram_clear(&delays->histogram);
    }
}

static bool wants(const struct ocltrace_function *function)
{
    return function->action == ACTION_WAIT || sync_sets_up_queue(function);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    if (seen->most_in_process >= FEWEST_ROUNDS && seen->cost_ns)
        rule_find_waste(report, seen, advice[seen->key.numbers[0]],
                        "%s waited for a single launch %s with nothing read before the next",
                        seen->key.subject, rule_times(seen->count));
}

RULE(.id = "wait-per-launch", .thread_size = sizeof(struct round),
     .state_size = sizeof(struct waits), .begin = begin, .wants = wants, .call = take_call,
     .enqueued = enqueued, .finished = finished, .end = end, .describe = describe)
