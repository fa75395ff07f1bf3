#include "cmd/dump/follow.h"

#include "cmd/dump/printer.h"

enum { PAUSE_US = 20000 };

struct followed {
    const struct ocltrace_process *process;
    size_t number;
    struct printer *printer;
    bool has_ended;
};

struct follower {
    struct ocltrace *trace;
    const struct dump_options *options;
    FILE *file;
    GArray *followed; /* of struct followed: the processes that are not yet printed to their end */
    size_t known, taken;
    bool awaits_note; /* of the next process, which says who it is a moment after it appears */
};

static void add_new_processes(struct follower *follower, bool is_last)
{
    size_t count = ocltrace_process_count(follower->trace);
    for (; follower->known < count; follower->known++) {
        const struct ocltrace_process *process = ocltrace_process(follower->trace, follower->known);
        follower->awaits_note = !process->note && !follower->awaits_note && !is_last;
        if (follower->awaits_note)
            return;
        if (dump_takes_process(follower->options, process))
            g_array_append_vals(follower->followed,
                                &(struct followed){.process = process, .number = ++follower->taken},
                                1);
    }
}

/* Returns whether it printed anything. */
static bool print_news(struct follower *follower, bool is_last)
{
    GArray *followed = follower->followed;
    for (guint i = 0; i < followed->len; i++) {
        struct followed *one = &g_array_index(followed, struct followed, i);
        one->has_ended = !ocltrace_is_running(one->process);
    }
    /* After that check, so that all that an ended process wrote is seen. */
    ocltrace_refresh(follower->trace);
    add_new_processes(follower, is_last);

    bool any = false, among_others = follower->taken > 1;
    guint kept = 0;
    for (guint i = 0; i < followed->len; i++) {
        struct followed one = g_array_index(followed, struct followed, i);
        if (!one.printer)
            one.printer = printer_new(one.process, one.number, follower->options, among_others,
                                      follower->file);
        any |= printer_catch_up(one.printer, among_others);
        /* One that did not exit may only be out of sight, in a namespace of its own. */
        if (is_last || (one.has_ended && (one.process->exited || one.process->successor)))
            printer_finish(one.printer);
        else
            g_array_index(followed, struct followed, kept++) = one;
    }
    g_array_set_size(followed, kept);
    fflush(follower->file);
    return any;
}

static void follow_while(struct follower *follower, bool (*goes_on)(void *context), void *context)
{
    follower->followed = g_array_new(false, false, sizeof(struct followed));
    while (goes_on(context) && !ferror(follower->file))
        if (!print_news(follower, false))
            g_usleep(PAUSE_US);
    print_news(follower, true);
    g_array_unref(follower->followed);
}

static bool has_processes_to_come(void *context)
{
    const struct follower *follower = context;
    for (guint i = 0; i < follower->followed->len; i++)
        if (!g_array_index(follower->followed, struct followed, i).has_ended)
            return true;
    return follower->known == 0 || follower->awaits_note;
}

void follow_trace(struct ocltrace *trace, const struct dump_options *options, FILE *file)
{
    struct follower follower = {.trace = trace, .options = options, .file = file};
    follow_while(&follower, has_processes_to_come, &follower);
}

void follow_log(const char *path, FILE *file, bool (*still_running)(void *context), void *context)
{
    const struct dump_options options = {.style.limit = DUMP_DEFAULT_LIMIT};
    struct follower follower = {.options = &options, .file = file};
    struct ocltrace_error error;
    bool may_appear;
    do {
        may_appear = still_running(context);
        follower.trace = ocltrace_open(&path, 1, &error);
        if (!follower.trace && may_appear)
            g_usleep(PAUSE_US);
    } while (!follower.trace && may_appear);

    if (follower.trace)
        follow_while(&follower, still_running, context);
    ocltrace_close(follower.trace);
}
