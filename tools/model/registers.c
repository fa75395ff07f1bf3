#include "model/registers.h"

#include <glib.h>
#include <string.h>

static uint64_t number_before(const char *text, const char *words)
{
    const char *digits = strstr(text, words);
    while (digits && digits > text && g_ascii_isdigit(digits[-1]))
        digits--;
    return digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
}

struct registers registers_in_log(const char *log, const char *kernel)
{
    g_autofree char *opening = g_strdup_printf("Compiling entry function '%s'", kernel);
    const char *start = strstr(log, opening);
    if (!start)
        return (struct registers){0};
    const char *end = strstr(start + 1, "Compiling entry function");
    g_autofree char *part = end ? g_strndup(start, (size_t)(end - start)) : g_strdup(start);
    return (struct registers){number_before(part, " registers"),
                              number_before(part, " bytes stack frame"),
                              number_before(part, " bytes spill stores")};
}
