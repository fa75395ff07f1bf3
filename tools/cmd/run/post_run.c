#include "cmd/run/post_run.h"

#include "cli/reading.h"
#include "cmd/run/device_check.h"
#include "cmd/summary/summary.h"
#include "common/settings/trace_path.h"
#include "host/executable.h"
#include "output/message.h"
#include "output/text.h"
#include "output/words.h"

#include <sys/stat.h>
#include <sys/wait.h>

static void explain_absence(const char *program, bool quiet)
{
    const char *obstacle = executable_obstacle(program);
    if (obstacle)
        message_error("nothing was recorded: %s %s", program, obstacle);
    else if (!quiet)
        message_note("%s made no OpenCL call, so there is no trace", program);
}

/* As short as it can be, and ready to paste into a shell. */
static const char *typed_path(const char *path)
{
    g_autofree char *here = g_get_current_dir();
    size_t length = strlen(here);
    if (g_str_has_prefix(path, here) && path[length] == '/' && path[length + 1] != '-')
        path += length + 1;
    return words_shell(path);
}

static void print_summary(const char *trace_path, bool named_forcing)
{
    struct ocltrace *trace = reading_open_paths((char *[]){(char *)trace_path}, 1);
    if (!trace)
        return;
    struct profile *profile = reading_profile(trace, false);
    summary_print_brief(stderr, profile);
    profile_free(profile);
    reading_close_after_verdict(trace, named_forcing);
}

void post_run_report(const char *trace_path, const char *program, int wait_status, bool quiet)
{
    if (WIFSIGNALED(wait_status) && !quiet)
        message_note("%s was killed by signal %d (%s)", program, WTERMSIG(wait_status),
                     g_strsignal(WTERMSIG(wait_status)));
    struct stat file;
    if (stat(trace_path, &file) != 0 || !file.st_size) {
        explain_absence(program, quiet);
        return;
    }
    device_check_store_inventory(trace_path);
    if (quiet)
        return;

    /* Ranks share one terminal, and each sees only its own part of the job. */
    const char *typed = typed_path(trace_path);
    if (trace_path_rank() >= 0) {
        message_note("rank %ld's trace is %s; audit and summary take all ranks' traces at once",
                     trace_path_rank(), typed);
        if (trace_path_rank() > 0)
            return;
    }
    fputc('\n', stderr);
    bool named_forcing = device_check_print_verdict(trace_path, stderr);
    print_summary(trace_path, named_forcing);
    fputc('\n', stderr);
    text_line(stderr, 0, "More: ocltrace summary %s", typed);
}
