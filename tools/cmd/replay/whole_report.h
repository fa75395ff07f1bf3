/* The report of a whole run, for people. Errors go to stderr. */
#pragma once

#include <jansson.h>

/* One element of "processes". */
void whole_report_print(const json_t *process);

void whole_report_print_total(const json_t *whole);
