#include "common/settings/rules.h"

#include "common/api/api.h"
#include "common/api/errors.h"
#include "common/api/opencl.h"
#include "common/settings/nearest.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { WORD_BYTES = 96 };

enum { LONGEST_PATTERN = 255 };

bool rule_names(struct rule_name name, const char *kernel)
{
    if (!memchr(name.text, '*', (size_t)name.length) &&
        !memchr(name.text, '?', (size_t)name.length))
        return strncmp(kernel, name.text, (size_t)name.length) == 0 && !kernel[name.length];
    char pattern[LONGEST_PATTERN + 1];
    snprintf(pattern, sizeof pattern, "%.*s", name.length, name.text);
    return fnmatch(pattern, kernel, 0) == 0;
}

bool rules_choose(const value_captures *rules, const char *kernel, uint64_t launch)
{
    for (const struct capture_rule *rule = rules->at; rule < rules->at + rules->count; rule++)
        if (rule_names(rule->kernel, kernel) && launch >= rule->launches.first &&
            launch <= rule->launches.last)
            return true;
    return false;
}

struct rule_name rules_take(const char **text, const char *ends)
{
    const char *start = value_skip_blanks(*text);
    size_t length = strcspn(start, ends);
    *text = start + length;
    while (length && strchr(VALUE_BLANKS, start[length - 1]))
        length--;
    return (struct rule_name){start, (int)length};
}

static void take_word(const char **text, const char *ends, char word[WORD_BYTES])
{
    struct rule_name taken = rules_take(text, ends);
    snprintf(word, WORD_BYTES, "%.*s", taken.length, taken.text);
}

static bool skip(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool take_kernel(const char **text, struct rule_name *kernel, const char *example,
                        struct value_problem *problem)
{
    *kernel = rules_take(text, ":=,;");
    size_t length = (size_t)kernel->length;
    bool is_name = length && !strchr("0123456789", *kernel->text) &&
                   strcspn(kernel->text, "/-" VALUE_BLANKS) >= length &&
                   (length <= LONGEST_PATTERN || strcspn(kernel->text, "*?") >= length);
    return is_name || value_refuse(problem, "'%.*s' is not a kernel's name; expected %s",
                                   kernel->length, kernel->text, example);
}

bool rules_find_next(const char **text)
{
    *text += strspn(*text, ",;" VALUE_BLANKS);
    return **text;
}

bool rules_have_room(size_t count, struct value_problem *problem)
{
    return count < RULES_MOST || value_refuse(problem, "the limit is %d rules", RULES_MOST);
}

bool value_parse_captures(const char *text, value_captures *value, struct value_problem *problem)
{
    static const char example[] = "KERNEL, KERNEL:N or KERNEL:FIRST-LAST, counting from 1";
    for (value->count = 0; rules_find_next(&text); value->count++) {
        struct capture_rule rule;
        char word[WORD_BYTES] = "1";
        if (!rules_have_room(value->count, problem) ||
            !take_kernel(&text, &rule.kernel, example, problem))
            return false;
        if (skip(&text, ':') || skip(&text, '='))
            take_word(&text, ",;", word);
        if (!value_parse_range(word, &rule.launches, problem))
            return value_refuse(problem, "'%s' is not a launch's number; expected %s", word,
                                example);
        value->at[value->count] = rule;
    }
    return value->count || value_refuse(problem, "expected %s", example);
}

static bool read_work_group(const char *word, struct work_group_rule *rule)
{
    if (strcasecmp(word, "auto") == 0)
        return true;
    do {
        uint64_t size = 0;
        word = value_skip_blanks(value_read_integer(value_skip_blanks(word), &size));
        if (!size || size > UINT32_MAX || rule->dimensions == 3)
            return false;
        rule->size[rule->dimensions++] = (size_t)size;
    } while (skip(&word, 'x') || skip(&word, 'X'));
    return !*word;
}

bool value_parse_work_groups(const char *text, value_work_groups *value,
                             struct value_problem *problem)
{
    static const char example[] = "KERNEL=64, KERNEL=16x16, KERNEL=8x8x4 or KERNEL=auto";
    for (value->count = 0; rules_find_next(&text); value->count++) {
        struct work_group_rule rule = {.size = {1, 1, 1}};
        char word[WORD_BYTES] = "";
        if (!rules_have_room(value->count, problem) ||
            !take_kernel(&text, &rule.kernel, example, problem))
            return false;
        if (skip(&text, '=') || skip(&text, ':'))
            take_word(&text, ",;", word);
        if (!read_work_group(word, &rule))
            return value_refuse(problem, "'%s' is not a work-group size; expected %s", word,
                                example);
        value->at[value->count] = rule;
    }
    return value->count || value_refuse(problem, "expected %s", example);
}

static bool read_function(const char *word, unsigned *call, struct value_problem *problem)
{
    const char *names[CALL_COUNT];
    for (size_t i = 0; i < CALL_COUNT; i++)
        names[i] = api_functions[i].name;
    *call = (unsigned)nearest_word(word, names, CALL_COUNT);
    const struct api_function *function = &api_functions[*call];
    if (strcasecmp(word, function->name) != 0)
        return value_refuse(problem, "'%s' is not an OpenCL function; the nearest is %s", word,
                            function->name);
    return function->args[function->arg_count].layout.shape != SHAPE_NOTHING ||
           value_refuse(problem, "%s returns nothing, so it cannot fail", function->name);
}

static bool read_error(const char *word, int32_t *error, struct value_problem *problem)
{
    uint64_t number;
    const char *digits = word + (*word == '-'), *end = value_read_integer(digits, &number);
    if (end != digits && !*end) {
        *error = *word == '-' && number <= INT32_MAX ? -(int32_t)number : 0;
    } else {
        size_t index;
        if (!nearest_constant(word, error_names, error_count, &index))
            return value_refuse(problem, "'%s' is not an OpenCL error; the nearest is %s", word,
                                error_names[index]);
        *error = error_codes[index];
    }
    return *error < 0 ||
           value_refuse(problem, "%s is no error; expected a name or a negative number", word);
}

/* FIRST[..LAST][+[STEP]], as strace has it. */
static bool read_when(const char *word, struct fault_rule *rule, struct value_problem *problem)
{
    rule->when = (value_range){0, 0};
    const char *at = value_read_integer(word, &rule->when.first);
    bool has_last = strncmp(at, "..", 2) == 0;
    if (has_last)
        at = value_read_integer(at + 2, &rule->when.last);
    else
        rule->when.last = *at == '+' ? UINT64_MAX : rule->when.first;
    if (skip(&at, '+'))
        at = value_read_integer(at, &rule->step);
    return (!*at && rule->when.first && rule->when.last >= rule->when.first && rule->step) ||
           value_refuse(problem, "when=%s: expected N, N+, N+STEP or FIRST..LAST, counting from 1",
                        word);
}

static bool take_qualifier(const char **text, struct fault_rule *rule,
                           struct value_problem *problem)
{
    static const char *const keys[] = {"error", "when"};
    struct rule_name key = rules_take(text, "=:,;");
    size_t index;
    char word[WORD_BYTES];
    if (!value_parse_keyword(key.text, (size_t)key.length, keys, 2, &index, problem) ||
        !skip(text, '='))
        return value_refuse(problem, "expected error=NAME or when=N, not '%.*s'", key.length,
                            key.text);
    take_word(text, ":,;", word);
    return index == 0 ? read_error(word, &rule->error, problem) : read_when(word, rule, problem);
}

/* Functions with commas between them share the qualifiers that follow. */
bool value_parse_faults(const char *text, value_faults *value, struct value_problem *problem)
{
    for (value->count = 0; rules_find_next(&text);) {
        size_t first = value->count;
        do {
            char word[WORD_BYTES];
            take_word(&text, ":,;", word);
            if (!rules_have_room(value->count, problem) ||
                !read_function(word, &value->at[value->count++].call, problem))
                return false;
        } while (skip(&text, ','));

        struct fault_rule rule = {.error = CL_OUT_OF_RESOURCES, .when = {1, UINT64_MAX}, .step = 1};
        while (skip(&text, ':'))
            if (!take_qualifier(&text, &rule, problem))
                return false;
        for (size_t i = first; i < value->count; i++) {
            rule.call = value->at[i].call;
            value->at[i] = rule;
        }
    }
    return value->count || value_refuse(problem, "expected FUNCTION[:error=NAME][:when=N]");
}
