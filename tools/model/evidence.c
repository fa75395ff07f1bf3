#include "model/evidence.h"

#include "common/settings/settings.h"
#include "common/settings/values.h"
#include "model/stored_totals.h"
#include "model/warnings.h"
#include "trace/process.h"

static bool records_launches(const struct ocltrace_process *process)
{
    const char *text = ocltrace_variable(process, settings_table[SETTING_classes].variable);
    struct value_problem problem;
    unsigned classes = 0;
    return !process->skipped_calls || !text || !*text ||
           (value_parse_classes(text, &classes, &problem) && classes >> CLASS_LAUNCH & 1);
}

static bool lacks_builds(const struct digest *totals, const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = totals->run.unkept_builds ? ocltrace_facts_open(process) : NULL;
    bool lacks = facts && stored_totals_have_more_builds(totals, facts);
    ocltrace_facts_close(facts);
    return lacks;
}

/* The totals make up for dropped calls, unless they are themselves short of something. */
static const char *lacking_in_totals(const struct digest *totals,
                                     const struct ocltrace_process *process,
                                     enum evidence_need need)
{
    if (!totals)
        return process->overwritten_calls
                   ? "calls were dropped, and the trace has no totals for them"
                   : NULL;
    if (need == EVIDENCE_OF_FAULTS && lacks_builds(totals, process))
        return "builds were dropped, and the totals do not tell how they all ended";
    if (!process->overwritten_calls && !totals->run.folded_calls)
        return NULL;
    if (totals->run.unread_records)
        return "some records were malformed, and are not in the totals";
    if (!totals->run.is_whole && process->overwritten_calls && !process->exited &&
        !process_is_alive(process))
        return "calls were dropped, and the totals stop before the end of the run";
    if (need == EVIDENCE_OF_FAULTS && totals->run.unkept_faults)
        return "calls were dropped, and failed in more different ways than the totals keep";
    return NULL;
}

static const char *lacking_in_process(const struct ocltrace_process *process,
                                      enum evidence_need need)
{
    if (!records_launches(process))
        return "launches were not among the classes of call that were recorded";
    struct digest *totals = stored_totals_read(process);
    const char *lacking = lacking_in_totals(totals, process, need);
    digest_free(totals);
    return lacking;
}

/* A warning that is not named here closes every gate. */
static bool is_harmless(const char *id, enum evidence_need need)
{
    return g_str_equal(id, "altered") || g_str_equal(id, "ring") ||
           (g_str_equal(id, "classes") && need == EVIDENCE_OF_LAUNCHES);
}

char *evidence_lacking(const struct ocltrace *trace, enum evidence_need need)
{
    g_autoptr(GArray) warnings = warnings_of(trace);
    EACH_VAL(const struct warning, warning, warnings)
        if (!is_harmless(warning->id, need))
            return g_strdup(warning->message + (g_str_has_prefix(warning->message, WARNINGS_PARTIAL)
                                                    ? strlen(WARNINGS_PARTIAL)
                                                    : 0));
    const char *lacking = NULL;
    for (size_t i = 0; !lacking && i < ocltrace_process_count(trace); i++)
        if (!catalog_is_own_process(ocltrace_process(trace, i)))
            lacking = lacking_in_process(ocltrace_process(trace, i), need);
    return g_strdup(lacking);
}
