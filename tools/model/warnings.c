#include "model/warnings.h"

#include "common/settings/settings.h"
#include "model/catalog.h"
#include "model/stored_totals.h"

#include <inttypes.h>

enum { MOST_DAMAGE_SHOWN = 5, MOST_SETTINGS_SHOWN = 8 };

/* Each list ends with SETTING_COUNT. */
static const enum setting_id window_settings[] = {SETTING_delay, SETTING_duration, SETTING_launches,
                                                  SETTING_COUNT};
static const enum setting_id class_settings[] = {SETTING_classes, SETTING_COUNT};
static const enum setting_id altering_settings[] = {
    SETTING_device,     SETTING_hide,   SETTING_device_as, SETTING_replace,  SETTING_build_options,
    SETTING_work_group, SETTING_finish, SETTING_inject,    SETTING_override, SETTING_COUNT};
static const enum setting_id choosing_settings[] = {SETTING_device, SETTING_hide, SETTING_device_as,
                                                    SETTING_COUNT};

static void clear_warning(void *warning)
{
    g_free(((struct warning *)warning)->message);
}

GArray *warnings_new(void)
{
    GArray *warnings = g_array_new(FALSE, FALSE, sizeof(struct warning));
    g_array_set_clear_func(warnings, clear_warning);
    return warnings;
}

void warnings_add(GArray *warnings, const char *id, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    struct warning warning = {id, g_strdup_vprintf(format, values)};
    va_end(values);
    g_array_append_val(warnings, warning);
}

/* The setting's value, or NULL if it had none or was turned off. */
static const char *value_of(const struct ocltrace_process *process, enum setting_id id)
{
    const char *value = ocltrace_variable(process, settings_table[id].variable);
    struct value_problem problem;
    bool is_on = true;
    if (value && !settings_table[id].argument && !value_parse_flag(value, &is_on, &problem))
        return NULL;
    return value && *value && is_on ? value : NULL;
}

bool warnings_has_setting(const struct ocltrace_process *process, enum setting_id id)
{
    return value_of(process, id) != NULL;
}

/* Such as "A=1, B=2", over all the program's processes; NULL if none is set. */
static char *assignments(const struct ocltrace *trace, const enum setting_id *settings)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        for (const enum setting_id *id = settings; *id != SETTING_COUNT; id++) {
            if (catalog_is_own_process(process) || !value_of(process, *id))
                continue;
            g_autofree char *text =
                g_strconcat(settings_table[*id].variable, "=", value_of(process, *id), NULL);
            if (found->len < MOST_SETTINGS_SHOWN &&
                !g_ptr_array_find_with_equal_func(found, text, g_str_equal, NULL))
                g_ptr_array_add(found, g_steal_pointer(&text));
        }
    }
    g_ptr_array_add(found, NULL);
    return found->len > 1 ? g_strjoinv(", ", (char **)found->pdata) : NULL;
}

static void add_damage(GArray *warnings, const struct ocltrace *trace)
{
    size_t count = ocltrace_warning_count(trace);
    for (size_t i = 0; i < MIN(count, MOST_DAMAGE_SHOWN); i++)
        warnings_add(warnings, "damaged", "%s", ocltrace_warning(trace, i));
    if (count > MOST_DAMAGE_SHOWN)
        warnings_add(warnings, "damaged", "further warnings about the files: %zu",
                     count - MOST_DAMAGE_SHOWN);
}

static bool has_totals(const struct ocltrace_process *process)
{
    struct digest *totals = stored_totals_read(process);
    bool has = totals != NULL;
    digest_free(totals);
    return has;
}

static void add_losses(GArray *warnings, const struct ocltrace *trace)
{
    uint64_t calls = 0, records = 0, overwritten = 0;
    const char *cause = "";
    bool are_totalled = true;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (catalog_is_own_process(process))
            continue;
        calls += process->lost_calls;
        records += process->lost_records;
        overwritten += process->overwritten_calls;
        are_totalled &= !process->overwritten_calls || has_totals(process);
        cause = *cause ? cause : process->loss_cause;
    }
    if (calls || records)
        warnings_add(warnings, "lost",
                     WARNINGS_PARTIAL "%" PRIu64 " calls and %" PRIu64
                                      " other records are missing%s%s",
                     calls, records, *cause ? ", because " : "", cause);
    if (overwritten && are_totalled)
        warnings_add(warnings, "ring",
                     "the trace no longer has the details of %" PRIu64
                     " calls%s%s; its totals, and so summary, audit and check, still count them",
                     overwritten, *cause ? ", because " : "", cause);
    else if (overwritten)
        warnings_add(warnings, "ring",
                     WARNINGS_PARTIAL "the ring overwrote the oldest %" PRIu64 " calls",
                     overwritten);
}

static void add_absences(GArray *warnings, const struct ocltrace *trace)
{
    uint64_t unrecorded = ocltrace_unrecorded_processes(trace);
    size_t cut_off = 0;
    const char *cause = "the writer was killed or is stuck, or this is a copy of a live trace";
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (!process->cut_off || catalog_is_own_process(process))
            continue;
        cut_off++;
        if (process->pid == 1)
            cause =
                "a container's first process takes the writer with it when it dies. Start the "
                "program with 'ocltrace run', or under an init such as that of 'docker run --init'";
    }
    if (unrecorded)
        warnings_add(warnings, "unrecorded",
                     WARNINGS_PARTIAL
                     "%" PRIu64 " %s used OpenCL and could not write to the trace; "
                     "one that only lacked the right has its own in $TMPDIR or /tmp",
                     unrecorded, unrecorded == 1 ? "process" : "processes");
    if (cut_off)
        warnings_add(warnings, "cut-off", WARNINGS_PARTIAL "the end of %zu %s is missing: %s",
                     cut_off, cut_off == 1 ? "process" : "processes", cause);
}

static bool skips_calls(const struct ocltrace *trace)
{
    for (size_t i = 0; i < ocltrace_process_count(trace); i++)
        if (ocltrace_process(trace, i)->skipped_calls)
            return true;
    return false;
}

GArray *warnings_of(const struct ocltrace *trace)
{
    GArray *warnings = warnings_new();
    add_damage(warnings, trace);
    add_losses(warnings, trace);
    add_absences(warnings, trace);

    g_autofree char *window = assignments(trace, window_settings);
    g_autofree char *classes = assignments(trace, class_settings);
    g_autofree char *altering = assignments(trace, altering_settings);
    if (window && skips_calls(trace))
        warnings_add(warnings, "window", WARNINGS_PARTIAL "only a window was recorded (%s)",
                     window);
    if (classes && skips_calls(trace))
        warnings_add(warnings, "classes",
                     WARNINGS_PARTIAL "only some classes of call were recorded (%s)", classes);
    if (altering)
        warnings_add(warnings, "altered", "settings changed what the program saw or did (%s)",
                     altering);
    return warnings;
}

bool warnings_only_choice_altered(const struct ocltrace *trace)
{
    g_autofree char *altering = assignments(trace, altering_settings);
    g_autofree char *choosing = assignments(trace, choosing_settings);
    return altering && g_strcmp0(altering, choosing) == 0;
}

static bool has_window(const struct ocltrace_process *process, enum setting_id time_setting)
{
    return process->skipped_calls &&
           (value_of(process, time_setting) || value_of(process, SETTING_launches));
}

bool warnings_starts_late(const struct ocltrace_process *process)
{
    return has_window(process, SETTING_delay);
}

bool warnings_ends_early(const struct ocltrace_process *process)
{
    return process->lost_calls || process->damaged || process->cut_off ||
           has_window(process, SETTING_duration);
}

bool warnings_lacks_totals(const struct ocltrace_process *process)
{
    return process->damaged || process->cut_off || process->lost_calls || process->skipped_calls;
}

bool warnings_lacks_calls(const struct ocltrace_process *process)
{
    return warnings_lacks_totals(process) || process->overwritten_calls;
}
