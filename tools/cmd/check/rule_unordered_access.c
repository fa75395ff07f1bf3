/* Commands that touch the same memory, where one writes and the calls do nothing to order them. The
 * model finds those that meet, for the totals too, and their sources tell here what comes of it. */
#include "cmd/check/conflict.h"
#include "cmd/check/rule.h"
#include "common/model/sync_calls.h"
#include "model/source/sources.h"

#include <inttypes.h>

struct races {
    struct meetings *meetings; /* NULL if there can be none, and in a walk of the totals */
    struct sources sources;
    const struct unrecorded *unseen; /* the first function that may order commands, or NULL */
};

static const char TOO_MANY[] = "calls were dropped, and commands that nothing orders met in more "
                               "different ways than the totals keep";

/* The numbers of an occurrence's key are its enum conflict, and these. */
enum { ON_ONE_QUEUE = 1, AFTER_UNSEEN = 2 };

static const char *name_of(struct inspection *in, const struct touch *touch)
{
    const struct kernel *kernel = catalog_kernel(in->walk->catalog, touch->kernel_id);
    const struct ocltrace_function *function =
        ocltrace_function(in->walk->facts, (unsigned)touch->function);
    return kernel ? kernel->name : function ? rule_function_name(in, function) : "A command";
}

/* A kernel's source is read only once its launch meets another command. */
static struct footprint footprint_of(struct inspection *in, const struct touch *touch)
{
    struct races *races = in->state;
    if (!(touch->flags & TOUCH_LAUNCH))
        return conflict_transfer(touch);
    return conflict_launch(touch,
                           sources_parameters(&races->sources, in->walk->process,
                                              catalog_kernel(in->walk->catalog, touch->kernel_id)));
}

static void quote(struct inspection *in, GString *text, const struct meeting *meeting, int which)
{
    const struct touch *touch = which ? &meeting->key.later : &meeting->key.earlier;
    struct footprint footprint = footprint_of(in, touch);
    const char *verb = footprint.writes      ? "writes"
                       : footprint.may_write ? "may write"
                       : footprint.uses      ? "reads"
                                             : "may read";
    g_string_append_printf(text, "%.6f %s on queue#%" PRIu64 " %s %s#%" PRIu64,
                           (double)meeting->times_ns[which] / 1e9, name_of(in, touch),
                           meeting->queues[which], verb, object_type_words[meeting->storage_type],
                           meeting->storage_number);
    if (touch->flags & TOUCH_LAUNCH)
        g_string_append_printf(text, " (argument %" PRIu64 ")", touch->argument);
    if (footprint.bounds.end != UINT64_MAX)
        g_string_append_printf(text, ", within bytes %" PRIu64 " to %" PRIu64,
                               footprint.bounds.start, footprint.bounds.end - 1);
    g_string_append_c(text, '\n');
}

static const char *advise(const struct races *races, const struct occurrence_key *key)
{
    const char *doubt =
        key->numbers[1] & AFTER_UNSEEN
            ? words_intern("This is no fault if %s, which is not recorded, orders them. ",
                           races->unseen->name)
        : key->numbers[0] == CONFLICT_PROVED
            ? ""
            : "The trace does not show which bytes each touches, so this is no fault if they keep "
              "apart. ";
    return words_intern("%sPut the first one's event in the second one's wait list, or %s.", doubt,
                        key->numbers[1] & ON_ONE_QUEUE ? "a barrier between them"
                                                       : "finish the first one's queue in between");
}

static uint64_t *judge(void *context, const struct meeting *meeting)
{
    struct inspection *in = context;
    const struct races *races = in->state;
    const struct touch *earlier = &meeting->key.earlier, *later = &meeting->key.later;
    struct footprint first = footprint_of(in, earlier), second = footprint_of(in, later);
    enum conflict forth = conflict_between(&first, &second),
                  back = conflict_between(&second, &first);
    if (!forth && !back)
        return NULL;
    bool is_after_unseen = races->unseen && meeting->times_ns[1] >= races->unseen->time_ns;
    struct occurrence_key key = {
        name_of(in, back > forth ? later : earlier),
        name_of(in, back > forth ? earlier : later),
        {MAX(forth, back),
         (meeting->key.shares_queue ? ON_ONE_QUEUE : 0U) | (is_after_unseen ? AFTER_UNSEEN : 0U)}};
    struct occurrence *seen =
        rule_count_many(in, key, meeting->key.stack, meeting->times_ns[1], meeting->count);
    if (seen->is_new) { /* or all the earlier ones were taken back */
        int oldest = meeting->times_ns[1] < meeting->times_ns[0];
        seen->first_ns = meeting->times_ns[1];
        g_string_truncate(seen->evidence, 0);
        quote(in, seen->evidence, meeting, oldest);
        quote(in, seen->evidence, meeting, !oldest);
        seen->advice = advise(races, &key);
    }
    return &seen->count;
}

/* Without their ranges, all that can be told is whether some could have been a fault. */
static void judge_mixed(struct inspection *in, const struct meeting *meeting)
{
    struct footprint first = footprint_of(in, &meeting->key.earlier),
                     second = footprint_of(in, &meeting->key.later);
    if (conflict_may_be_proved(&first, &second) || conflict_may_be_proved(&second, &first))
        rule_cannot_vouch(in, TOO_MANY);
}

static void begin(struct inspection *in)
{
    struct races *races = in->state;
    const struct walk *walk = in->walk;
    races->unseen = catalog_unseen_maker(walk->catalog, OBJECT_EVENT);
    if (walk->has_choices)
        races->meetings = meetings_new(walk->objects, walk->accesses, UINT64_MAX, judge, in);
}

static bool has_calls(struct inspection *in)
{
    if (!rule_sees_every_call(in))
        rule_cannot_judge(in, "Races between commands are not judged, since calls are missing.");
    return rule_sees_every_call(in);
}

static bool wants(const struct ocltrace_function *function)
{
    return sync_effect_of(function) != SYNC_NONE;
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct races *races = in->state;
    if (races->meetings && !event->call.failed)
        meetings_take_call(races->meetings, &event->call);
}

static void enqueued(struct inspection *in, const struct work *work)
{
    const struct races *races = in->state;
    if (races->meetings && has_calls(in))
        meetings_add(races->meetings, in->walk->call, work);
}

static void created(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    const struct races *races = in->state;
    if (races->meetings)
        meetings_created(races->meetings, object, call);
}

static void released(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call G_GNUC_UNUSED)
{
    const struct races *races = in->state;
    if (races->meetings)
        meetings_released(races->meetings, object);
}

static void end(struct inspection *in)
{
    struct races *races = in->state;
    const struct digest *totals = in->walk->totals;
    if (totals && totals->meetings.count && has_calls(in)) {
        if (totals->run.unkept_meetings)
            rule_cannot_vouch(in, TOO_MANY);
        EACH_ROW(const struct meeting, meeting, &totals->meetings) {
            if (meeting->count && meeting->key.is_mixed)
                judge_mixed(in, meeting);
            else if (meeting->count)
                judge(in, meeting);
        }
    }
    g_clear_pointer(&races->meetings, meetings_free);
    sources_clear(&races->sources);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    enum conflict conflict = (enum conflict)seen->key.numbers[0];
    bool is_after_unseen = seen->key.numbers[1] & AFTER_UNSEEN;
    const char *message = words_intern(
        "%s %s memory that %s uses %s, with nothing %sto order them, %s.", seen->key.subject,
        conflict == CONFLICT_PROVED ? "writes" : "may write",
        seen->key.subject == seen->key.detail ? words_intern("another %s", seen->key.detail)
                                              : seen->key.detail,
        seen->key.numbers[1] & ON_ONE_QUEUE ? "on the same out-of-order queue" : "on another queue",
        is_after_unseen ? "in the trace " : "", rule_when(seen));
    if (is_after_unseen && conflict == CONFLICT_PROVED)
        rule_find_unsettled(report, seen,
                            "two commands race, unless a function that is not recorded orders them",
                            message);
    else if (is_after_unseen || conflict == CONFLICT_POSSIBLE)
        rule_find_harmless(report, seen, "%s", message);
    else
        rule_find(report, seen, conflict == CONFLICT_PROVED ? FINDING_FAULT : FINDING_WARNING, "%s",
                  message);
}

static bool is_outdone(const struct occurrence *seen, const struct occurrence *other)
{
    const struct occurrence_key *a = &seen->key, *b = &other->key;
    return other->count && b->numbers[0] > a->numbers[0] && b->numbers[1] == a->numbers[1] &&
           seen->place == other->place &&
           ((a->subject == b->subject && a->detail == b->detail) ||
            (a->subject == b->detail && a->detail == b->subject));
}

/* Two commands can meet in several buffers, and the worst of that is enough. */
static void describe_all(struct report *report, const GPtrArray *occurrences)
{
    EACH_PTR(const struct occurrence, seen, occurrences) {
        bool is_told = seen->count;
        EACH_PTR(const struct occurrence, other, occurrences)
            is_told &= !is_outdone(seen, other);
        if (is_told)
            describe(report, seen);
    }
}

RULE(.id = "unordered-access", .state_size = sizeof(struct races), .reads_totals = true,
     .prefers_records = true, .may_hide_faults = true, .begin = begin, .wants = wants,
     .call = take_call, .enqueued = enqueued, .created = created, .released = released, .end = end,
     .describe_all = describe_all)
