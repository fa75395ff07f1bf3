#include "common/settings/settings.h"

#include "common/settings/nearest.h"

#include <stdio.h>
#include <string.h>

#define VARIABLE_PREFIX "OCLTRACE_"

const struct setting settings_table[SETTING_COUNT] = {
#define SETTING(field, variable, option, letter, type, argument, help) \
    {variable, option, argument, help, letter},
#include "common/settings/settings.def"
#undef SETTING
};

static const char *const variables[SETTING_COUNT] = {
#define SETTING(field, variable, ...) variable,
#include "common/settings/settings.def"
#undef SETTING
};

bool settings_set(struct settings *settings, enum setting_id id, const char *text,
                  struct value_problem *problem)
{
    struct settings parsed = {0};
    switch (id) {
#define SETTING(field, variable, option, letter, type, argument, help)  \
    case SETTING_##field:                                               \
        if (*text && !value_parse_##type(text, &parsed.field, problem)) \
            return false;                                               \
        settings->field = parsed.field;                                 \
        return true;
#include "common/settings/settings.def"
#undef SETTING
    default:
        return value_refuse(problem, "there is no such setting");
    }
}

bool settings_assign(struct settings *settings, char *assignment, struct value_problem *problem)
{
    char name[64];
    size_t length = strcspn(assignment, "=");
    char *text = assignment + length + (assignment[length] == '=');
    value_strip(text);
    snprintf(name, sizeof name, "%.*s", (int)length, assignment);

    enum setting_id id = (enum setting_id)nearest_word(name, variables, SETTING_COUNT);
    if (strcmp(name, variables[id]) != 0)
        return value_refuse(problem, "%s is not a setting; the nearest is %s", name, variables[id]);

    struct value_problem cause;
    return settings_set(settings, id, text, &cause) ||
           value_refuse(problem, "%s=%.80s: %s", name, text, cause.text);
}

bool settings_is_variable(const char *assignment)
{
    return strncmp(assignment, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) == 0;
}

const struct setting *settings_against_data(const struct settings *settings)
{
    return !settings->data                ? NULL
           : settings->ring               ? &settings_table[SETTING_ring]
           : settings->delay              ? &settings_table[SETTING_delay]
           : settings->classes            ? &settings_table[SETTING_classes]
           : settings->launches.first > 1 ? &settings_table[SETTING_launches]
                                          : NULL;
}
