#include "support/soak_counts.h"

#include <glib.h>
#include <stdio.h>

/* By what is counted: the program's count less the summary's. */
static void add(json_t *differences, const char *kind, const char *name, json_int_t count)
{
    g_autofree char *key = g_strdup_printf("%s %s", kind, name);
    count += json_integer_value(json_object_get(differences, key));
    if (count)
        json_object_set_new(differences, key, json_integer(count));
    else
        json_object_del(differences, key);
}

static void add_line(json_t *differences, const char *line)
{
    char kind[16], name[64];
    json_int_t count = 0, failed = 0;
    if (sscanf(line, "%15s %63s %lld %lld", kind, name, &count, &failed) < 3)
        return;
    add(differences, kind, name, count);
    add(differences, "failed", name, failed);
}

static void subtract_rows(json_t *differences, json_t *rows, const char *kind, const char *name_key,
                          const char *count_key)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        add(differences, kind, json_string_value(json_object_get(row, name_key)),
            -json_integer_value(json_object_get(row, count_key)));
    }
}

char *soak_counts_compare(const char *printed, json_t *summary)
{
    json_t *differences = json_object();
    g_auto(GStrv) lines = g_strsplit(printed, "\n", 0);
    for (char **line = lines; *line; line++)
        add_line(differences, *line);
    subtract_rows(differences, json_object_get(summary, "calls"), "call", "name", "count");
    subtract_rows(differences, json_object_get(summary, "calls"), "failed", "name", "errors");
    subtract_rows(differences, json_object_get(summary, "kernels"), "kernel", "name", "launches");
    subtract_rows(differences, json_object_get(summary, "transfers"), "bytes", "direction",
                  "bytes");
    subtract_rows(differences, json_object_get(summary, "builds"), "builds", "status", "count");
    char *text = !*printed                       ? g_strdup("the program printed nothing")
                 : json_object_size(differences) ? json_dumps(differences, 0)
                                                 : NULL;
    json_decref(differences);
    return text;
}
