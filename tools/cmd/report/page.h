/* The report: one HTML page that needs nothing else. All but its timeline works with no script. */
#pragma once

#include "cmd/report/sections.h"

/* Sets the page's `out` and `navigation` itself. */
void page_write(GString *document, struct html_page page);
