/* The text of builds' logs. A trace stores a log once, however many builds share it, so a small
 * trace can stand for any amount of text. */
#pragma once

#include "model/catalog.h"

/* A build's logs as one new string: each different one once, and no more than a megabyte. */
char *build_logs_of(const struct catalog *catalog, const struct build *build);

/* For a report that holds every build's log. Starts as zeros. */
struct build_logs {
    GHashTable *given; /* the blobs' ids */
    uint64_t repeated_bytes;
};

/* The same as build_logs_of(), until 64 MiB have been repeats. Further ones are only mentioned. */
char *build_logs_next(struct build_logs *logs, const struct catalog *catalog,
                      const struct build *build);
void build_logs_clear(struct build_logs *logs);
