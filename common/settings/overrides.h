/* OCLTRACE_OVERRIDE: rules that change the answers of devices and platforms. */
#pragma once

#include "common/settings/queries.h"
#include "common/settings/rules.h"

enum { OVERRIDE_MOST_NUMBERS = 4 };

enum override_edit { OVERRIDE_SET, OVERRIDE_ADD, OVERRIDE_REMOVE };

/* A rule about the versioned form of a query is kept as one about its text, so the two agree. */
struct override_rule {
    const struct query_kind *query;
    enum override_edit edit;
    const char *prefix;    /* to put before `text` */
    struct rule_name text; /* for a query that answers with text or names */
    size_t count;          /* of numbers, for any other */
    uint64_t numbers[OVERRIDE_MOST_NUMBERS];
};

typedef struct {
    size_t count;
    struct override_rule at[RULES_MOST];
} value_overrides;

bool value_parse_overrides(const char *text, value_overrides *value, struct value_problem *problem);

/* Whether the answer is a list of names, as text or with versions. */
bool overrides_lists_names(const struct query_kind *query);

/* Takes the next name off a list. Its length is 0 at the end. */
struct rule_name overrides_next_name(struct rule_name *list);
