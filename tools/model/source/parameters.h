/* What a kernel's source shows of its parameters. Whatever a macro, an #if or another function
 * could change is left unknown. */
#pragma once

#include "model/source/tokens.h"

#include <stdint.h>

enum parameter_reach {
    REACH_NOTHING, /* the body never names it */
    REACH_OWN_ID,  /* only p[get_global_id(0)] */
    REACH_FIRST,   /* only p[0] */
    REACH_ANY,
};

struct parameter {
    const char *declaration; /* interned, such as "global const float *in" */
    const char *name;        /* its last word */
    bool is_pointer, is_local, is_const;
    uint64_t size;  /* of a value, or of what a pointer points to; 0 if it is unknown */
    bool may_write; /* whatever `const` promises, until sources_parameters() has judged that */
    bool is_used, is_written, is_atomic; /* as the body plainly shows */
    enum parameter_reach reach;
};

/* What the body's conditions can keep a work-item from. */
enum parameters_guard {
    GUARD_NONE,
    GUARD_BOUND,  /* the last work-items may do nothing */
    GUARD_SOME,   /* any may */
    GUARD_SWITCH, /* an argument may turn a part of the kernel off */
};

struct parameters {
    enum parameters_guard guard;
    size_t count;
    struct parameter at[];
};

/* To be freed. NULL unless the tokens define the kernel exactly once, with a plain list. */
struct parameters *parameters_of(const GArray *tokens, const char *kernel);
