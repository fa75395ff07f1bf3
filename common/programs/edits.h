/* Sources that a user has edited, in a directory as `ocltrace extract` writes it. A file belongs to
 * the program whose key, 16 hexadecimal digits, ends its name. */
#pragma once

#include <inttypes.h>
#include <stddef.h>

#define EDITS_KEY "%016" PRIx64
#define EDITS_SOURCE ".cl"
/* Has a line for each binary that was built from the source: its key, a blank and the options. */
#define EDITS_BINARIES ".binaries"

enum { EDITS_KEY_DIGITS = 16, EDITS_MOST_MIB = 256 };

struct edit_file {
    const char *path;
    uint64_t key; /* 0 if the name has none */
    char *text;   /* as saved, with a NUL after it; to be freed */
    size_t size;
    const char *problem; /* why `text` is NULL */
};

struct edit_file edits_read(const char *path);

/* Reads the files with that ending, in name order. `path` is valid during the visit. */
void edits_list(const char *directory, const char *ending,
                void (*visit)(struct edit_file file, void *context), void *context);

/* Takes out what editors add: a byte order mark and carriage returns. Frees what is not text. */
void edits_clean(struct edit_file *file);

/* The key that `text` starts with, or 0. */
uint64_t edits_parse_key(const char *text);
