/* Turns the rules' occurrences into ranked findings. */
#include "cmd/check/inner.h"
#include "output/json.h"
#include "output/safe.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum {
    MOST_OF_A_RULE = 10,
    LEAST_WASTE_NS = 1000000,
    WASTE_SHARE_TO_NOTE = 100, /* one part in so many of the run */
    WASTE_SHARE_TO_WARN = 20,
};

/* A finding before it is ranked. Its text is interned. */
struct entry {
    const char *id, *message, *evidence, *advice, *command;
    enum finding_severity severity;
    bool leads;
    uint64_t count, cost_ns;
    struct stack *stack;
    const struct ocltrace_process *process; /* the first */
    int64_t first_ns;
    size_t processes;
};

struct report {
    struct check *check;
    const struct rule *rule;
    GPtrArray *entries;
};

const char *rule_times(uint64_t count)
{
    return count == 1 ? "once" : count == 2 ? "twice" : words_count(count, "time");
}

const char *rule_when(const struct occurrence *seen)
{
    const char *first =
        words_intern("at %.6f s", ((double)seen->first_ns + (double)seen->clock_ns) / 1e9);
    return seen->count > 1 ? words_intern("%s, first %s", rule_times(seen->count), first) : first;
}

const char *rule_noun(enum object_type type)
{
    if (type == OBJECT_COMMAND_BUFFER)
        return "command buffer";
    return type >= OBJECT_SVM ? "allocation" : object_type_words[type];
}

bool rule_shows_everything(const struct report *report)
{
    return report->check->keeps_everything;
}

static struct entry *add_entry(struct report *report, const struct occurrence *seen,
                               enum finding_severity severity, const char *message)
{
    struct entry *entry = pool_keep(report->check->pool, g_new(struct entry, 1), g_free);
    *entry = (struct entry){
        .id = report->rule->id,
        .message = string_intern(message),
        .evidence = string_intern(seen->evidence ? seen->evidence->str : ""),
        .advice = seen->advice,
        .command = seen->command,
        .severity = severity,
        .leads = report->rule->leads,
        .count = seen->count,
        .stack = seen->stack,
        .processes = seen->processes,
        .process = seen->first_process,
        .first_ns = seen->first_ns,
    };
    g_ptr_array_add(report->entries, entry);
    return entry;
}

void rule_find(struct report *report, const struct occurrence *seen, enum finding_severity severity,
               const char *format, ...)
{
    RAW_FORMAT(message, format);
    add_entry(report, seen, severity, message);
}

void rule_find_harmless(struct report *report, const struct occurrence *seen, const char *format,
                        ...)
{
    if (!report->check->keeps_everything) {
        report->check->harmless++;
        return;
    }
    RAW_FORMAT(message, format);
    add_entry(report, seen, FINDING_NOTE, message);
}

void rule_find_unsettled(struct report *report, const struct occurrence *seen, const char *clause,
                         const char *message)
{
    report->check->doubt =
        words_intern("%s%s", clause, report->check->keeps_everything ? "" : " (--all shows them)");
    if (report->check->keeps_everything)
        add_entry(report, seen, FINDING_NOTE, message);
}

void rule_find_waste(struct report *report, const struct occurrence *seen, const char *advice,
                     const char *format, ...)
{
    uint64_t working_ns = report->check->working_ns[report->rule->reads_totals];
    uint64_t run_ns = report->check->run_ns[report->rule->reads_totals],
             cost_ns = MIN(seen->cost_ns, run_ns);
    /* Start-up would hide, in a short run, what a long one pays all the time. */
    uint64_t base_ns = working_ns ? working_ns : run_ns;
    bool matters = cost_ns >= LEAST_WASTE_NS && cost_ns >= base_ns / WASTE_SHARE_TO_NOTE;
    if (!matters && !report->check->keeps_everything) {
        report->check->harmless++;
        return;
    }
    RAW_FORMAT(what, format);
    const char *message = words_intern("%s, which cost about %s, or %s of the run.", what,
                                       units_time(cost_ns).text, units_share(cost_ns, run_ns).text);
    bool is_large = matters && !seen->is_suspect && cost_ns >= run_ns / WASTE_SHARE_TO_WARN;
    struct entry *entry =
        add_entry(report, seen, is_large ? FINDING_WARNING : FINDING_NOTE, message);
    entry->cost_ns = MAX(cost_ns, 1);
    entry->advice = advice;
}

static int by_rank(const void *a, const void *b)
{
    const struct entry *first = *(struct entry *const *)a, *second = *(struct entry *const *)b;
    uint64_t first_cost = first->cost_ns - 1, second_cost = second->cost_ns - 1;
    if (first->severity != second->severity)
        return first->severity < second->severity ? -1 : 1;
    if (first->leads != second->leads)
        return first->leads ? -1 : 1;
    return (first_cost < second_cost) - (first_cost > second_cost); /* no cost wraps to the top */
}

static void add_the_rest(struct report *report, uint64_t overflow)
{
    GPtrArray *entries = report->entries;
    g_ptr_array_sort(entries, by_rank);
    if (entries->len > MOST_OF_A_RULE + 1 && !report->check->keeps_everything) {
        guint more = entries->len - MOST_OF_A_RULE;
        g_ptr_array_set_size(entries, MOST_OF_A_RULE);
        rule_find(report, &(struct occurrence){.count = more}, FINDING_NOTE,
                  "There are %s more of this kind, which `check --all` lists.",
                  units_count(more).text);
    }
    if (overflow && report->rule->may_hide_faults)
        report->check->doubt =
            words_intern("there were too many different cases of %s to examine", report->rule->id);
    if (overflow)
        rule_find(report, &(struct occurrence){.count = overflow}, FINDING_WARNING,
                  "There were too many different cases of this kind: %s were not examined.",
                  units_count(overflow).text);
}

static void describe(struct rule_run *run, GPtrArray *all)
{
    struct report report = {run->check, run->rule, g_ptr_array_new()};
    if (run->rule->describe_all && run->occurrences->len)
        run->rule->describe_all(&report, run->occurrences);
    for (guint i = 0; run->rule->describe && i < run->occurrences->len; i++)
        run->rule->describe(&report, run->occurrences->pdata[i]);
    add_the_rest(&report, run->overflow.count);
    g_ptr_array_extend_and_steal(all, report.entries);
}

static const char *whereabouts(const struct check *check, const struct entry *entry)
{
    if (check->process_count < 2 || !entry->process)
        return "";
    if (entry->processes > 1)
        return words_intern(" This is over %s processes.", units_count(entry->processes).text);
    return words_intern(" This is in %s, pid %" PRIu64 ".", entry->process->program,
                        entry->process->pid);
}

static void publish(struct check *check, const struct entry *entry)
{
    struct finding *finding = findings_add(check->findings, entry->severity, entry->id, "%s%s",
                                           entry->message, whereabouts(check, entry));
    GString *evidence = g_string_new("");
    stacks_append(evidence, entry->stack, RULE_FRAMES);
    g_string_append(evidence, entry->evidence);
    finding->evidence = g_string_free(evidence, evidence->len == 0);
    finding->fix = string_intern(entry->advice);
    finding->command = entry->command;
    finding->process = entry->process;
    finding->time_ns = entry->first_ns;
}

static void add_warnings(struct check *check)
{
    g_autoptr(GPtrArray) problems = stacks_problems(check->stacks);
    for (guint i = 0; check->findings->len && i < problems->len; i++)
        words_add(check->warnings, words_intern("%s.", (const char *)problems->pdata[i]));
    if (check->doubt)
        words_add(check->warnings, words_intern("There may be a fault: %s.", check->doubt));
    if (check->harmless)
        words_add(check->warnings,
                  words_intern("Left out as harmless: %s of probing or slight waste, "
                               "which `check --all` shows.",
                               words_count(check->harmless, "case")));
    if (check->findings->len && !check->has_stacks)
        words_add(check->warnings, "To see where in the program these come from, record with "
                                   "`ocltrace run --stacks`.");
}

void check_finish(struct check *check)
{
    for (struct rule_run *run = check->runs; run < check->runs_end; run++)
        describe(run, check->entries);
    g_ptr_array_sort(check->entries, by_rank);
    EACH_PTR(const struct entry, entry, check->entries)
        publish(check, entry);
    add_warnings(check);
}

const GPtrArray *check_findings(const struct check *check)
{
    return check->findings;
}

json_t *check_json(const struct check *check)
{
    json_t *list = findings_json(check->findings);
    for (guint i = 0; i < check->entries->len; i++) {
        const struct entry *entry = check->entries->pdata[i];
        JSON_ADD(json_array_get(list, i), FIELD(entry, count), FIELD(entry, cost_ns),
                 MEMBER("stack", stacks_json(entry->stack)));
    }
    return list;
}

const char *check_verdict(const struct check *check)
{
    return check_verdict_of(check, check->findings);
}

const char *check_verdict_of(const struct check *check, const GPtrArray *findings)
{
    static const char *const nouns[] = {
        [FINDING_FAULT] = "fault", [FINDING_WARNING] = "warning", [FINDING_NOTE] = "note"};
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    for (enum finding_severity severity = 0; severity < G_N_ELEMENTS(nouns); severity++)
        if (findings_count(findings, severity))
            words_add(counts, words_count(findings_count(findings, severity), nouns[severity]));
    return words_intern("%s in %s.", counts->len ? words_join(counts) : "No findings",
                        words_count(check->call_count, "call"));
}

const char *check_doubt(const struct check *check)
{
    return check->doubt;
}

const GPtrArray *check_warnings(const struct check *check)
{
    return check->warnings;
}
