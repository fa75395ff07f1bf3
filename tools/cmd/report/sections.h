/* The report: one HTML page that needs nothing else. All but its timeline works with no script. */
#pragma once

#include "cmd/audit/audit.h"
#include "cmd/check/check.h"
#include "cmd/report/lod_timeline.h"
#include "cmd/report/markup.h"
#include "cmd/summary/sections.h"

enum { PAGE_MOST_NOTES = 20 };

/* The analyses are finished ones. */
struct html_page {
    const struct profile *profile;
    const struct page *answers; /* the models of `summary`, and its next step */
    const audit *audit;
    const struct check *check;
    const struct lod_timeline *lod;
    const GArray *warnings;
    bool with_sources;
    GString *out;
};

/* Sets the page's `out` itself. */
void page_write(GString *document, struct html_page page);

/* The sections. Each writes nothing if it has nothing to show. */
void page_endings(const struct html_page *page);
void page_verdicts(const struct html_page *page); /* with the endings */
void page_timeline(const struct html_page *page);
void page_findings(const struct html_page *page);
void page_loop(const struct html_page *page);
void page_kernels(const struct html_page *page);
void page_limits(const struct html_page *page);
void page_transfers(const struct html_page *page);
void page_buffers(const struct html_page *page);
void page_host(const struct html_page *page);
void page_devices(const struct html_page *page);
void page_builds(const struct html_page *page);
void page_calls(const struct html_page *page);
void page_processes(const struct html_page *page);

/* Those of `audit` and `check`, the gravest first. The new list owns none of them. */
GPtrArray *page_all_findings(const struct html_page *page);

/* A figure of how long a row's commands took. */
void page_histogram(GString *out, const char *title, const char *device, enum shade shade,
                    const struct tally *tally);
