/* The tables of what the host did. */
#include "cmd/summary/sections.h"
#include "cmd/summary/summary.h"

#include "output/words.h"

#include <inttypes.h>

enum { NOTABLE_DELAY_NS = 1000000 };

static struct unit_text delay_cell(uint64_t ns)
{
    return ns >= NOTABLE_DELAY_NS ? units_time(ns) : UNITS_BLANK;
}

const char *summary_build_label(const struct profile *profile, const struct build *build)
{
    const struct program *program = build->program;
    const char *name =
        build->kernel_count > 1 ? words_intern("%s +%u", build->kernel, build->kernel_count - 1)
        : build->kernel         ? build->kernel
                                : words_intern("program#%" PRIu64, program ? program->id : 0);
    if (g_hash_table_contains(profile->shared_codes, catalog_code_word(build)))
        name = words_intern("%s @%s", name, catalog_code_word(build));
    if (!g_str_equal(build->step, "build"))
        return words_intern("%s (%s)", name, build->step);
    return program && !g_str_equal(program->origin, "source")
               ? words_intern("%s (%s)", name, program->origin)
               : name;
}

static void add_build(const struct profile *profile, table *rows, const struct build_group *group,
                      bool shows_count)
{
    enum build_status status = group->first.build->status;
    g_autofree char *options = g_strstrip(g_strdup(group->first.build->options));
    bool was_put_off = MAX(group->later_calls_ns, group->first_launch_ns) >= NOTABLE_DELAY_NS;
    TABLE_ROW(rows, summary_build_label(profile, group->first.build),
              status == BUILD_SUCCESS ? "" : catalog_status_word(status),
              shows_count ? units_count(group->count).text : "",
              status == BUILD_UNFINISHED ? "" : units_time(group->total_ns).text,
              was_put_off ? units_time(group->own_ns).text : "",
              delay_cell(group->later_calls_ns).text, delay_cell(group->first_launch_ns).text,
              options);
}

void section_builds(const struct page *page)
{
    const GPtrArray *groups = page->profile->build_groups.list;
    g_autoptr(table) rows =
        TABLE("Program", "Status", ">Count", ">Total", ">In build", ">In queries", ">At launch",
              page->most_rows == SIZE_MAX ? "Options" : "~Options");
    for (guint i = 0; i < MIN(groups->len, page->most_rows); i++)
        add_build(page->profile, rows, groups->pdata[i], groups->len < page->profile->build_count);
    section_print(page, "Builds", rows, groups->len);
}

void section_calls(const struct page *page)
{
    const GPtrArray *calls = page->profile->calls;
    g_autoptr(table) rows = TABLE("Function", ">Calls", ">Errors", ">Total", ">Mean", ">Longest");
    size_t shown = 0;
    for (guint i = 0; i < calls->len; i++) {
        const struct call_row *row = calls->pdata[i];
        if (i >= page->most_rows && !row->errors)
            continue;
        shown++;
        TABLE_ROW(rows, row->name, units_count(row->count).text,
                  row->errors ? units_count(row->errors).text : "",
                  summary_call_time(row, row->total_ns).text,
                  summary_call_time(row, row->total_ns / MAX(row->count, 1)).text,
                  row->unmeasured < row->count ? units_time(row->longest_ns).text : "");
    }
    section_print(&(struct page){page->out, page->profile, .most_rows = shown}, "Calls", rows,
                  calls->len);
}

static void print_ranks(const struct page *page)
{
    const GPtrArray *ranks = page->profile->ranks;
    uint64_t mean_ns = page->profile->mean_rank_ns;
    g_autoptr(table) rows = TABLE(">Rank", "Host", ">Launches", ">Wall", ">Device", ">Of the mean");
    EACH_FIRST(const struct rank_row, row, ranks, page->most_rows)
        TABLE_ROW(rows, words_intern("%" PRId64, row->rank), row->host,
                  units_count(row->launches).text, units_time(row->wall_ns).text,
                  mean_ns ? units_time(row->device_ns).text : "",
                  mean_ns ? units_share(row->device_ns, mean_ns).text : "");
    section_print(page, "Ranks, the busiest first", rows, ranks->len);
}

static void print_processes(const struct page *page)
{
    g_autoptr(GPtrArray) processes = g_ptr_array_new();
    g_ptr_array_extend(processes, page->profile->processes, NULL, NULL);
    profile_sort(processes, offsetof(struct process_row, calls));
    g_autoptr(table) rows = TABLE("Program", ">Pid", ">Calls", ">Launches", ">Wall", ">Kernels");
    EACH_FIRST(const struct process_row, row, processes, page->most_rows) {
        uint64_t kernel_ns = row->split.phase_ns[PHASE_KERNELS];

        TABLE_ROW(rows, row->process->program, words_intern("%" PRIu64, row->process->pid),
                  units_count(row->calls).text,
                  row->launches ? units_count(row->launches).text : "",
                  units_time(row->split.wall_ns).text, kernel_ns ? units_time(kernel_ns).text : "");
    }
    section_print(page, "Processes", rows, processes->len);
}

void section_processes(const struct page *page)
{
    if (page->profile->ranks->len > 1)
        print_ranks(page);
    else if (page->profile->processes->len > 1)
        print_processes(page);
}
