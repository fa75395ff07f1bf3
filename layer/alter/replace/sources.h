/* The sources in OCLTRACE_REPLACE's directory, and the binaries that they stand for. */
#pragma once

#include "common/programs/edits.h"

#include <stdatomic.h>
#include <stdbool.h>

struct replace_source {
    struct replace_source *next;
    struct edit_file file;
    bool is_edited;
    atomic_bool is_used;
};

struct replace_match {
    struct replace_source *source; /* NULL for none */
    const char *options;           /* for a binary: what its source was built with, if known */
};

/* Once, at the first call. */
void replace_sources_load(const char *directory);

struct replace_match replace_sources_find(uint64_t key);

/* Makes a key stand for a source too. `match.options` must last. */
void replace_sources_add(uint64_t key, struct replace_match match);

void replace_sources_report_unused(void);
