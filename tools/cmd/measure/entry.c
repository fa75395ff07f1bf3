#include "cmd/measure/entry.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#define NOTES ".metadata_section"

/* Just past the brace that closes the body, or past the semicolon of a declaration. */
static const char *end_of_entry(const char *at)
{
    for (size_t depth = 0; *at; at++) {
        if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n") - 1;
        else if (*at == '{')
            depth++;
        else if ((*at == '}' && depth && !--depth) || (*at == ';' && !depth))
            return at + 1;
    }
    return at;
}

/* The name, if the line opens a kernel. */
static const char *entry_name(const char *line)
{
    static const char *const openings[] = {".entry ", ".visible .entry ", ".weak .entry "};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++)
        if (strncmp(line, openings[i], strlen(openings[i])) == 0)
            return line + strlen(openings[i]);
    return NULL;
}

char *entry_alone(const char *ptx, const char *kernel)
{
    GString *kept = g_string_new(NULL);
    size_t length = strlen(kernel);
    while (*ptx) {
        const char *name = entry_name(ptx);
        bool is_other =
            name && (strcspn(name, "( \n") != length || strncmp(name, kernel, length) != 0);
        if (is_other || strncmp(ptx, NOTES, strlen(NOTES)) == 0) {
            ptx = end_of_entry(ptx);
            continue;
        }
        size_t line = strcspn(ptx, "\n");
        line += ptx[line] == '\n';
        g_string_append_len(kept, ptx, (gssize)line);
        ptx += line;
    }
    return g_string_free(kept, FALSE);
}
