/* What the tests of the ways in share. */
#pragma once

#include "support/harness.h"

#define TRACE "t.oclt"

/* A file that fixtures/ builds, and the step of its `host` that opens one. */
const char *reach_fixture(const char *name);
const char *reach_open(const char *way, const char *name);

/* The system's loader gets the platform "System", and the bundled one "Bundled". */
void reach_use_drivers(void);

/* Runs the program bare and then traced, to the same effect, and returns the traced run. */
struct outcome *reach_compare(enum way way, const char *const *argv, const char *const *env);

/* The trace holds each call of that many workloads, no other, and times for every launch. */
void reach_assert_workloads(int count);

/* The trace's calls and commands by name, one a line. A timed command is "timed NAME". */
const char *reach_dump(void);

/* One field of all the notes of a name, one a line. */
const char *reach_notes(const char *name, const char *key);
