#pragma once

#include <jansson.h>

/* Prints one element of the report's "replays" for people. Errors go to stderr. */
void verdict_print(const json_t *replay);

/* Parts of that: how one memory differs, and the log of a build that failed, if there is one. */
void verdict_print_output(const json_t *output);
void verdict_print_log(const json_t *result);
