#include "cmd/manual/manual.h"
#include "common/settings/settings.h"

#include <stdio.h>

void manual_print_settings(void)
{
    printf("# Settings\n\n"
           "<!-- From common/settings/settings.def: ocltrace manual settings >docs/settings.md "
           "-->\n\n"
           "Each setting is a variable that the library reads, and an option of `ocltrace run`.\n"
           "[Recording](recording.md#settings) says how to write their values.\n\n"
           "| Variable | Option | Meaning |\n|---|---|---|\n");
    for (const struct setting *at = settings_table; at < settings_table + SETTING_COUNT; at++) {
        if (!at->option)
            continue;
        printf("| `%s=%s` | ", at->variable, at->argument ? at->argument : "1");
        if (at->letter)
            printf("`-%c`, ", at->letter);
        printf("`--%s` | %s |\n", at->option, at->help);
    }
}
