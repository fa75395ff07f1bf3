#include "record/command_line.h"

#include "common/settings/wine.h"
#include "os/files.h"
#include "os/small_file.h"

#include <errno.h>
#include <stdlib.h>

void command_line_read(struct command_line *line)
{
    char *executable = files_absolute("/proc/self/exe");
    line->length = small_file_read("/proc/self/cmdline", line->words, sizeof line->words);
    line->under_wine = executable && wine_is_loader(executable);
    free(executable);
    /* Wine moves the arguments over its own name, where libc still points, and pads with NULs. */
    line->program = line->under_wine ? wine_file_name(line->words) : program_invocation_short_name;
    while (line->under_wine && line->length && !line->words[line->length - 1])
        line->length--;
}
