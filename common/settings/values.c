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

/* In `"a" "b"`, the quotes belong to the words. */
static bool unquote(char *text, const char *opening, const char *closing)
{
    if (strncmp(text, opening, strlen(opening)) != 0)
        return false;
    char *inside = text + strlen(opening), *end = strstr(inside, closing);
    if (!end || end[strlen(closing)])
        return false;
    *end = '\0';
    memmove(text, inside, strlen(inside) + 1);
    return true;
}

void value_strip(char *text)
{
    do {
        const char *start = value_skip_blanks(text);
        size_t length = strlen(start);
        while (length && strchr(VALUE_BLANKS, start[length - 1]))
            length--;
        memmove(text, start, length);
        text[length] = '\0';
    } while (unquote(text, "\"", "\"") || unquote(text, "'", "'") ||
             unquote(text, "\u201c", "\u201d") || unquote(text, "\u2018", "\u2019"));
}

const char *value_home_of(const char *path)
{
    const char *home =
        path[0] == '~' && (!path[1] || path[1] == '/') ? secure_getenv("HOME") : NULL;
    return home && *home ? home : NULL;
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

/* The library parses its settings as it is loaded and again when it reports on them. The program
 * may have changed its variables or its directory in between, so the first answer for a path
 * stands. */
static const char *in_home(const char *pattern)
{
    static char typed[PATH_MAX], expanded[3 * PATH_MAX];
    const char *home = value_home_of(pattern);
    if (!home || strlen(home) >= PATH_MAX || strlen(pattern) >= PATH_MAX)
        return pattern;
    if (strcmp(pattern, typed) != 0) {
        char *at = expanded;
        for (; *home; home++)
            at = mempcpy(at, *home == '%' ? "%%" : home, *home == '%' ? 2 : 1);
        memcpy(at, pattern + 1, strlen(pattern));
        snprintf(typed, sizeof typed, "%s", pattern);
    }
    return expanded;
}

bool value_parse_path_pattern(const char *text, value_path_pattern *value,
                              struct value_problem *problem)
{
    for (const char *at = strchr(text, '%'); at; at = strchr(at + 2, '%'))
        if (!at[1] || !strchr("pnhr%", at[1]))
            return value_refuse(problem, "%.2s is not one of %%p, %%n, %%h, %%r and %%%%", at);
    return value_parse_text(in_home(text), value, problem);
}

bool value_parse_directory(const char *text, value_directory *value, struct value_problem *problem)
{
    static char typed[PATH_MAX], resolved[PATH_MAX];
    static int error;
    if (strcmp(text, typed) != 0) {
        char inside[2 * PATH_MAX];
        const char *home = value_home_of(text);
        snprintf(typed, sizeof typed, "%s", text);
        snprintf(inside, sizeof inside, "%s%s/.", home ? home : "", typed + (home != NULL));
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

/* Adds a number and its unit to `sum`, and returns what follows them, or NULL. */
static const char *read_term(const char *text, const struct unit *units, double *sum)
{
    uint64_t whole = 0;
    const char *at = value_read_integer(text, &whole);
    double number = (double)whole;
    if (at[0] == '.' && is_digit(at[1])) {
        double place = 0.1;
        for (at++; is_digit(*at); at++) {
            number += (*at - '0') * place;
            place /= 10;
        }
    }

    char word[16], spaced[sizeof word + 2];
    size_t length = strcspn(at, "0123456789");
    copy_word(word, sizeof word, at, length);
    snprintf(spaced, sizeof spaced, " %s ", word);
    while (units->names && !strstr(units->names, spaced))
        units++;
    *sum += number * units->factor;
    return at == text || !units->names || strchr(word, ' ') ? NULL : at + length;
}

static bool round_quantity(const char *rest, double sum, uint64_t *value)
{
    if (!rest || *rest || sum + 0.5 >= (double)INT64_MAX)
        return false;
    *value = (uint64_t)(sum + 0.5);
    return true;
}

bool value_read_size(const char *text, uint64_t *value)
{
    static const struct unit units[] = {
        {"  b byte bytes ", 1},
        {" k kb ki kib kilobyte kilobytes ", 0x1p10},
        {" m mb mi mib megabyte megabytes ", 0x1p20},
        {" g gb gi gib gigabyte gigabytes ", 0x1p30},
        {" t tb ti tib terabyte terabytes ", 0x1p40},
        {0},
    };
    double sum = 0;
    const char *rest = read_term(value_skip_blanks(text), units, &sum);
    return round_quantity(rest, sum, value);
}

bool value_parse_size(const char *text, value_size *value, struct value_problem *problem)
{
    char word[sizeof "unlimited" + 1];
    copy_word(word, sizeof word, text, strlen(text));
    *value = VALUE_UNLIMITED;
    if (strcmp(word, "unlimited") == 0)
        return true;
    if (!value_read_size(text, value))
        return value_refuse(problem, "expected a size, such as 512M or 1.5G, or unlimited");
    return *value >= VALUE_SMALLEST_SIZE ||
           value_refuse(problem, "the smallest size is %dK", VALUE_SMALLEST_SIZE >> 10);
}

/* Terms add up, as in 1h30m. Only a number on its own can go without a unit. */
bool value_parse_duration(const char *text, value_duration *value, struct value_problem *problem)
{
    static const struct unit units[] = {
        {"  ", 1e9},
        {" ns nsec nsecs nanosecond nanoseconds ", 1},
        {" us \u00b5s \u03bcs usec usecs microsecond microseconds ", 1e3},
        {" ms msec msecs millisecond milliseconds ", 1e6},
        {" s sec secs second seconds ", 1e9},
        {" m min mins minute minutes ", 60e9},
        {" h hr hrs hour hours ", 3600e9},
        {" d day days ", 86400e9},
        {" w week weeks ", 604800e9},
        {0},
    };
    double sum = 0;
    const char *rest = value_skip_blanks(text);
    bool is_bare = !*value_skip_blanks(rest + strspn(rest, "0123456789."));
    do
        rest = read_term(rest, is_bare ? units : units + 1, &sum);
    while (rest && *rest);
    return round_quantity(rest, sum, value) ||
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
