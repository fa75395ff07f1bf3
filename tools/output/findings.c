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
    struct finding *finding = NEW(finding, id, severity, .message = g_steal_pointer(&message));
    g_ptr_array_add(findings, finding);
    return finding;
}

const struct finding *findings_find(const GPtrArray *findings, const char *id)
{
    EACH_PTR(const struct finding, finding, findings)
        if (g_str_equal(finding->id, id))
            return finding;
    return NULL;
}

guint findings_count(const GPtrArray *findings, enum finding_severity severity)
{
    guint count = 0;
    EACH_PTR(const struct finding, finding, findings)
        count += finding->severity == severity;
    return count;
}

const char *findings_word(enum finding_severity severity)
{
    return severities[severity].word;
}

GPtrArray *findings_sorted(const GPtrArray *findings)
{
    GPtrArray *sorted = g_ptr_array_new();
    for (enum finding_severity severity = 0; severity < G_N_ELEMENTS(severities); severity++)
        EACH_PTR(struct finding, finding, findings)
            if (finding->severity == severity)
                g_ptr_array_add(sorted, finding);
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
    g_autoptr(GPtrArray) sorted = findings_sorted(findings);
    if (sorted->len)
        text_heading(out, "Findings");
    for (guint i = 0; i < sorted->len; i++)
        print_finding(sorted->pdata[i], out);
}

static json_t *finding_json(const struct finding *finding)
{
    return JSON_NEW(FIELD(finding, id), MEMBER("severity", severities[finding->severity].word),
                    FIELD(finding, message), FIELD(finding, evidence), FIELD(finding, fix),
                    FIELD(finding, command));
}

json_t *findings_json(const GPtrArray *findings)
{
    g_autoptr(GPtrArray) sorted = findings_sorted(findings);
    return JSON_LIST(struct finding, finding, sorted, finding_json(finding));
}
