#include "cmd/audit/audit.h"

#include "cmd/audit/hardware.h"
#include "cmd/audit/stops.h"

#include "output/words.h"

#include "trace/string_hash.h"

enum { MOST_ADVICE = 5 };

audit *audit_new(struct machines *machines)
{
    audit *self = g_new(audit, 1);
    *self = (audit){
        .survey = survey_new(machines),
        .programs = g_ptr_array_new(),
        .machines = machines->list,
        .sentences = g_ptr_array_new(),
        .findings = findings_new(),
        .advice = g_ptr_array_new_with_free_func(g_free),
    };
    return self;
}

void audit_free(audit *self)
{
    g_ptr_array_unref(self->advice);
    g_ptr_array_unref(self->sentences);
    g_ptr_array_unref(self->findings);
    g_ptr_array_unref(self->programs);
    survey_free(self->survey);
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

bool audit_advise(audit *self, const char *purpose, const struct rerun_change *changes,
                  const struct usage *usage)
{
    struct audit_advice advice = {.purpose = string_intern(purpose)};
    EACH_PTR(const struct audit_advice, other, self->advice)
        if (other->purpose == advice.purpose)
            return false;
    if (self->advice->len == MOST_ADVICE)
        return false;
    advice.command = changes ? rerun_command(usage->process, changes)
                             : words_intern("ocltrace doctor -- %s", rerun_program(usage->process));
    g_ptr_array_add(self->advice, g_memdup2(&advice, sizeof advice));
    return true;
}

bool audit_finished_none(const audit *self)
{
    EACH_PTR(const struct usage, usage, self->programs)
        if (usage->ran && !usage_finished_none(usage))
            return false;
    return self->ran;
}

/* Sets `ran` if the process launched a kernel from `start_ns` on. */
static const char *unmet_by(const audit *self, const struct usage *usage, const char *selector,
                            int64_t start_ns, bool *ran)
{
    EACH_PTR(const struct usage_device, use, usage->used) {
        if (use->stop.last_launch_ns < start_ns)
            continue;
        *ran = true;
        struct selector_device described = machine_device_for_selector(use->identity);
        if (!selector_matches(selector, &described))
            return words_intern("%s ran kernels on %s%s", audit_process_name(self, usage),
                                hardware_phrase(use->identity),
                                audit_on_host(self, usage->machine));
    }
    return usage->ran_unplaced && usage->last_unplaced_ns >= start_ns
               ? "kernels ran on a device that the trace does not describe"
               : NULL;
}

const char *audit_unmet_expectation(const audit *self, const char *selector,
                                    const struct stretch *stretch)
{
    const char *unmet = NULL;
    bool ran = false;
    EACH_PTR(const struct usage, usage, self->programs)
        if (!unmet)
            unmet =
                unmet_by(self, usage, selector, stretch_start_ns(stretch, usage->process), &ran);
    if (!unmet && !ran)
        unmet = self->lacks_calls ? "the trace shows no kernel launch"
                : stretch         ? "no kernel was launched"
                                  : "no kernel ran";
    if (unmet)
        return words_intern("%s%s", unmet, stretch_phrase(stretch));
    EACH_PTR(const struct usage, usage, self->programs) {
        struct fallback fallback = stops_find_fallback(usage);
        if (fallback.is_fault && fallback.until_ns >= stretch_start_ns(stretch, usage->process))
            return words_intern("%s fell back: %s", audit_process_name(self, usage),
                                fallback.story);
    }
    return audit_finished_none(self) ? "no kernel was seen to finish" : NULL;
}
