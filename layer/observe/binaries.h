#pragma once

#include "record/loader.h"

/* A program's binaries, one for each of its devices. A size is 0 where there is none. */
struct binaries {
    size_t count;
    size_t *sizes;
    unsigned char **bytes;
};

/* `program` is valid. Failure gives a count of 0. */
struct binaries binaries_fetch(struct loader *loader, cl_program program);
void binaries_free(struct binaries *binaries);
