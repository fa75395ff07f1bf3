#include "cmd/run/own_command.h"

#include "common/settings/settings.h"

#include <string.h>

enum { MOST_BYTES = 16 << 10 }; /* every process stores them */

static bool append_item(GString *text, char kind, const char *item)
{
    if (strchr(item, COMMAND_END) || text->len + strlen(item) > MOST_BYTES)
        return false;
    g_string_append_printf(text, "%c%s%c", kind, item, COMMAND_END);
    return true;
}

GStrv own_command_add(GStrv environment, char **command, bool names_output)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_whole = true;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const char *variable = settings_table[id].variable;
        const char *value = g_environ_getenv(environment, variable);
        g_autofree char *assignment = g_strconcat(variable, "=", value, NULL);
        if (value && settings_table[id].option && (id != SETTING_output || names_output))
            is_whole &= append_item(text, COMMAND_OPTION, assignment);
    }
    for (; *command && is_whole; command++)
        is_whole = append_item(text, COMMAND_WORD, *command);
    if (!is_whole)
        g_string_append_printf(text, "%c%c", COMMAND_CUT, COMMAND_END);
    return g_environ_setenv(environment, settings_table[SETTING_command].variable, text->str, TRUE);
}
