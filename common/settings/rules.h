/* The settings whose value is a list of rules about kernels or calls. */
#pragma once

#include "common/settings/values.h"

enum { RULES_MOST = 16 };

/* A part of the setting's own text. */
struct rule_name {
    const char *text;
    int length;
};

typedef struct {
    size_t count;
    struct capture_rule {
        struct rule_name kernel;
        value_range launches;
    } at[RULES_MOST];
} value_captures;

typedef struct {
    size_t count;
    struct work_group_rule {
        struct rule_name kernel;
        unsigned dimensions; /* 0 leaves the size to the driver */
        size_t size[3];      /* 1 beyond the dimensions */
    } at[RULES_MOST];
} value_work_groups;

typedef struct {
    size_t count;
    struct fault_rule {
        unsigned call; /* enum call_id */
        int32_t error;
        value_range when;
        uint64_t step;
    } at[RULES_MOST];
} value_faults;

bool value_parse_captures(const char *text, value_captures *value, struct value_problem *problem);
bool value_parse_work_groups(const char *text, value_work_groups *value,
                             struct value_problem *problem);
bool value_parse_faults(const char *text, value_faults *value, struct value_problem *problem);

/* In a name, * stands for any characters and ? for one. */
bool rule_names(struct rule_name name, const char *kernel);
bool rules_choose(const value_captures *rules, const char *kernel, uint64_t launch);

/* For the parsers. The first steps over separators, and is false at the end of the text. The second
 * takes the text up to one of `ends`, without the blanks around it. */
bool rules_find_next(const char **text);
struct rule_name rules_take(const char **text, const char *ends);
bool rules_have_room(size_t count, struct value_problem *problem);
