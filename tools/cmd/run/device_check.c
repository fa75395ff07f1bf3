#include "cmd/run/device_check.h"

#include "cmd/audit/report.h"
#include "cmd/run/own_loaders.h"
#include "output/message.h"

#include "output/words.h"
#include "trace/string_hash.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_LOADERS = 4, INVENTORY_BYTES = 128 << 10 };

static bool leaves_a_device(const struct machine *machine, const char *only, const char *hide)
{
    for (guint i = 0; i < machine->devices->len; i++) {
        struct selector_device device = machine_device_for_selector(machine->devices->pdata[i]);
        if (selector_offers(only, hide, &device))
            return true;
    }
    return false;
}

static const char *objection(const struct machine *machine, const char *only, const char *hide)
{
    if (only && !leaves_a_device(machine, only, NULL))
        return words_intern("--device \"%s\" matches no device", only);
    if (hide && !leaves_a_device(machine, hide, NULL))
        return words_intern("--hide \"%s\" matches no device", hide);
    if (hide && !leaves_a_device(machine, only, hide))
        return words_intern("--hide \"%s\" leaves no device", hide);
    return NULL;
}

static bool own_loader_satisfies(const char *command, const struct settings *settings,
                                 const char *system_loader)
{
    g_autoptr(GPtrArray) loaders = own_loaders_find(command);
    EACH_PTR(const char, loader, loaders) {
        g_autofree char *path = realpath(loader, NULL);
        if (!path || g_str_equal(path, system_loader))
            continue;
        g_autoptr(inventory) own = inventory_take(path, NULL);
        if (!objection(own->machine, settings->device, settings->hide))
            return true;
    }
    return false;
}

bool device_check_choice(const char *command, const struct settings *settings)
{
    if (!settings->device && !settings->hide)
        return true;
    g_autoptr(inventory) now = inventory_take(PROBE_LOADER, NULL);
    if (inventory_problem(now)) {
        /* The command may bring its own loader, and the library checks the selectors again. */
        message_warning("the selector could not be checked. %s", inventory_problem(now));
        return true;
    }
    const char *problem = objection(now->machine, settings->device, settings->hide);
    if (!problem || own_loader_satisfies(command, settings, now->probe->answer))
        return true;
    if (now->machine->devices->len) {
        message_error("%s. This machine has:", problem);
        report_device_table(now->machine, false, stderr);
    } else {
        message_error("%s: this machine has none. `ocltrace doctor` looks for the cause.", problem);
    }
    return false;
}

/* The inventory must not take a trace past its cap. */
static bool leaves_room(const struct ocltrace_process *process)
{
    const char *text = ocltrace_variable(process, settings_table[SETTING_max_size].variable);
    struct value_problem problem;
    struct stat file;
    value_size cap;
    if (text && value_parse_size(text, &cap, &problem) && stat(process->path, &file) == 0)
        return (value_size)file.st_size + INVENTORY_BYTES <= cap;
    return !process->overwritten_calls;
}

/* A loader of another width, or on another host, is one that the probe cannot load. */
static void add_loaders(GPtrArray *paths, const struct ocltrace_process *process)
{
    if (catalog_is_own_process(process) || !leaves_room(process) ||
        !g_str_equal(process->host, g_get_host_name()))
        return;
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    for (size_t i = 0; i < ocltrace_note_count(facts, "loader") && paths->len < MOST_LOADERS; i++) {
        const char *path = ocltrace_text(ocltrace_note(facts, "loader", i), "path");
        if (process->pointer_bytes == sizeof(void *) && g_path_is_absolute(path))
            words_add(paths, string_intern(path));
    }
    ocltrace_facts_close(facts);
}

void device_check_store_inventory(const char *trace_path)
{
    struct ocltrace *trace = ocltrace_open(&trace_path, 1, &(struct ocltrace_error){""});
    if (!trace)
        return;
    g_autoptr(GPtrArray) loaders = g_ptr_array_new();
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        add_loaders(loaders, ocltrace_process(trace, i));
    ocltrace_close(trace);
    EACH_PTR(const char, loader, loaders) {
        g_autoptr(probe) done = probe_inventory(loader, trace_path, NULL);
        if (done->end != PROBE_FINISHED && done->end != PROBE_NOT_LOADED)
            message_warning("the process that lists the devices %s", done->answer);
    }
}
