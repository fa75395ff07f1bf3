#include "cmd/audit/audit.h"

#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "output/words.h"
#include "trace/number_hash.h"
#include "trace/string_hash.h"

enum { MOST_ADVICE = 4 };

struct machine *audit_machine_of(const audit *self, const struct usage *usage)
{
    return g_hash_table_lookup(self->by_host, usage->process->host);
}

static void add_process(audit *self, const struct ocltrace_process *process)
{
    struct usage *usage = usage_read(process);
    g_ptr_array_add(self->usages, usage);
    struct machine *machine = audit_machine_of(self, usage);
    if (!machine) {
        machine = machine_new(process->host);
        g_ptr_array_add(self->machines, machine);
        g_hash_table_insert(self->by_host, (void *)process->host, machine);
    }
    g_ptr_array_add(usage->is_inventory ? machine->inventories : machine->programs, usage);
    if (usage->is_inventory)
        return;
    g_ptr_array_add(self->programs, usage);
    self->ran |= usage->ran;
    self->lacks_calls |= usage->lacks_calls;
    self->has_ranks |= process->rank >= 0;
}

/* This uses the machine's usual loader: a path in a trace may be anybody's, and is never loaded. */
static void add_fresh_inventory(audit *self)
{
    struct machine *machine = g_hash_table_lookup(self->by_host, g_get_host_name());
    if (!machine || machine->inventories->len)
        return;
    self->fresh = inventory_take(PROBE_LOADER, NULL);
    machine->inventory_is_fresh = true;
    if (self->fresh->usage)
        g_ptr_array_add(machine->inventories, self->fresh->usage);
}

static const char *name_subject(const audit *self)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) ranks = g_hash_table_new(number_hash, g_int64_equal);
    for (guint i = 0; i < self->programs->len; i++) {
        const struct usage *usage = self->programs->pdata[i];
        if (self->ran && !usage->ran)
            continue;
        words_add(names, string_intern(usage->process->program));
        if (usage->process->rank >= 0)
            g_hash_table_add(ranks, (void *)&usage->process->rank);
    }
    if (g_hash_table_size(ranks) > 1)
        return words_intern("%s of %s", words_count(g_hash_table_size(ranks), "rank"),
                            words_join(names));
    return *words_join(names) ? words_join(names) : "The program";
}

audit *audit_new(const struct ocltrace *trace, bool may_probe)
{
    audit *self = g_new(audit, 1);
    *self = (audit){
        .usages = g_ptr_array_new_with_free_func((GDestroyNotify)usage_free),
        .programs = g_ptr_array_new(),
        .machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free),
        .by_host = g_hash_table_new(string_hash, g_str_equal),
        .sentences = g_ptr_array_new(),
        .findings = findings_new(),
        .advice = g_array_new(FALSE, FALSE, sizeof(struct audit_advice)),
    };
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        add_process(self, ocltrace_process(trace, i));
    if (may_probe)
        add_fresh_inventory(self);
    for (guint i = 0; i < self->machines->len; i++)
        machine_assemble(self->machines->pdata[i]);
    self->subject = name_subject(self);

    if (self->ran)
        judge_work(self);
    else
        judge_no_work(self);
    self->verdict = words_paragraph(self->sentences);
    judge_builds(self);
    for (guint i = 0; i < self->machines->len; i++) {
        judge_drivers(self, self->machines->pdata[i]);
        hardware_find(self->machines->pdata[i], self->findings);
    }
    return self;
}

void audit_free(audit *self)
{
    g_array_unref(self->advice);
    g_ptr_array_unref(self->sentences);
    g_ptr_array_unref(self->findings);
    g_hash_table_unref(self->by_host);
    g_ptr_array_unref(self->machines);
    g_ptr_array_unref(self->programs);
    g_ptr_array_unref(self->usages);
    g_clear_pointer(&self->fresh, inventory_free);
    g_free(self);
}

const char *audit_on_host(const audit *self, const struct machine *machine)
{
    return self->machines->len > 1 ? words_intern(" on %s", machine->host) : "";
}

const char *audit_process_name(const audit *self, const struct usage *usage)
{
    const struct ocltrace_process *process = usage->process;
    if (self->programs->len == 1)
        return process->program;
    if (process->rank >= 0)
        return words_intern("rank %" G_GINT64_FORMAT, process->rank);
    return words_intern("%s (pid %" G_GUINT64_FORMAT ")", process->program, process->pid);
}

void audit_advise(audit *self, const char *purpose, const char *subcommand_and_options,
                  const struct usage *usage)
{
    g_autoptr(GString) command = g_string_new(NULL);
    g_string_printf(command, "ocltrace %s --", subcommand_and_options);
    usage_append_command(command, usage);
    struct audit_advice advice = {string_intern(purpose), string_intern(command->str)};
    for (guint i = 0; i < self->advice->len; i++)
        if (g_array_index(self->advice, struct audit_advice, i).purpose == advice.purpose)
            return;
    if (self->advice->len < MOST_ADVICE)
        g_array_append_val(self->advice, advice);
}

static const char *unmet_by(const audit *self, const struct usage *usage, const char *selector)
{
    const struct machine *machine = audit_machine_of(self, usage);
    bool unplaced = usage->unplaced_launches;
    for (guint i = 0; i < usage->devices->len; i++) {
        const struct usage_device *use = usage->devices->pdata[i];
        const struct machine_device *device = machine_device_of(machine, use->device);
        unplaced |= use->ran && !device;
        if (!use->ran || !device)
            continue;
        struct selector_device described = machine_device_for_selector(device);
        if (!selector_matches(selector, &described))
            return words_intern("%s ran kernels on %s%s", audit_process_name(self, usage),
                                machine_device_phrase(device), audit_on_host(self, machine));
    }
    return unplaced ? "kernels ran on a device that the trace does not describe" : NULL;
}

const char *audit_unmet_expectation(const audit *self, const char *selector)
{
    const char *unmet = self->ran           ? NULL
                        : self->lacks_calls ? "the trace shows no kernel launch"
                                            : "no kernel ran";
    for (guint i = 0; !unmet && i < self->programs->len; i++)
        unmet = unmet_by(self, self->programs->pdata[i], selector);
    return unmet;
}
