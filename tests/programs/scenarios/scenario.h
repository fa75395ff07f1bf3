/* Stress scenarios that a tracer must survive without being noticed.
 *
 *     scenarios --list        (--list-all adds the x_ ones, which crash PoCL 3.1 itself)
 *     PLATFORM=Portable scenarios NAME
 *
 * Run it in a scratch directory: chdir and close_fds leave files there.
 *
 * stdout is deterministic, so that a bare and a traced run can be compared. Whatever varies goes to
 * stderr. These lines of stdout are special:
 *
 *     launches=N      always last: successful launches, those of child processes included
 *     expect NAME N   the trace should hold N launches under exactly this name
 *     skip: REASON    the driver lacks a feature (exit status 0)
 *     fatal: ...      a step that had to work did not (exit status 2)
 *
 * Every kernel's name starts with "sc_". */
#pragma once

#include "support/program/rig.h"

struct scenario {
    const char *name;
    void (*run)(void);
    struct scenario *next;
};

#define SCENARIO(name)                                               \
    static void run_##name(void);                                    \
    __attribute__((constructor)) static void register_##name(void)   \
    {                                                                \
        static struct scenario scenario = {#name, run_##name, NULL}; \
        scenario_register(&scenario);                                \
    }                                                                \
    static void run_##name(void)

void scenario_register(struct scenario *scenario);

#define SELF "/proc/self/exe"

/* How long to wait for what must happen. A busy machine may be compiling a kernel meanwhile. */
enum { PATIENCE_MS = 50000 };

static const size_t one = 1;

/* Set when an exit handler prints the last line, and not main. */
extern bool ends_in_handler;

/* What fork_exec and exec start. */
void second_image(bool forked);

/* Gives the driver's threads time to drop their own references. */
void settle(void);

/* A copy that ends at an unreadable page, so that reading past it faults. */
void *guarded_copy(const void *data, size_t size);

/* Coarse on purpose: queued, submitted and running race with one another. */
const char *state_of(cl_event event);
