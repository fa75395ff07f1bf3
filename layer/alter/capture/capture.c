/* OCLTRACE_CAPTURE: chooses the launches, and keeps the program's commands out of their reads. */
#include "alter/capture/reads.h"
#include "os/locks.h"
#include "os/message.h"
#include "os/readable.h"
#include "record/config.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"
#include "state/enqueues.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const value_captures *const rules = &config.settings.capture;
static _Atomic uint64_t most_launches[RULES_MOST]; /* of a kernel that each rule names */
static atomic_bool in_use, in_command_buffer[RULES_MOST];

/* Under LOCK_OBJECTS. */
static struct table counters;   /* of launches, by a hash of each name that some rule has */
static char other_kernels[240]; /* for a message */
static bool has_more_kernels;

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

static void begin(void)
{
    in_use = true;
    if (rules->count) {
        enqueues_follow();
        kernels_follow_arguments();
        allocations_follow();
    }
}

static bool wants(enum call_id id)
{
    return rules->count && (call_has(id, ROLE_WAIT_LIST) || may_reveal_an_end(id) ||
                            id == CALL_clCommandNDRangeKernelKHR);
}

/* NULL for a kernel that no rule names. */
static _Atomic uint64_t *counter_of(const struct kernel_function *kernel)
{
    size_t rule = 0;
    while (rule < rules->count && !rule_names(rules->at[rule].kernel, kernel->name))
        rule++;
    if (rule == rules->count)
        return NULL;
    lock_take(LOCK_OBJECTS);
    _Atomic uint64_t *counter = table_obtain(&counters, hash_text(kernel->name), sizeof *counter);
    lock_drop(LOCK_OBJECTS);
    return counter;
}

static void note_launch(const struct kernel_function *kernel, uint64_t number)
{
    for (size_t i = 0; i < rules->count; i++)
        if (number > most_launches[i] && rule_names(rules->at[i].kernel, kernel->name))
            most_launches[i] = number;
}

static void remember_other(const struct kernel_function *kernel)
{
    char word[sizeof other_kernels];
    snprintf(word, sizeof word, " %s,", kernel->name);
    lock_take(LOCK_OBJECTS);
    size_t used = strlen(other_kernels);
    bool is_new = !strstr(other_kernels, word), fits = used + strlen(word) < sizeof other_kernels;
    if (is_new && fits)
        memcpy(other_kernels + used, word, strlen(word) + 1);
    has_more_kernels |= is_new && !fits;
    lock_drop(LOCK_OBJECTS);
}

/* The trace keeps the program's own wait list, even where the new event overwrites part of it. */
struct swap {
    uint64_t *pair, given[2], overwritten;
};

static struct swap swap_waits(struct call *call, const cl_event *waits, size_t count)
{
    int list = (uint8_t)call_roles[call->id][ROLE_WAIT_LIST];
    uint64_t *pair = &call->args[list - 1];
    struct swap swap = {pair,
                        {pair[0], pair[1]},
                        call_event_to_be_overwritten(call, list, call_roles[call->id][ROLE_EVENT])};
    pair[0] = count;
    pair[1] = (uintptr_t)waits;
    return swap;
}

static void restore_waits(struct call *call, struct swap swap)
{
    if (swap.pair) {
        memcpy(swap.pair, swap.given, sizeof swap.given);
        call->overwritten_event = swap.overwritten;
    }
}

/* Whoever waits for a captured launch also waits for its reads, and so cannot change its results
 * before we have them. The reads wait for nothing but the launch. */
static void proceed_behind_reads(struct call *call, void (*proceed)(struct call *))
{
    const cl_event *given = call_role_pointer(call, ROLE_WAIT_LIST);
    size_t count = capture_reads_any() ? call_wait_count(call) : 0;
    cl_event *waits =
        count && readable_count(given, count) ? calloc(2 * count, sizeof(void *)) : NULL;
    size_t total = count;
    for (size_t i = 0; waits && i < count; i++)
        if ((waits[total] = capture_reads_following(waits[i] = given[i])))
            total++;
    struct swap swap = total > count ? swap_waits(call, waits, total) : (struct swap){0};
    proceed(call);
    restore_waits(call, swap);
    while (total > count)
        DRIVER(call_loader(call), clReleaseEvent)(waits[--total]);
    free(waits);
}

/* The launch keeps its own wait list too, since Intel's runtime passes a failure on only once. The
 * driver has accepted that list for the first read. */
static cl_event launch_behind(struct call *call, cl_event last_read)
{
    if (!last_read)
        return enqueues_borrow_event(call);
    size_t count = call_wait_count(call);
    cl_event *waits = calloc(count + 1, sizeof(void *));
    if (waits && count)
        memcpy(waits + 1, call_role_pointer(call, ROLE_WAIT_LIST), count * sizeof(void *));
    if (waits)
        waits[0] = last_read;
    struct swap swap = swap_waits(call, waits ? waits : &last_read, waits ? count + 1 : 1);
    cl_event launched = enqueues_borrow_event(call);
    restore_waits(call, swap);
    free(waits);
    return launched;
}

static void capture(struct call *call, const struct kernel_function *kernel, uint64_t launch)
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
    cl_event launched = launch_behind(call, capture_reads_last(reads));
    if (launched) {
        call_add_extra(call, EXTRA_ALTERED, 1);
        capture_notes_describe(name, capture_reads_plan(reads), call);
    }
    capture_reads_end(reads, call->thread, launched, name);
}

static void launch(struct call *call)
{
    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    _Atomic uint64_t *counter = kernel ? counter_of(kernel) : NULL;
    uint64_t number = counter ? ++*counter : 0;
    if (number && rules_choose(rules, kernel->name, number) &&
        queues_find(call_role_pointer(call, ROLE_QUEUE)))
        capture(call, kernel, number);
    else
        hook_proceed(call);
    if (number && call->status != CL_SUCCESS)
        --*counter;
    else if (number)
        note_launch(kernel, number);
    else if (kernel)
        remember_other(kernel);
}

static void follow(struct call *call)
{
    const struct kernel_function *kernel = kernels_function(call_role_pointer(call, ROLE_KERNEL));
    for (size_t i = 0; kernel && call->id == CALL_clCommandNDRangeKernelKHR && i < rules->count;
         i++)
        if (rule_names(rules->at[i].kernel, kernel->name))
            in_command_buffer[i] = true;
    hook_proceed(call);
}

/* Callbacks may come after the program has ended. */
static void poll_reads(struct call *call, void *data __attribute__((unused)))
{
    if (capture_reads_any())
        commands_poll(NULL, call->thread, POLL_ANYWAY);
}

static void around(struct call *call)
{
    proceed_behind_reads(call, is_launch(call->id) ? launch : follow);
    if (may_reveal_an_end(call->id))
        hook_defer(call, poll_reads, 0);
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
    uint64_t count = most_launches[rule - rules->at];
    size_t others = strlen(other_kernels);
    if (count >= rule->launches.first)
        return;
    if (in_command_buffer[rule - rules->at])
        message_say("cannot capture %s: launches in a command buffer cannot be taken apart", name);
    else if (count)
        message_say("cannot capture launch %" PRIu64 " of %s: its last launch was number %" PRIu64,
                    rule->launches.first, name, count);
    else
        message_say("cannot capture %s: no kernel of that name was launched%s%.*s%s", name,
                    others ? ". These were:" : "", (int)others - 1, other_kernels,
                    has_more_kernels ? ", and more that `ocltrace summary` lists" : "");
}

__attribute__((destructor)) static void report(void)
{
    if (!rules->count)
        return;
    capture_reads_report_unfinished();
    for (size_t i = 0; in_use && i < rules->count; i++)
        report_if_unmet(&rules->at[i]);
}

HOOK(capture, .stage = STAGE_DRIVER, .is_slow = true, .begin = begin, .wants = wants,
     .around = around, .enter_child = enter_child);
