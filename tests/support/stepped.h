/* `hardships stepped`, a traced program that does a round of work whenever the test says so. */
#pragma once

#include "support/spawn.h"

enum { STEPPED_LAUNCHES = 10 }; /* a round */

struct stepped {
    struct outcome *run;
    pid_t pid;
    int rounds;
};

/* Returns after the first round. `calls` is how many come before each round's launches. The rest is
 * as for START, without `argv`. */
#define STEPPED_START(calls, ...) stepped_start(calls, (struct spawn_request){__VA_ARGS__})
struct stepped *stepped_start(const char *calls, struct spawn_request request);

void stepped_round(struct stepped *program);

/* It must exit with status 0. */
struct outcome *stepped_finish(struct stepped *program);

/* The writer of a trace that has just one. */
pid_t stepped_writer(const char *trace);

/* The trace has no damage, and counts and times that many launches. Returns its summary. */
json_t *assert_all_launches(const char *trace, json_int_t launches);
