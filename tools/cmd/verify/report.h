/* What `verify` says. */
#pragma once

#include <jansson.h>

/* Adds the commands that take up a finding's launch. `traces` are their last words. */
void report_add_commands(json_t *finding, const char *traces);

size_t report_count_faults(const json_t *report);

/* For people: the verdict, the findings, and what was not checked. */
void report_print(const json_t *report);
