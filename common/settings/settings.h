/* The settings, as the library reads them from variables and `ocltrace run` from options. */
#pragma once

#include "common/settings/overrides.h"
#include "common/settings/rules.h"
#include "common/settings/values.h"

struct settings {
#define SETTING(field, variable, option, letter, type, argument, help) value_##type field;
#include "common/settings/settings.def"
#undef SETTING
};

enum setting_id {
#define SETTING(field, ...) SETTING_##field,
#include "common/settings/settings.def"
#undef SETTING
    SETTING_COUNT
};

/* OCLTRACE_COMMAND is a list of items. Each is its kind, its text and COMMAND_END. */
enum { COMMAND_OPTION = 'o', COMMAND_WORD = 'w', COMMAND_CUT = 'c', COMMAND_END = '\x1f' };

struct setting {
    const char *variable;
    const char *option;   /* NULL for one that is not for users */
    const char *argument; /* NULL for a flag */
    const char *help;
    char letter;
};

extern const struct setting settings_table[SETTING_COUNT];

/* Stores a value, which must outlive `settings`. An empty one restores the default. A bad one
 * changes nothing, and `problem` says what would be valid. */
bool settings_set(struct settings *settings, enum setting_id id, const char *text,
                  struct value_problem *problem);

/* The same for one "OCLTRACE_NAME=value", whose value is stripped in place first. `problem` then
 * names the variable too. */
bool settings_assign(struct settings *settings, char *assignment, struct value_problem *problem);

/* The setting that would leave out calls which a replay of OCLTRACE_DATA needs, or NULL. */
const struct setting *settings_against_data(const struct settings *settings);

bool settings_is_variable(const char *assignment);
