#include "cmd/doctor/target.h"

#include "common/settings/settings.h"
#include "output/message.h"
#include "output/temporary.h"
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
static bool run_to_end(target *self, char **argv, const char *directory, GStrv *environment)
{
    /* The trace stays small, however long the program runs. */
    const char *const changes[][2] = {{settings_table[SETTING_classes].variable, "device"},
                                      {settings_table[SETTING_timing].variable, "off"},
                                      {"LD_DEBUG", "files"},
                                      {"LD_DEBUG_OUTPUT", words_intern("%s/linker", directory)}};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        *environment = g_environ_setenv(*environment, changes[i][0], changes[i][1], TRUE);

    struct sigaction previous;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &previous);
    signal(SIGCHLD, SIG_DFL);
    g_autoptr(GError) error = NULL;
    GPid child;
    if (g_spawn_async_with_fds(NULL, argv, *environment,
                               G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                   G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                               restore_interrupt, &previous, &child, -1, STDERR_FILENO, -1, &error))
        waitpid(child, &self->wait_status, 0);
    else
        message_error("%s", error->message);
    restore_interrupt(&previous);
    return !error;
}

target *target_run(char **argv)
{
    g_autoptr(GError) error = NULL;
    char *directory = temporary_directory(&error);
    if (!directory) {
        message_error("%s", error->message);
        return NULL;
    }
    const char *path = words_intern("%s/program.oclt", directory);
    g_auto(GStrv) environment = probe_environment(path, "doctor");
    target *self = g_new0(target, 1);
    self->name = argv[0];
    bool has_run = environment && run_to_end(self, argv, directory, &environment);
    self->recorded = inventory_read(directory, path);
    if (!has_run)
        g_clear_pointer(&self, target_free);
    return self;
}

void target_free(target *self)
{
    inventory_free(self->recorded);
    g_free(self);
}

/* The tracer's own variables, and those that brought it in, are not the program's. */
static bool is_programs_own(const char *assignment)
{
    return !settings_is_variable(assignment) && !g_str_has_prefix(assignment, "OPENCL_LAYERS=") &&
           !g_str_has_prefix(assignment, "LD_PRELOAD=");
}

static void adopt_variables(const struct ocltrace_note *note)
{
    for (size_t i = 0; i < REGISTRY_VARIABLE_COUNT; i++)
        if (i != REGISTRY_OPENCL_LAYERS)
            g_unsetenv(registry_variables[i]);
    for (const struct ocltrace_field *field = NULL;
         (field = ocltrace_field(note, "variable", field));) {
        g_auto(GStrv) parts = g_strsplit(field->text, "=", 2);
        if (parts[0] && parts[1] && is_programs_own(field->text))
            g_setenv(parts[0], parts[1], TRUE);
    }
}

void target_adopt_environment(const target *self, struct doctor *doctor)
{
    for (guint i = 0; i < self->recorded->survey->usages->len && !doctor->loader; i++) {
        const struct usage *usage = self->recorded->survey->usages->pdata[i];
        const struct ocltrace_note *note = usage->process->note;
        if (!usage->catalog->loaders->len || usage->process->pointer_bytes != sizeof(void *) ||
            chdir(ocltrace_text(note, "directory")) != 0)
            continue;
        g_autofree char *path =
            realpath(((const struct loader *)usage->catalog->loaders->pdata[0])->path, NULL);
        doctor->loader = string_intern(path);
        adopt_variables(note);
    }
}
