#include "cmd/doctor/target.h"

#include "common/settings/settings.h"
#include "output/message.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void restore_interrupt(void *previous)
{
    sigaction(SIGINT, previous, NULL);
}

/* Ctrl-C stops a program that hangs, and the diagnosis goes on. */
static bool run_to_end(target *self, char **argv, char **environment)
{
    struct sigaction previous;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(GError) error = NULL;
    GPid child;
    if (g_spawn_async_with_fds(NULL, argv, environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                   G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                               restore_interrupt, &previous, &child, -1, STDERR_FILENO, -1, &error))
        waitpid(child, &self->wait_status, 0);
    else
        message_error("%s", error->message);
    restore_interrupt(&previous);
    return !error;
}

static void read_trace(target *self, const char *path)
{
    struct ocltrace_error error;
    self->trace = ocltrace_open(&path, 1, &error);
    for (size_t i = 0; self->trace && i < ocltrace_process_count(self->trace); i++)
        g_ptr_array_add(self->usages, usage_read(ocltrace_process(self->trace, i)));
}

static bool record(target *self, char **argv)
{
    g_autoptr(GError) error = NULL;
    self->directory = g_dir_make_tmp("ocltrace-XXXXXX", &error);
    if (!self->directory) {
        message_error("%s", error->message);
        return false;
    }
    const char *path = words_intern("%s/program.oclt", self->directory);
    g_auto(GStrv) environment = probe_environment(path, "doctor");
    if (!environment)
        return false;
    /* The trace stays small, however long the program runs. */
    environment =
        g_environ_setenv(environment, settings_table[SETTING_classes].variable, "device", TRUE);
    environment =
        g_environ_setenv(environment, settings_table[SETTING_timing].variable, "off", TRUE);
    environment = g_environ_setenv(environment, "LD_DEBUG", "files", TRUE);
    environment = g_environ_setenv(environment, "LD_DEBUG_OUTPUT",
                                   words_intern("%s/linker", self->directory), TRUE);
    if (!run_to_end(self, argv, environment))
        return false;
    read_trace(self, path);
    return true;
}

target *target_run(char **argv)
{
    target *self = g_new0(target, 1);
    self->name = argv[0];
    self->usages = g_ptr_array_new_with_free_func((GDestroyNotify)usage_free);
    if (record(self, argv))
        return self;
    target_free(self);
    return NULL;
}

void target_free(target *self)
{
    g_ptr_array_unref(self->usages);
    g_clear_pointer(&self->trace, ocltrace_close);
    if (self->directory)
        probe_remove_directory(self->directory);
    g_free(self->directory);
    g_free(self);
}

/* The tracer's own variables, and those that brought it in, are not the program's. */
static bool is_lent(const char *assignment)
{
    return !settings_is_variable(assignment) && !g_str_has_prefix(assignment, "OPENCL_LAYERS=") &&
           !g_str_has_prefix(assignment, "LD_PRELOAD=");
}

static void lend_variables(const struct ocltrace_note *note)
{
    for (size_t i = 0; i < REGISTRY_VARIABLE_COUNT; i++)
        if (i != REGISTRY_OPENCL_LAYERS)
            g_unsetenv(registry_variables[i]);
    for (const struct ocltrace_field *field = NULL;
         (field = ocltrace_field(note, "variable", field));) {
        g_auto(GStrv) parts = g_strsplit(field->text, "=", 2);
        if (parts[0] && parts[1] && is_lent(field->text))
            g_setenv(parts[0], parts[1], TRUE);
    }
}

void target_lend_surroundings(const target *self, struct doctor *doctor)
{
    for (guint i = 0; i < self->usages->len && !doctor->loader; i++) {
        const struct usage *usage = self->usages->pdata[i];
        const struct ocltrace_note *note = usage->process->note;
        if (!usage->catalog->loaders->len || usage->process->pointer_bytes != sizeof(void *) ||
            chdir(ocltrace_text(note, "directory")) != 0)
            continue;
        g_autofree char *path =
            realpath(((const struct loader *)usage->catalog->loaders->pdata[0])->path, NULL);
        doctor->loader = string_intern(path);
        lend_variables(note);
    }
}
