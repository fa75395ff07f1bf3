/* The compiling that drivers put off after a build: until the program asks for the binary or a
 * kernel, or first launches a kernel with some work-group size. */
#pragma once

#include "common/model/coverage.h"
#include "common/model/objects.h"
#include "common/model/work.h"

/* Time in queries of a program, and in making its kernels. */
struct compile_calls {
    struct {
        uint64_t program_id, newest_build_id;
    } key;
    uint64_t ns;
};

/* A first launch that was held up, with the devices idle. */
struct compile_stall {
    uint64_t kernel_id;
    struct span span;
};

enum { COMPILES_SHORTEST_STALL_NS = 15000000 }; /* a shorter one may be the scheduler's doing */

/* Both hold addresses. A later command may have shortened a stall to less than the shortest. */
struct compile_lists {
    struct array calls, stalls;
};

struct compiles;

/* The calls of programs beyond the first `most_programs` are left out. */
struct compiles *compiles_new(size_t most_programs);
void compiles_free(struct compiles *compiles);

/* Whether compiles_add_call() has any use for its calls. */
bool compiles_wants(const struct ocltrace_function *function);

void compiles_add_call(struct compiles *compiles, struct objects *objects,
                       const struct ocltrace_call *call);

/* Takes every finished command. Returns when it was being compiled: usually an empty span. */
struct span compiles_add_work(struct compiles *compiles, const struct work *work);

struct compile_lists compiles_lists(const struct compiles *compiles);
