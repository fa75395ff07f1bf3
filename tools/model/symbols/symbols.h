/* From an offset in a module to functions, files and lines. */
#pragma once

#include "model/symbols/binary.h"

#include <stdint.h>

/* Text is interned. */
struct frame {
    const char *module;          /* its path; "" for code outside any file */
    uint64_t offset;             /* of the return address */
    const char *function, *file; /* NULL where unknown */
    unsigned line;
    bool is_script; /* named by a perf map, which gives no module, offset or line */
};

struct symbols {
    struct binary binary;
    GArray *functions, *units; /* their ranges of code, by start */
};

struct symbols *symbols_open(const char *path, const char *build_id);
void symbols_close(struct symbols *symbols);

/* Appends the frame of a return address, after one for each function inlined at that place. */
void symbols_resolve(struct symbols *symbols, struct frame frame, GArray *frames);
