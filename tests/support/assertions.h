/* Assertions on outcomes and text, which show what was there when they fail. */
#pragma once

#include "support/spawn.h"

#include <check.h>
#include <stdbool.h>

#define ASSERTION_PLACE __FILE__, __LINE__

#define assert_status(outcome, status) assertion_status(ASSERTION_PLACE, outcome, status)

/* The same stdout and status. */
#define assert_same_behaviour(bare, traced) assertion_same(ASSERTION_PLACE, bare, traced)

#define assert_contains(text, part) assertion_part(ASSERTION_PLACE, text, part, true)
#define assert_lacks(text, part) assertion_part(ASSERTION_PLACE, text, part, false)

/* Perl-style patterns, in which ^ and $ match at each line. */
#define assert_matches(text, pattern) assertion_pattern(ASSERTION_PLACE, text, pattern, -1)
#define assert_match_count(text, pattern, count) \
    assertion_pattern(ASSERTION_PLACE, text, pattern, count)

#define assert_line_count(text, count) assert_match_count(text, "\\n", count)

/* What the pattern's first group matched. No match fails the test. */
const char *match_group(const char *text, const char *pattern);
long long match_int(const char *text, const char *pattern);
int match_count(const char *text, const char *pattern);

void assertion_status(const char *file, int line, const struct outcome *outcome, int status);
void assertion_same(const char *file, int line, const struct outcome *bare,
                    const struct outcome *traced);
void assertion_part(const char *file, int line, const char *text, const char *part, bool wanted);
void assertion_pattern(const char *file, int line, const char *text, const char *pattern,
                       int count);
