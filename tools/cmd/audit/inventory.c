#include "cmd/audit/inventory.h"

#include "output/temporary.h"
#include "output/words.h"

inventory *inventory_read(char *directory, const char *path)
{
    inventory *self = g_new0(inventory, 1);
    self->directory = directory;
    self->trace = path ? ocltrace_open(&path, 1, &(struct ocltrace_error){""}) : NULL;
    self->survey = survey_new(machines_new(self->trace));
    survey_own_processes(self->survey, self->trace);
    self->usage = self->survey->usages->len ? self->survey->usages->pdata[0] : NULL;
    self->machine = self->usage ? self->usage->machine
                                : machines_host(self->survey->machines, g_get_host_name());
    return self;
}

inventory *inventory_take(const char *loader, const char *const *changes)
{
    g_autoptr(GError) error = NULL;
    char *directory = temporary_directory(&error);
    const char *path = directory ? words_intern("%s/inventory.oclt", directory) : NULL;
    probe *done = path ? probe_inventory(loader, path, changes) : probe_not_started(error->message);
    inventory *self = inventory_read(directory, path);
    self->probe = done;
    return self;
}

void inventory_free(inventory *self)
{
    machines_free(self->survey->machines);
    survey_free(self->survey);
    g_clear_pointer(&self->trace, ocltrace_close);
    if (self->directory)
        temporary_remove(self->directory);
    g_clear_pointer(&self->probe, probe_free);
    g_free(self->directory);
    g_free(self);
}

const char *inventory_problem(const inventory *self)
{
    if (self->probe->end == PROBE_NOT_LOADED)
        return words_intern("There is no OpenCL loader: %s.", self->probe->answer);
    if (self->probe->end != PROBE_FINISHED)
        return words_intern("The process that lists the devices %s.", self->probe->answer);
    return self->usage ? NULL : "The process that lists the devices recorded nothing.";
}
