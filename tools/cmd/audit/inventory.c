#include "cmd/audit/inventory.h"

#include "output/words.h"

static void read_trace(inventory *self)
{
    struct ocltrace_error error;
    self->trace = ocltrace_open((const char *const *)&self->path, 1, &error);
    if (!self->trace || !ocltrace_process_count(self->trace))
        return;
    self->usage = usage_read(ocltrace_process(self->trace, 0));
    g_ptr_array_add(self->machine->inventories, self->usage);
    machine_assemble(self->machine);
}

inventory *inventory_take(const char *loader, const char *const *changes)
{
    inventory *self = g_new0(inventory, 1);
    g_autoptr(GError) error = NULL;
    self->machine = machine_new(g_get_host_name());
    self->directory = g_dir_make_tmp("ocltrace-XXXXXX", &error);
    if (!self->directory) {
        self->probe = probe_not_started(error->message);
        return self;
    }
    self->path = g_build_filename(self->directory, "inventory.oclt", NULL);
    self->probe = probe_inventory(loader, self->path, changes);
    read_trace(self);
    return self;
}

void inventory_free(inventory *self)
{
    machine_free(self->machine);
    g_clear_pointer(&self->usage, usage_free);
    g_clear_pointer(&self->trace, ocltrace_close);
    if (self->directory)
        probe_remove_directory(self->directory);
    probe_free(self->probe);
    g_free(self->directory);
    g_free(self->path);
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
