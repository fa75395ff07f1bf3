/* The summary's tables. Each prints nothing when it would have no rows. */
#pragma once

#include "cmd/summary/next_step.h"
#include "output/table.h"
#include "output/text.h"
#include "output/units.h"

struct page {
    FILE *out;
    const struct profile *profile;
    size_t most_rows; /* of each table: the most expensive */
    struct next_step step;
    const struct limits *limits;
    const struct idle *idle;
    const struct traffic *traffic;
};

/* Fills in the `step`, from finished models. It may read the trace again. */
void sections_choose_step(struct ocltrace *trace, struct page *page);

void section_loop(const struct page *page);
void section_kernels(const struct page *page);
void section_kernel_sizes(const struct page *page);
void section_limits(const struct page *page);
void section_transfers(const struct page *page);
void section_buffers(const struct page *page);
void section_idle(const struct page *page);
void section_devices(const struct page *page);
void section_builds(const struct page *page);
void section_calls(const struct page *page);
void section_processes(const struct page *page);

/* Prints a table that holds the first rows of `row_count`, and counts the others. */
static inline void section_print(const struct page *page, const char *heading, table *rows,
                                 size_t row_count)
{
    if (heading)
        table_print_section(rows, page->out, TEXT_INDENT, heading);
    else
        table_print(rows, page->out, TEXT_INDENT);
    if (row_count > page->most_rows)
        text_styled(page->out, TEXT_FAINT, TEXT_INDENT, "(%s more; 'summary --all' shows them)",
                    units_count(row_count - page->most_rows).text);
}
