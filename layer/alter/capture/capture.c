/* OCLTRACE_CAPTURE: chooses the launches, and keeps the program's commands out of their reads. */
#include "alter/capture/reads.h"
#include "os/locks.h"
#include "os/message.h"
#include "os/readable.h"
#include "record/config.h"
#include "record/hook.h"
#include "state/queues.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const value_captures *const rules = &config.settings.capture;
static _Atomic uint64_t launches[RULES_MOST]; /* at the first rule with each name */
static atomic_bool in_use, in_command_buffer[RULES_MOST];
static char other_kernels[240]; /* for a message; under LOCK_OBJECTS */

static bool is_launch(enum call_id id)
{
    return id == CALL_clEnqueueNDRangeKernel || id == CALL_clEnqueueTask;
}

/* Whether the program may learn from the call that a command is over. */
static bool may_reveal_an_end(enum call_id id)
{
    return api_functions[id].action == ACTION_WAIT || call_has(id, ROLE_BLOCKING) ||
           id == CALL_clGetEventInfo || id == CALL_clReleaseCommandQueue;
}

static bool wants(enum call_id id)
{
    in_use = true;
    return rules->count &&
           (capture_objects_wants(id) || call_has(id, ROLE_WAIT_LIST) || may_reveal_an_end(id) ||
            id == CALL_clCommandNDRangeKernelKHR || id == CALL_clSetUserEventStatus);
}

/* The first rule that names the kernel, or -1. */
static int find_rule(const char *kernel)
{
    for (int i = 0; i < (int)rules->count; i++)
        if (rule_names(rules->at[i].kernel, kernel))
            return i;
    return -1;
}

static void remember_other(const struct kernel *kernel)
{
    char word[sizeof other_kernels];
    snprintf(word, sizeof word, " %s,", kernel->name);
    lock_take(LOCK_OBJECTS);
    size_t used = strlen(other_kernels);
    if (!strstr(other_kernels, word) && used + strlen(word) < sizeof other_kernels)
        memcpy(other_kernels + used, word, strlen(word) + 1);
    lock_drop(LOCK_OBJECTS);
}

static size_t count_waits(const struct call *call)
{
    return call_role(call, ROLE_WAIT_LIST)
               ? (size_t)call->args[call_roles[call->id][ROLE_WAIT_LIST] - 1]
               : 0;
}

/* The trace keeps the program's own wait list, even where the new event overwrites part of it. */
static void proceed_with_waits(struct call *call, const cl_event *waits, size_t count,
                               void (*proceed)(struct call *))
{
    uint64_t *pair = &call->args[call_roles[call->id][ROLE_WAIT_LIST] - 1];
    const uint64_t given[] = {pair[0], pair[1]};
    const cl_event *event = call_role_pointer(call, ROLE_EVENT);
    bool is_in_list = event && ((uintptr_t)event - given[1]) / sizeof(void *) < given[0];
    uint64_t overwritten = is_in_list ? (uintptr_t)*event : 0;
    pair[0] = count;
    pair[1] = (uintptr_t)waits;
    proceed(call);
    memcpy(pair, given, sizeof given);
    call->overwritten_event = overwritten;
}

/* Whoever waits for a captured launch also waits for its reads, and so cannot change its results
 * before we have them. The reads wait for nothing but the launch. */
static void proceed_behind_reads(struct call *call, void (*proceed)(struct call *))
{
    const cl_event *given = call_role_pointer(call, ROLE_WAIT_LIST);
    size_t count = capture_reads_any() ? count_waits(call) : 0;
    bool is_sound = count && count <= UINT16_MAX && readable_bytes(given, count * sizeof(void *));
    cl_event *waits = is_sound ? calloc(2 * count, sizeof(void *)) : NULL;
    size_t total = count;
    for (size_t i = 0; waits && i < count; i++)
        if ((waits[total] = capture_reads_following(waits[i] = given[i])))
            total++;
    if (total > count)
        proceed_with_waits(call, waits, total, proceed);
    else
        proceed(call);
    while (total > count)
        DRIVER(call_loader(call), clReleaseEvent)(waits[--total]);
    free(waits);
}

/* The launch keeps its own wait list too, since Intel's runtime passes a failure on only once. The
 * driver has accepted that list for the first read. */
static void proceed_behind(struct call *call, cl_event last_read)
{
    size_t count = count_waits(call);
    cl_event *waits = calloc(count + 1, sizeof(void *));
    if (waits && count)
        memcpy(waits + 1, call_role_pointer(call, ROLE_WAIT_LIST), count * sizeof(void *));
    if (waits)
        waits[0] = last_read;
    proceed_with_waits(call, waits ? waits : &last_read, waits ? count + 1 : 1, hook_proceed);
    free(waits);
}

/* Returns the launch's event, with a reference that is ours, or NULL. */
static cl_event launch_after(struct call *call, cl_event last_read)
{
    uint64_t *slot = &call->args[call_roles[call->id][ROLE_EVENT]];
    cl_event *programs = call_as_pointer(*slot), ours = NULL;
    *slot = (uintptr_t)(programs ? programs : &ours);
    if (last_read)
        proceed_behind(call, last_read);
    else
        hook_proceed(call);
    *slot = (uintptr_t)programs;
    if (call->status != CL_SUCCESS)
        return NULL;
    if (programs)
        DRIVER(call_loader(call), clRetainEvent)(ours = *programs);
    return ours;
}

static void capture(struct call *call, const struct kernel *kernel, uint64_t launch)
{
    static atomic_uint count;
    struct capture_name name = {++count, kernel, launch};
    struct plan plan = capture_plan_make(call_loader(call), call_role_pointer(call, ROLE_KERNEL));
    struct reads *reads = capture_reads_begin(call, plan, name.id);
    if (!reads) {
        hook_proceed(call);
        capture_notes_conclude(name, "memory ran out");
        return;
    }
    cl_event launched = launch_after(call, capture_reads_last(reads));
    if (launched) {
        call_add_extra(call, EXTRA_ALTERED, 1);
        capture_notes_describe(name, capture_reads_plan(reads), call);
    }
    capture_reads_end(reads, launched, name);
}

static void launch(struct call *call)
{
    const struct kernel *kernel = kernels_find(call_role_pointer(call, ROLE_KERNEL));
    int rule = kernel ? find_rule(kernel->name) : -1;
    uint64_t number = rule < 0 ? 0 : ++launches[rule];
    if (number && rules_choose(rules, kernel->name, number) &&
        queues_find(call_role_pointer(call, ROLE_QUEUE)))
        capture(call, kernel, number);
    else
        hook_proceed(call);
    if (number && call->status != CL_SUCCESS)
        launches[rule]--;
    else if (kernel && !number)
        remember_other(kernel);
}

static void follow(struct call *call)
{
    const struct kernel *kernel = kernels_find(call_role_pointer(call, ROLE_KERNEL));
    int rule = kernel ? find_rule(kernel->name) : -1;
    if (rule >= 0 && call->id == CALL_clCommandNDRangeKernelKHR)
        in_command_buffer[rule] = true;
    if (call->id == CALL_clSetUserEventStatus && ARG(call, clSetUserEventStatus, execution_status))
        capture_reads_expect_failure();
    if (capture_objects_wants(call->id))
        capture_objects_follow(call, rule >= 0);
    else
        hook_proceed(call);
}

static void around(struct call *call)
{
    proceed_behind_reads(call, is_launch(call->id) ? launch : follow);
}

static void after(struct call *call)
{
    if (may_reveal_an_end(call->id))
        capture_reads_poll();
}

static void enter_child(void)
{
    in_use = false;
    capture_reads_forget();
}

static void report_if_unmet(const struct capture_rule *rule)
{
    char name[256];
    snprintf(name, sizeof name, "%.*s", rule->kernel.length, rule->kernel.text);
    int first = find_rule(name);
    uint64_t count = first < 0 ? 0 : launches[first];
    size_t others = strlen(other_kernels);
    if (count >= rule->launches.first)
        return;
    if (first >= 0 && in_command_buffer[first])
        message_say("cannot capture %s: launches in a command buffer cannot be taken apart", name);
    else if (count)
        message_say("cannot capture launch %" PRIu64 " of %s: its last launch was number %" PRIu64,
                    rule->launches.first, name, count);
    else
        message_say("cannot capture %s: no kernel of that name was launched%s%.*s", name,
                    others ? ". These were:" : "", (int)others - 1, other_kernels);
}

__attribute__((destructor)) static void report(void)
{
    if (!rules->count)
        return;
    capture_reads_report_unfinished();
    for (size_t i = 0; in_use && i < rules->count; i++)
        report_if_unmet(&rules->at[i]);
}

HOOK(HOOK_CAPTURE, .wants = wants, .around = around, .after = after, .enter_child = enter_child);
