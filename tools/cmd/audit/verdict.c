#include "cmd/audit/hardware.h"
#include "cmd/audit/judge.h"
#include "output/words.h"
#include "trace/number_hash.h"
#include "trace/string_hash.h"

/* This uses the machine's usual loader: a path in a trace may be anybody's, and is never loaded. */
static void add_fresh_inventory(audit *self)
{
    struct machine *machine =
        g_hash_table_lookup(self->survey->machines->by_host, g_get_host_name());
    if (!machine || survey_inventories(self->survey, machine)->len)
        return;
    self->fresh = inventory_take(PROBE_LOADER, NULL);
    machine->inventory_is_fresh = true;
    survey_own_processes(self->survey, self->fresh->trace);
}

static const char *name_subject(const audit *self)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) ranks = g_hash_table_new(number_hash, g_int64_equal);
    EACH_PTR(const struct usage, usage, self->programs) {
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

void verdict_reach(audit *self, const struct ocltrace *trace, bool may_probe)
{
    EACH_PTR(struct usage, usage, self->survey->usages) {
        g_ptr_array_add(self->programs, usage);
        self->ran |= usage->ran;
        self->lacks_calls |= usage->lacks_calls;
        self->has_ranks |= usage->process->rank >= 0;
    }
    survey_own_processes(self->survey, trace);
    if (may_probe)
        add_fresh_inventory(self);
    self->subject = name_subject(self);

    if (self->ran)
        judge_work(self);
    else
        judge_no_work(self);
    if (self->programs->len)
        judge_late_refusal(self, self->programs->pdata[self->programs->len - 1]);
    self->verdict = words_paragraph(self->sentences);
    judge_builds(self);
    EACH_PTR(const struct machine, machine, self->machines) {
        judge_drivers(self, machine);
        hardware_find(machine, self->findings);
    }
}
