#pragma once

#include <jansson.h>

/* Prints one element of the report's "replays" for people. Errors go to stderr. */
void verdict_print(const json_t *replay);
