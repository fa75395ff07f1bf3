/* The benchmark's options, and its sections. */
#pragma once

#include <glib.h>
#include <stdbool.h>

extern struct bench_options {
    char *peer;     /* the path of cliloader, or NULL */
    char *against;  /* the path of another ocltrace, or NULL */
    char *commands; /* a pattern for the reading commands to time, or NULL */
    int rounds;
    double scale; /* on every count of iterations */
    char **only;  /* sections or cases; NULL for all */
} bench_options;

bool bench_wants(const char *section, const char *name);

void overhead_calls(void);
void overhead_commands(void);
void overhead_stencils(void); /* only on request, as is sampling_known_times() */
void overhead_start_up(void);
void overhead_programs(void);
void overhead_memory(void);
void sampling_accuracy(void);
void sampling_known_times(void);
void reading_times(void);
void soak_run(void);
