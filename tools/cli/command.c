#include "cli/command.h"

#include "common/settings/values.h"
#include "output/message.h"
#include "output/safe.h"
#include "trace/containers.h"

#include <math.h>
#include <stdlib.h>

static GPtrArray *commands, *shown;
static const struct command *running;

static int by_order(const void *a, const void *b)
{
    return (*(const struct command *const *)a)->order - (*(const struct command *const *)b)->order;
}

void command_register(const struct command *command)
{
    commands = commands ? commands : g_ptr_array_new();
    shown = shown ? shown : g_ptr_array_new();
    g_ptr_array_add(commands, (void *)command);
    if (command->order)
        g_ptr_array_add(shown, (void *)command);
    g_ptr_array_sort(shown, by_order);
}

const struct command *command_find(const char *name)
{
    EACH_PTR(const struct command, command, commands)
        if (g_str_equal(command->name, name))
            return command;
    return NULL;
}

const GPtrArray *command_list(void)
{
    return shown;
}

void command_set_running(const struct command *command)
{
    running = command;
}

void command_refuse(const char *format, ...)
{
    RAW_FORMAT(problem, format);
    message_error("%s (see 'ocltrace %s%s--help')", problem, running ? running->name : "",
                  running ? " " : "");
    g_clear_pointer(&problem, g_free); /* exit() runs no clean-up of variables */
    exit(STATUS_TROUBLE);
}

guint64 command_number(const char *option, const char *value, guint64 least, guint64 most)
{
    guint64 number = 0;
    g_autofree char *digits = g_strstrip(g_strdup(value));
    if (!g_ascii_string_to_unsigned(digits, 10, least, most, &number, NULL))
        command_refuse("%s %s: expected a whole number from %" G_GUINT64_FORMAT
                       " to %" G_GUINT64_FORMAT,
                       option, value, least, most);
    return number;
}

double command_fraction(const char *option, const char *value)
{
    char *end;
    double number = g_ascii_strtod(value, &end);
    const char *rest = value_skip_blanks(end);
    bool is_percent = *rest == '%';
    if (end == value || *value_skip_blanks(rest + is_percent) || !isfinite(number) || number < 0)
        command_refuse("%s %s: expected a number from 0 up, such as 1e-5, 0.001 or 0.1%%", option,
                       value);
    return is_percent ? number / 100 : number;
}

size_t command_keyword(const char *option, const char *value, const char *const *words,
                       size_t count)
{
    size_t index = 0;
    struct value_problem problem;
    if (!value_parse_keyword(value, strlen(value), words, count, &index, &problem))
        command_refuse("%s %s: %s", option, value, problem.text);
    return index;
}

guint64 command_duration(const char *option, const char *value)
{
    value_duration ns;
    struct value_problem problem;
    if (!value_parse_duration(value, &ns, &problem))
        command_refuse("%s %s: %s", option, value, problem.text);
    return ns;
}

unsigned command_timeout_s(const char *option, const char *value)
{
    guint64 ns = command_duration(option, value);
    return ns ? (unsigned)MIN((ns - 1) / 1000 / G_USEC_PER_SEC + 1, G_MAXINT) : G_MAXINT;
}

gint64 command_instant(const char *option, const char *value)
{
    guint64 ns = command_duration(option, value);
    return (gint64)MIN(ns, G_MAXINT64);
}
