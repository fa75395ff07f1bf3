#include "record/config.h"

#include "os/files.h"
#include "os/message.h"
#include "os/task.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_RING_BYTES = 64 << 20 };

struct config config;
static const struct setting *against_data;

static char **copy_assignments(void)
{
    size_t count = 0;
    for (char **entry = environ; entry && *entry; entry++)
        count += settings_is_variable(*entry);
    char **copies = count ? calloc(count + 1, sizeof *copies) : NULL;
    size_t made = 0;
    for (char **entry = environ; copies && *entry && made < count; entry++)
        if (settings_is_variable(*entry))
            copies[made++] = strdup(*entry);
    return copies;
}

void config_load(void)
{
    config.directory = files_absolute(".");
    config.privileged = task_is_privileged();
    config.temporary = config.privileged ? NULL : files_temporary_directory();
    config.assignments = config.privileged ? NULL : copy_assignments();

    struct value_problem problem;
    for (char **entry = config.assignments; entry && *entry; entry++)
        settings_assign(&config.settings, *entry, &problem);
    if ((against_data = settings_against_data(&config.settings)))
        config.settings.data = false;
    if (config.settings.ring && !config.settings.max_size)
        config.settings.max_size = DEFAULT_RING_BYTES;
}

void config_report(void)
{
    struct settings scratch = {0};
    struct value_problem problem;
    for (char **entry = config.assignments; entry && *entry; entry++)
        if (!settings_assign(&scratch, *entry, &problem))
            message_say("%s. Carrying on without it.", problem.text);
    if (against_data)
        message_say("%s leaves out calls that OCLTRACE_DATA needs. Carrying on without the data.",
                    against_data->variable);
    if (config.settings.log)
        message_say("OCLTRACE_LOG needs `ocltrace run`. Carrying on without it.");
}
