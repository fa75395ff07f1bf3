/* An audit, for people: the verdict, the evidence, and the command that would change it. */
#include "cmd/audit/hardware.h"
#include "cmd/audit/reasons.h"
#include "cmd/audit/report.h"
#include "model/build_groups.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_HOSTS = 4, MOST_EXPLAINED = 4, MOST_PROCESSES = 64, MOST_BUILDS = 20 };

struct page {
    const audit *audit;
    bool in_full;
    FILE *out;
};

static guint shown(const struct page *page, guint count, guint most)
{
    return page->in_full ? count : MIN(count, most);
}

static void count_the_rest(const struct page *page, guint count, guint most, const char *what)
{
    if (shown(page, count, most) < count)
        text_styled(page->out, TEXT_FAINT, TEXT_INDENT, "(%s more %s: --verbose shows them)",
                    units_count(count - most).text, what);
}

void report_verdict(const audit *self, FILE *out)
{
    EACH_PTR(const char, sentence, self->sentences)
        text_styled(out, TEXT_STRONG, 0, "%s", sentence);
}

static void print_loaders(const struct page *page, const struct machine *machine)
{
    const GPtrArray *programs = survey_programs(page->audit->survey, machine);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    uint64_t loading_ns = 0;
    EACH_PTR(const struct usage, usage, programs) {
        EACH_PTR(const struct loader, loader, usage->catalog->loaders)
            words_add(paths, loader->path);
        loading_ns = MAX(loading_ns, usage->loading_ns);
    }
    if (paths->len)
        text_paragraph(page->out, TEXT_INDENT, "%s: %s%s.",
                       text_plural(paths->len, "Loader", "Loaders"), words_join(paths),
                       loading_ns ? words_intern("; opening the drivers took %s%s",
                                                 programs->len > 1 ? "up to " : "",
                                                 units_time(loading_ns).text)
                                  : "");
}

static void print_machine(const struct page *page, const struct machine *machine)
{
    bool ran = false, found_now = false;
    EACH_PTR(const struct machine_device, device, machine->devices) {
        ran |= device->ran;
        found_now |= device->source == SOURCE_NOW;
    }
    if (!machine->platforms->len)
        return;
    text_heading(page->out, "Devices%s%s", audit_on_host(page->audit, machine),
                 ran ? " (* ran kernels)" : "");
    report_device_table(machine, true, page->out);
    if (found_now)
        text_paragraph(page->out, TEXT_INDENT,
                       "\"found now\": on this machine now, and not in the trace.");
    if (!survey_inventories(page->audit->survey, machine)->len)
        text_paragraph(
            page->out, TEXT_INDENT,
            "There is no inventory, so devices that the program never reached are missing.");
    print_loaders(page, machine);
}

static void add_process_rows(const struct page *page, table *rows, const struct usage *usage)
{
    const struct ocltrace_process *process = usage->process;
    const char *rank = process->rank >= 0 ? words_intern("%" G_GINT64_FORMAT, process->rank) : "";
    const char *host =
        page->audit->has_ranks || page->audit->machines->len > 1 ? process->host : "";
    const char *name =
        words_intern("%s (pid %" G_GUINT64_FORMAT ")", process->program, process->pid);
    EACH_PTR(const struct usage_device, use, usage->used) {
        const struct machine_device *device = use->identity;
        TABLE_ROW(rows, rank, host, name, words_intern("%s %s", device->id, device->facts->title),
                  hardware_address(device), units_count(use->launches).text);
    }
    if (!usage->ran || usage->ran_unplaced)
        TABLE_ROW(rows, rank, host, name, usage->ran ? "(not described)" : "(none)", "",
                  units_count(usage->unplaced_launches).text);
}

static void print_processes(const struct page *page)
{
    const GPtrArray *programs = page->audit->programs;
    if (programs->len < 2 && !page->audit->has_ranks)
        return;
    g_autoptr(table) rows = TABLE(">Rank", "Host", "Process", "Device", "Address", ">Launches");
    for (guint i = 0; i < shown(page, programs->len, MOST_PROCESSES); i++)
        add_process_rows(page, rows, programs->pdata[i]);
    text_heading(page->out, page->audit->has_ranks ? "Ranks" : "Processes");
    table_print(rows, page->out, TEXT_INDENT);
    count_the_rest(page, programs->len, MOST_PROCESSES, "processes");
}

/* Processes that chose alike are explained once. */
static void print_reasons_of(const struct page *page, const struct usage *usage,
                             const struct usage_device *use, GHashTable *told)
{
    const struct machine_device *device = use->identity;
    g_autoptr(GPtrArray) reasons = reasons_for(usage, use);
    GString *key = g_string_new(device->facts->title);
    EACH_PTR(const char, reason, reasons)
        g_string_append(key, reason);
    if (!g_hash_table_add(told, g_string_free(key, FALSE)) || !reasons->len ||
        shown(page, g_hash_table_size(told), MOST_EXPLAINED) < g_hash_table_size(told))
        return;
    text_heading(page->out, "Why %s used %s", audit_process_name(page->audit, usage), device->id);
    EACH_PTR(const char, reason, reasons)
        text_item(page->out, TEXT_PLAIN, TEXT_INDENT, "- ", "%s", reason);
}

static void print_reasons(const struct page *page)
{
    g_autoptr(GHashTable) told = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    EACH_PTR(const struct usage, usage, page->audit->programs)
        for (guint j = 0; j < usage->used->len; j++)
            print_reasons_of(page, usage, usage->used->pdata[j], told);
    count_the_rest(page, g_hash_table_size(told), MOST_EXPLAINED, "choices");
}

/* Options are printed whole on a line of their own, so that they can be copied. */
static void print_builds(const struct page *page)
{
    struct build_groups groups = build_groups_new(false);
    const GPtrArray *rows = groups.list;
    EACH_PTR(const struct usage, usage, page->audit->programs) {
        for (guint j = 0; j < usage->catalog->builds->len; j++) {
            struct build_cost cost = {usage->catalog, .build = usage->catalog->builds->pdata[j]};
            g_autoptr(GPtrArray) ids = usage_build_devices(usage, cost.build);
            build_groups_add(&groups, &cost, words_join(ids));
        }
    }
    if (rows->len)
        text_heading(page->out, "Builds");
    EACH_FIRST(const struct build_group, row, rows, shown(page, rows->len, MOST_BUILDS)) {
        const struct build *build = row->first.build;
        text_paragraph(page->out, TEXT_INDENT, "%s%s%s: %s%s, %s",
                       words_count(row->count, build->step), *row->devices ? " for " : "",
                       row->devices, catalog_status_word(build->status),
                       build->status == BUILD_UNFINISHED
                           ? ""
                           : words_intern(" after %s", units_time(row->total_ns).text),
                       *build->options ? "with" : "with no options");
        if (*build->options)
            text_line(page->out, 2 * TEXT_INDENT, "%s", build->options);
    }
    count_the_rest(page, rows->len, MOST_BUILDS, "kinds of build");
    build_groups_clear(&groups);
}

void report_advice(const audit *self, FILE *out)
{
    EACH_PTR(const struct audit_advice, advice, self->advice) {
        text_paragraph(out, 0, "%s:", advice->purpose);
        text_line(out, TEXT_INDENT, "%s", advice->command);
    }
}

void report_audit(const audit *self, bool in_full, FILE *out)
{
    const struct page page = {self, in_full, out};
    report_verdict(self, out);
    for (guint i = 0; i < shown(&page, self->machines->len, MOST_HOSTS); i++)
        print_machine(&page, self->machines->pdata[i]);
    count_the_rest(&page, self->machines->len, MOST_HOSTS, "hosts");
    print_processes(&page);
    print_reasons(&page);
    print_builds(&page);
    findings_print(self->findings, out);
    if (self->advice->len)
        fputc('\n', out);
    report_advice(self, out);
}
