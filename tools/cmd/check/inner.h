/* What the walk of the rules, in inspection.c, hands to their report, in report.c. */
#pragma once

#include "cmd/check/rule.h"

/* One rule over the whole trace. */
struct rule_run {
    struct inspection inspection; /* first, so that either pointer converts to the other */
    const struct rule *rule;
    struct check *check;
    GHashTable *index;
    GPtrArray *occurrences;     /* in the order first seen */
    struct occurrence overflow; /* stands in for all beyond the most that are kept */
    GPtrArray *threads;
};

enum { MOST_RULES = 63 };

#define RULE_FUNCTIONS(X) \
    X(begin) X(call) X(note) X(data) X(enqueued) X(finished) X(created) X(released) X(end)
#define RULE_LISTENERS(function) struct rule_run *function[MOST_RULES + 1];

/* For each function, the rules that have it and take part in this walk, and then NULL. */
struct rule_listeners {
    RULE_FUNCTIONS(RULE_LISTENERS)
};

struct check {
    struct pool *pool;
    struct rule_run *runs, *runs_end;
    struct stacks *stacks;
    bool keeps_everything, has_stacks;
    size_t process_count;
    uint64_t zero_realtime_ns; /* 0 while each process has its own clock */
    /* From the first call, and from the first enqueue, to the last call: over all processes.
     * [0] is for rules that read only records, and [1] for those that read totals. */
    uint64_t run_ns[2], working_ns[2];
    uint64_t call_count;
    GPtrArray *warnings; /* interned sentences */
    const char *doubt;

    /* The process that is being read. */
    struct rule_listeners listeners;
    bool has_gap, has_errors;
    struct ending ending;
    int64_t first_ns, first_work_ns, last_ns;
    uint64_t dropped_ns;
    GHashTable *build_stacks;
    const char *function_names[OCLTRACE_MAX_FUNCTIONS];
    uint64_t callers[OCLTRACE_MAX_FUNCTIONS]; /* see choose_callers(); 0 until it is known */

    GPtrArray *findings;
    GPtrArray *entries; /* what each finding was made from */
    uint64_t harmless;  /* findings left out */
};
