#include "common/model/phases.h"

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

void phases_add_call(struct coverage *coverage, const struct ocltrace_call *call)
{
    enum phase phase = phases_of(call->function);
    struct span span = {call->start_ns, call->end_ns};
    if (call->function->api_class == CLASS_TRANSFER && call->bytes >= BULK_BYTES)
        coverage_add(coverage, LEVEL_BULK_CALLS, span.start_ns, span.end_ns);
    else if (phase == PHASE_ENQUEUES && ocltrace_arg_by_role(call, ROLE_BLOCKING)->number)
        phases_add(coverage, PHASE_WAITS, span);
    else if (phase != PHASE_HOST)
        phases_add(coverage, phase, span);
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
