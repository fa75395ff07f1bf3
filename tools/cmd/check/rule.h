/* A rule is one file that registers itself. It counts occurrences while the trace is walked, and
 * turns them into findings afterwards:
 *
 *     static void call(struct inspection *in, const struct ocltrace_event *event)
 *     {
 *         if (event->call.function->action == ACTION_MIGRATE)
 *             rule_count(in, (struct occurrence_key){0}, event->call.stack, event->call.end_ns);
 *     }
 *     static void describe(struct report *report, const struct occurrence *seen)
 *     {
 *         rule_find(report, seen, FINDING_NOTE, "Memory moved %s.", rule_times(seen->count));
 *     }
 *     RULE(.id = "migration", .call = call, .describe = describe)
 */
#pragma once

#include "cmd/check/check.h"
#include "model/ending/ending.h"
#include "model/symbols/stacks.h"
#include "output/units.h"
#include "output/words.h"

enum { RULE_FRAMES = 4 };

/* What makes two occurrences the same, together with the top of their stack. Text is interned. */
struct occurrence_key {
    const char *subject, *detail;
    uint64_t numbers[2];
};

/* Every time that one thing was seen, over all processes. */
struct occurrence {
    struct occurrence_key key;
    uint64_t place;      /* a hash of the frames that tell occurrences apart */
    struct stack *stack; /* the first one's */
    uint64_t count;
    bool is_new;              /* the latest rule_count() was its first */
    uint64_t most_in_process; /* of `count` */
    size_t processes;
    const struct ocltrace_process *first_process;
    int64_t first_ns;
    int64_t clock_ns; /* what makes that a time on the clock of check_set_clock() */

    /* The rule's own. */
    uint64_t cost_ns, bytes, excused;
    bool is_confirmed;
    bool is_suspect;   /* waste that is not proved, and so at most a note */
    GString *evidence; /* starts empty */
    const char *advice, *command;

    const struct ocltrace_process *last_process;
    uint64_t in_last_process;
};

/* One rule at work on one process. */
struct inspection {
    const struct walk *walk;
    void *state; /* `state_size` bytes, which start as zeros; or what the rule keeps here itself */
};

struct report;

/* Only `id`, and one of the last two, are required. */
struct rule {
    const char *id;
    size_t state_size, thread_size;

    /* Where calls were dropped, it reads the process's totals, and not the records that are left.
     * A rule that finds faults must. */
    bool reads_totals;
    bool prefers_records; /* it does not where only loops of polls were folded */
    bool may_hide_faults; /* among so many harmless occurrences that the rest are not examined */
    bool leads;           /* its findings come before others of their severity */
    size_t frames;        /* that tell its occurrences apart, if not RULE_FRAMES */
    void (*begin)(struct inspection *in);
    /* If it is given, `call` gets only the calls of these functions, and all that failed. */
    bool (*wants)(const struct ocltrace_function *function);
    void (*call)(struct inspection *in, const struct ocltrace_event *event);
    void (*note)(struct inspection *in, const struct ocltrace_event *event);
    void (*data)(struct inspection *in, const struct data *data);
    void (*enqueued)(struct inspection *in, const struct work *work);
    void (*finished)(struct inspection *in, const struct work *work);
    /* These come before the call that causes them. A release's `call` may be NULL. */
    void (*created)(struct inspection *in, struct object *object, const struct ocltrace_call *call);
    void (*released)(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call);
    void (*end)(struct inspection *in);

    void (*describe)(struct report *report, const struct occurrence *seen);
    void (*describe_all)(struct report *report, const GPtrArray *occurrences);
};

#define RULE(...)                                                \
    __attribute__((constructor)) static void register_rule(void) \
    {                                                            \
        static const struct rule rule = {__VA_ARGS__};           \
        rule_register(&rule);                                    \
    }

void rule_register(const struct rule *rule);

/* ---- While walking ---- */

/* Counts one more, or as many as the event stands for. `stack` is a note's id, or 0. */
struct occurrence *rule_count(struct inspection *in, struct occurrence_key key, uint64_t stack,
                              int64_t time_ns);
struct occurrence *rule_count_many(struct inspection *in, struct occurrence_key key, uint64_t stack,
                                   int64_t time_ns, uint64_t count);

/* The rule's `thread_size` bytes for a thread, which start as zeros. */
void *rule_thread(struct inspection *in, unsigned number);
bool rule_has_thread(const struct inspection *in,
                     unsigned number); /* whether it has asked for them */

const char *rule_function_name(struct inspection *in, const struct ocltrace_function *function);

/* The stack of the call that started a build, once that call has been read; or 0. */
uint64_t rule_build_stack(const struct inspection *in, const struct build *build);

/* Adds a line to the evidence: the call, as `dump` shows it. */
void rule_quote_call(struct inspection *in, struct occurrence *seen,
                     const struct ocltrace_call *call);

/* For a rule's `end`. */
const struct ending *rule_ending(const struct inspection *in);

/* Whether no call is known to be missing so far, so that references can be counted. */
bool rule_sees_every_call(const struct inspection *in);
bool rule_sees_every_release(const struct inspection *in);

/* For a handle that seems released. False, with a remark, if a function that is not recorded may
 * have made or retained an object of its type. */
bool rule_sees_making(struct inspection *in, enum object_type type);

/* Says once that something could not be judged. The sentence is interned. */
void rule_cannot_judge(struct inspection *in, const char *sentence);

/* The same where that could be a fault, so that the trace does not pass. This is a clause. */
void rule_cannot_vouch(struct inspection *in, const char *clause);

static inline uint64_t rule_call_ns(const struct ocltrace_call *call)
{
    return (uint64_t)(call->end_ns - call->start_ns);
}

/* ---- Afterwards ---- */

/* The finding gets the occurrence's evidence, stack and advice. */
G_GNUC_PRINTF(4, 5)
void rule_find(struct report *report, const struct occurrence *seen, enum finding_severity severity,
               const char *format, ...);

/* The same for what is shown only on request. */
G_GNUC_PRINTF(3, 4)
void rule_find_harmless(struct report *report, const struct occurrence *seen, const char *format,
                        ...);

/* The same for what is a fault unless something that the trace lacks excuses it. That is no finding
 * by default, and the trace does not pass, for the reason in the clause. */
void rule_find_unsettled(struct report *report, const struct occurrence *seen, const char *clause,
                         const char *message);

/* Wasted time, which `cost_ns` grades or dismisses. The message goes on with ", which cost...". */
G_GNUC_PRINTF(4, 5)
void rule_find_waste(struct report *report, const struct occurrence *seen, const char *advice,
                     const char *format, ...);

bool rule_shows_everything(const struct report *report);

/* Interned pieces of sentences. */
const char *rule_times(uint64_t count);               /* "once", "1,200 times" */
const char *rule_when(const struct occurrence *seen); /* "twice, first at 0.120345 s" */
const char *rule_noun(enum object_type type);         /* "buffer", "allocation" */
