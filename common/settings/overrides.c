#include "common/settings/overrides.h"

#include "common/api/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXAMPLE "QUERY=VALUE, as in 'CL_DEVICE_VERSION=OpenCL 3.0'"

enum { WORD_BYTES = 96 };

bool overrides_lists_names(const struct query_kind *query)
{
    const struct query_pair *pair = queries_pair(query->value);
    return query->form == QUERY_NAME_VERSION || (pair && !pair->prefix);
}

static struct rule_name next_part(struct rule_name *list, const char *separators)
{
    const char *start = list->text, *end = start + list->length;
    while (start < end && strchr(separators, *start))
        start++;
    const char *stop = start;
    while (stop < end && !strchr(separators, *stop))
        stop++;
    *list = (struct rule_name){stop, (int)(end - stop)};
    return (struct rule_name){start, (int)(stop - start)};
}

struct rule_name overrides_next_name(struct rule_name *list)
{
    return next_part(list, ",;" VALUE_BLANKS);
}

static bool read_plain_number(const char *word, uint64_t *number)
{
    if (strncasecmp(word, "0x", 2) != 0) {
        const char *end = value_read_integer(word, number);
        return (end != word && !*end) || value_read_size(word, number);
    }
    char *end;
    *number = strtoull(word, &end, 16);
    return !*end && end - word <= 2 + 16;
}

static bool read_number(const struct query_kind *query, const char *word, uint64_t *number,
                        struct value_problem *problem)
{
    uint32_t version;
    const char *rest;
    bool is_true;
    switch (query->form) {
    case QUERY_BOOL:
        if (!value_parse_flag(word + (strncasecmp(word, "CL_", 3) ? 0 : 3), &is_true, problem))
            return value_refuse(problem, "%s takes true or false, not '%s'", query->name, word);
        *number = is_true;
        return true;
    case QUERY_VERSION:
        rest = queries_read_version(word, &version);
        *number = version;
        return (rest && !*rest) ||
               value_refuse(problem, "%s takes a version such as 3.0, not '%s'", query->name, word);
    default:
        if (read_plain_number(word, number))
            return query->width == sizeof *number || *number <= UINT32_MAX ||
                   value_refuse(problem, "%s is too large for %s", word, query->name);
        if (query->group)
            return queries_constant(query->group, word, number, problem);
        return value_refuse(problem, "%s takes a number such as 256, 0x10de or 8G, not '%s'",
                            query->name, word);
    }
}

/* Commas separate the elements of a list, and bars the flags of one element. */
static bool read_numbers(struct override_rule *rule, struct value_problem *problem)
{
    const struct query_kind *query = rule->query;
    size_t most = query->is_list ? OVERRIDE_MOST_NUMBERS : 1;
    struct rule_name elements = rule->text, element, part;
    while ((element = next_part(&elements, ",")).length) {
        if (rule->count == most)
            return value_refuse(problem, "%s takes at most %zu value%s here", query->name, most,
                                most > 1 ? "s" : "");
        uint64_t *sum = &rule->numbers[rule->count++], number = 0;
        while ((part = next_part(&element, query->form == QUERY_FLAGS ? "|" : ",")).length) {
            char word[WORD_BYTES];
            snprintf(word, sizeof word, "%.*s", part.length, part.text);
            value_strip(word);
            if (!read_number(query, word, &number, problem))
                return false;
            *sum |= number;
        }
    }
    return rule->count || value_refuse(problem, "%s needs a value", query->name);
}

static bool check_names(const struct override_rule *rule, struct value_problem *problem)
{
    struct rule_name list = rule->text, name = overrides_next_name(&list);
    if (!name.length && rule->edit != OVERRIDE_SET)
        return value_refuse(problem, "%s needs a name after the =", rule->query->name);
    for (; name.length; name = overrides_next_name(&list))
        if (name.length >= CL_NAME_VERSION_MAX_NAME_SIZE ||
            memchr(name.text, '=', (size_t)name.length))
            return value_refuse(problem,
                                "'%.80s' is not a name for %s; separate rules with semicolons",
                                name.text, rule->query->name);
    return true;
}

static bool read_value(struct override_rule *rule, struct value_problem *problem)
{
    const struct query_kind *query = rule->query;
    const struct query_pair *pair = queries_pair(query->value);
    bool has_names = overrides_lists_names(query);
    if (query->form == QUERY_OTHER)
        return value_refuse(problem, "%s is not text or a number, so it cannot be overridden",
                            query->name);
    if (query->value == CL_DEVICE_OPENCL_C_ALL_VERSIONS)
        return value_refuse(problem, "%s follows CL_DEVICE_OPENCL_C_VERSION; override that",
                            query->name);
    if (rule->edit != OVERRIDE_SET && !has_names && (query->form != QUERY_FLAGS || query->is_list))
        return value_refuse(problem,
                            "%s is no list of names or flags, so it takes only =", query->name);
    if (has_names ? !check_names(rule, problem)
                  : query->form != QUERY_TEXT && !read_numbers(rule, problem))
        return false;
    if (pair && pair->prefix && query->form == QUERY_TEXT &&
        !queries_version_in(pair, rule->text.text))
        return value_refuse(problem, "%s must open as in '%s3.0'", query->name, pair->prefix);
    if (pair && pair->versioned == query->value) {
        rule->query = queries_find(pair->text);
        rule->prefix = pair->prefix ? pair->prefix : "";
    }
    return true;
}

/* In a file of variables no shell takes away the quotes of NAME="a b". */
static struct rule_name without_quotes(struct rule_name text)
{
    bool is_quoted =
        text.length > 1 && strchr("\"'", *text.text) && text.text[text.length - 1] == *text.text;
    return is_quoted ? (struct rule_name){text.text + 1, text.length - 2} : text;
}

static bool take_rule(const char **text, struct override_rule *rule, struct value_problem *problem)
{
    char word[WORD_BYTES];
    struct rule_name name = rules_take(text, "+-=;");
    snprintf(word, sizeof word, "%.*s", name.length, name.text);
    *rule = (struct override_rule){.prefix = ""};
    if (**text == '+' || **text == '-')
        rule->edit = *(*text)++ == '+' ? OVERRIDE_ADD : OVERRIDE_REMOVE;
    if (**text != '=' || !*word)
        return value_refuse(problem, "expected " EXAMPLE);
    ++*text;
    rule->text = without_quotes(rules_take(text, ";"));
    return (rule->query = queries_named(word, problem)) && read_value(rule, problem);
}

bool value_parse_overrides(const char *text, value_overrides *value, struct value_problem *problem)
{
    for (value->count = 0; rules_find_next(&text); value->count++)
        if (!rules_have_room(value->count, problem) ||
            !take_rule(&text, &value->at[value->count], problem))
            return false;
    return value->count || value_refuse(problem, "expected " EXAMPLE);
}
