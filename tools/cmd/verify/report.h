/* What `verify` says. */
#pragma once

#include "cmd/verify/job.h"

/* Adds the commands that take up a finding's launch. */
void report_add_commands(json_t *finding, const struct verify_options *options);

size_t report_count_faults(const json_t *report);

/* For people: the verdict, the findings, and what was not checked. */
void report_print(const json_t *report);
