#include "output/findings.h"

#include "output/json.h"
#include "output/safe.h"
#include "output/text.h"

enum { EVIDENCE_LINES = 40 };

static const struct {
    const char *word;
    enum text_style style;
} severities[] = {
    [FINDING_FAULT] = {"fault", TEXT_BAD},
    [FINDING_WARNING] = {"warning", TEXT_WARNING},
    [FINDING_NOTE] = {"note", TEXT_STRONG},
};

static void free_finding(void *data)
{
    struct finding *finding = data;
    g_free(finding->message);
    g_free(finding->evidence);
    g_free(finding->fix);
    g_free(finding->command);
    g_free(finding);
}

GPtrArray *findings_new(void)
{
    return g_ptr_array_new_with_free_func(free_finding);
}

struct finding *findings_add(GPtrArray *findings, enum finding_severity severity, const char *id,
                             const char *format, ...)
{
    RAW_FORMAT(message, format);
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){id, severity, .message = g_steal_pointer(&message)};
    g_ptr_array_add(findings, finding);
    return finding;
}

const struct finding *findings_find(const GPtrArray *findings, const char *id)
{
    for (guint i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (g_str_equal(finding->id, id))
            return finding;
    }
    return NULL;
}

static GPtrArray *add_those_of(GPtrArray *chosen, const GPtrArray *findings,
                               enum finding_severity severity)
{
    for (guint i = 0; i < findings->len; i++)
        if (((const struct finding *)findings->pdata[i])->severity == severity)
            g_ptr_array_add(chosen, findings->pdata[i]);
    return chosen;
}

guint findings_count(const GPtrArray *findings, enum finding_severity severity)
{
    g_autoptr(GPtrArray) chosen = add_those_of(g_ptr_array_new(), findings, severity);
    return chosen->len;
}

static GPtrArray *by_severity(const GPtrArray *findings)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (enum finding_severity severity = 0; severity < G_N_ELEMENTS(severities); severity++)
        add_those_of(sorted, findings, severity);
    return sorted;
}

static void print_finding(const struct finding *finding, FILE *out)
{
    g_autofree char *label = g_strdup_printf("%s: ", severities[finding->severity].word);
    int inner = TEXT_INDENT + (int)strlen(label);
    text_item(out, severities[finding->severity].style, TEXT_INDENT, label, "%s [%s]",
              finding->message, finding->id);
    if (finding->evidence)
        text_block(out, inner + TEXT_INDENT, finding->evidence, EVIDENCE_LINES);
    if (finding->fix)
        text_paragraph(out, inner, "%s", finding->fix);
    if (finding->command)
        text_line(out, inner + TEXT_INDENT, "%s", finding->command);
}

void findings_print(const GPtrArray *findings, FILE *out)
{
    g_autoptr(GPtrArray) sorted = by_severity(findings);
    if (sorted->len)
        text_heading(out, "Findings");
    for (guint i = 0; i < sorted->len; i++)
        print_finding(sorted->pdata[i], out);
}

json_t *findings_json(const GPtrArray *findings)
{
    g_autoptr(GPtrArray) sorted = by_severity(findings);
    json_t *list = json_array();
    for (guint i = 0; i < sorted->len; i++) {
        const struct finding *finding = sorted->pdata[i];
        json_t *item =
            json_pack("{ss ss}", "id", finding->id, "severity", severities[finding->severity].word);
        output_json_set_text(item, "message", finding->message);
        output_json_set_text(item, "evidence", finding->evidence);
        output_json_set_text(item, "fix", finding->fix);
        output_json_set_text(item, "command", finding->command);
        json_array_append_new(list, item);
    }
    return list;
}
