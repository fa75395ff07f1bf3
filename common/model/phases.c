#include "common/model/phases.h"

#include <sys/param.h>

enum {
    /* The levels of the coverage are the phases, with one more, in place of PHASE_HOST. */
    LEVEL_BULK_CALLS = PHASE_ENQUEUES,
    BULK_BYTES = 64 << 10, /* from here on, a transfer's call is mostly the driver's own copying */
};

static unsigned level_of(enum phase phase)
{
    return phase + (phase >= PHASE_ENQUEUES);
}

enum phase phases_of(const struct ocltrace_function *function)
{
    bool creates = function->action == ACTION_CREATE;
    if (function->action == ACTION_WAIT)
        return PHASE_WAITS;
    if (function->action == ACTION_RETAIN)
        return PHASE_HOST;
    if (function->action == ACTION_RELEASE || function->action == ACTION_FREE)
        return PHASE_OTHER_CALLS;
    switch (function->api_class) {
    case CLASS_DEVICE:
        return PHASE_STARTUP;
    case CLASS_CONTEXT:
    case CLASS_QUEUE:
        return creates ? PHASE_STARTUP : PHASE_HOST;
    case CLASS_PROGRAM:
        return PHASE_BUILDS;
    case CLASS_KERNEL:
        return creates ? PHASE_BUILDS : PHASE_HOST;
    case CLASS_MEMORY:
        return creates ? PHASE_OTHER_CALLS : PHASE_HOST;
    case CLASS_LAUNCH:
    case CLASS_TRANSFER:
    case CLASS_SYNC:
        return PHASE_ENQUEUES;
    default:
        return PHASE_HOST;
    }
}

void phases_add(struct coverage *coverage, enum phase phase, struct span span)
{
    coverage_add(coverage, level_of(phase), span.start_ns, span.end_ns);
}

/* A driver may copy in the call that waits, or else work through the launches that came before. */
static unsigned level_of_wait(struct phases_backlog *backlog)
{
    bool is_copying = backlog->bytes / BULK_BYTES >= MAX(backlog->launches, 1);
    *backlog = (struct phases_backlog){0};
    return is_copying ? LEVEL_BULK_CALLS : level_of(PHASE_WAITS);
}

static unsigned level_of_enqueue(struct phases_backlog *backlog, const struct ocltrace_call *call)
{
    if (call->function->api_class == CLASS_LAUNCH) {
        *backlog = (struct phases_backlog){.launches = backlog->launches + 1};
        return level_of(PHASE_ENQUEUES);
    }
    uint64_t bytes = call->function->api_class == CLASS_TRANSFER ? call->bytes : 0;
    backlog->bytes += bytes;
    if (ocltrace_arg_by_role(call, ROLE_BLOCKING)->number)
        return level_of_wait(backlog);
    return bytes >= BULK_BYTES ? LEVEL_BULK_CALLS : level_of(PHASE_ENQUEUES);
}

void phases_add_call(struct coverage *coverage, struct phases_backlog *backlog,
                     const struct ocltrace_call *call)
{
    enum phase phase = phases_of(call->function);
    if (phase == PHASE_HOST)
        return;
    unsigned level = phase == PHASE_ENQUEUES ? level_of_enqueue(backlog, call)
                     : phase == PHASE_WAITS  ? level_of_wait(backlog)
                                             : level_of(phase);
    coverage_add(coverage, level, call->start_ns, call->end_ns);
}

void phases_read(const struct coverage_result *covered, bool has_untimed_kernel,
                 uint64_t phase_ns[PHASE_COUNT])
{
    for (enum phase phase = 0; phase < PHASE_HOST; phase++)
        phase_ns[phase] = covered->level_ns[level_of(phase)];
    /* Without the kernels' times, a long read may as well have been waiting for one of them. */
    phase_ns[has_untimed_kernel ? PHASE_WAITS : PHASE_TRANSFERS] +=
        covered->level_ns[LEVEL_BULK_CALLS];
}
