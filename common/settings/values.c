#include "common/settings/values.h"

#include "common/api/opencl.h"
#include "common/settings/nearest.h"
#include "ocltrace/vocabulary.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

struct unit {
    const char *names; /* each between spaces */
    double factor;
};

bool value_refuse(struct value_problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem->text, sizeof problem->text, format, arguments);
    va_end(arguments);
    return false;
}

const char *value_skip_blanks(const char *text)
{
    return text + strspn(text, VALUE_BLANKS);
}

static void copy_word(char *word, size_t room, const char *text, size_t length)
{
    for (; length && strchr(VALUE_BLANKS, *text); length--)
        text++;
    while (length && strchr(VALUE_BLANKS, text[length - 1]))
        length--;
    snprintf(word, room, "%.*s", (int)length, text);
    for (; *word; word++)
        if (*word >= 'A' && *word <= 'Z')
            *word = (char)(*word - 'A' + 'a');
}

bool value_parse_keyword(const char *text, size_t length, const char *const *words, size_t count,
                         size_t *index, struct value_problem *problem)
{
    char word[64];
    copy_word(word, sizeof word, text, length);
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(word, words[*index]) == 0)
            return true;
    return value_refuse(problem, "'%s' is not valid; the nearest is '%s'", word,
                        words[nearest_word(word, words, count)]);
}

bool value_parse_flag(const char *text, value_flag *value, struct value_problem *problem)
{
    static const char *const words[] = {"0", "1", "no", "yes", "off", "on", "false", "true"};
    size_t index;
    if (!value_parse_keyword(text, strlen(text), words, COUNT(words), &index, problem))
        return value_refuse(problem, "expected 1 or 0");
    *value = index % 2;
    return true;
}

bool value_parse_timing(const char *text, value_timing *value, struct value_problem *problem)
{
    static const char *const words[] = {"auto", "all", "sampled", "off", "inside"};
    size_t index;
    if (!value_parse_keyword(text, strlen(text), words, COUNT(words), &index, problem))
        return false;
    *value = (value_timing)index;
    return true;
}

bool value_parse_device_type(const char *text, value_device_type *value,
                             struct value_problem *problem)
{
    static const char *const words[] = {"gpu", "cpu", "accelerator"};
    static const value_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU,
                                              CL_DEVICE_TYPE_ACCELERATOR};
    size_t index;
    if (!value_parse_keyword(text, strlen(text), words, COUNT(words), &index, problem))
        return false;
    *value = types[index];
    return true;
}

bool value_parse_classes(const char *text, value_classes *value, struct value_problem *problem)
{
    static const char separators[] = "," VALUE_BLANKS;
    *value = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        size_t length = strcspn(text, separators), index;
        if (!value_parse_keyword(text, length, api_class_words, CLASS_COUNT, &index, problem))
            return false;
        *value |= 1U << index;
        text += length;
    }
    return *value || value_refuse(problem, "expected classes, such as launch,transfer");
}

bool value_parse_text(const char *text, value_text *value, struct value_problem *problem)
{
    *value = text;
    return *value_skip_blanks(text) || value_refuse(problem, "the value is blank");
}

bool value_parse_path_pattern(const char *text, value_path_pattern *value,
                              struct value_problem *problem)
{
    for (const char *at = strchr(text, '%'); at; at = strchr(at + 2, '%'))
        if (!at[1] || !strchr("pnhr%", at[1]))
            return value_refuse(problem, "%.2s is not one of %%p, %%n, %%h, %%r and %%%%", at);
    return value_parse_text(text, value, problem);
}

/* The library parses its settings as it is loaded and again when it reports on them. The program
 * may have changed directory in between, so the first answer stands. */
bool value_parse_directory(const char *text, value_directory *value, struct value_problem *problem)
{
    static char typed[PATH_MAX], resolved[PATH_MAX];
    static int error;
    if (strcmp(text, typed) != 0) {
        char inside[PATH_MAX + sizeof "/."];
        snprintf(typed, sizeof typed, "%s", text);
        snprintf(inside, sizeof inside, "%s/.", typed);
        error = realpath(inside, resolved) && access(resolved, R_OK | X_OK) == 0 ? 0 : errno;
    }
    *value = resolved;
    return !error || value_refuse(problem, "expected a directory: %s", strerror(error));
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

const char *value_read_integer(const char *text, uint64_t *value)
{
    const char *at = text;
    uint64_t sum = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(sum, 10, &sum) || __builtin_add_overflow(sum, *at - '0', &sum))
            return text;
    if (at != text)
        *value = sum;
    return at;
}

static bool read_quantity(const char *text, const struct unit *units, uint64_t *value)
{
    uint64_t whole = 0;
    const char *start = value_skip_blanks(text), *at = value_read_integer(start, &whole);
    double number = (double)whole;
    if (at[0] == '.' && is_digit(at[1])) {
        double place = 0.1;
        for (at++; is_digit(*at); at++) {
            number += (*at - '0') * place;
            place /= 10;
        }
    }

    char word[16], spaced[sizeof word + 2];
    copy_word(word, sizeof word, at, strlen(at));
    snprintf(spaced, sizeof spaced, " %s ", word);
    while (units->names && !strstr(units->names, spaced))
        units++;
    number = number * units->factor + 0.5;
    if (at == start || !units->names || strchr(word, ' ') || number >= (double)INT64_MAX)
        return false;
    *value = (uint64_t)number;
    return true;
}

bool value_parse_size(const char *text, value_size *value, struct value_problem *problem)
{
    static const struct unit units[] = {
        {"  b ", 1},
        {" k kb kib ", 0x1p10},
        {" m mb mib ", 0x1p20},
        {" g gb gib ", 0x1p30},
        {" t tb tib ", 0x1p40},
        {0},
    };
    if (!read_quantity(text, units, value))
        return value_refuse(problem, "expected a size, such as 512M or 1.5G");
    return *value >= VALUE_SMALLEST_SIZE ||
           value_refuse(problem, "the smallest size is %dK", VALUE_SMALLEST_SIZE >> 10);
}

bool value_parse_duration(const char *text, value_duration *value, struct value_problem *problem)
{
    static const struct unit units[] = {
        {" ns ", 1},       {" us \xc2\xb5s ", 1e3}, {" ms ", 1e6}, {"  s sec ", 1e9},
        {" m min ", 60e9}, {" h ", 3600e9},         {0},
    };
    return read_quantity(text, units, value) ||
           value_refuse(problem, "expected a time, such as 500ms, 1.5s or 2min");
}

bool value_parse_range(const char *text, value_range *value, struct value_problem *problem)
{
    *value = (value_range){1, UINT64_MAX};
    const char *at = value_skip_blanks(value_read_integer(value_skip_blanks(text), &value->first));
    if (*at == '-' || *at == ':')
        at = value_skip_blanks(value_read_integer(value_skip_blanks(at + 1), &value->last));
    else
        value->last = value->first;
    if (*at || !strpbrk(text, "0123456789") || value->first < 1 || value->last < value->first)
        return value_refuse(problem, "expected numbers from 1 up, such as 100-200, 100- or -200");
    return true;
}
