/* Launches with another thread's argument. The model finds them, for the totals too. */
#include "cmd/check/rule.h"
#include "common/model/clashes.h"

#include <inttypes.h>

struct sharing {
    struct clashes *clashes; /* NULL in a process of one thread, and in a walk of the totals */
    struct array rows;
};

static void begin(struct inspection *in)
{
    struct sharing *sharing = in->state;
    const struct walk *walk = in->walk;
    if (!walk->totals && ocltrace_thread_count(walk->events) > 1)
        sharing->clashes =
            clashes_new(walk->objects, walk->accesses, &sharing->rows, UINT64_MAX, NULL);
}

static bool wants(const struct ocltrace_function *function)
{
    return function->role_index[ROLE_KERNEL] >= 0;
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct sharing *sharing = in->state;
    if (sharing->clashes && !event->call.failed && rule_sees_every_call(in))
        clashes_take_call(sharing->clashes, event);
}

static void released(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call G_GNUC_UNUSED)
{
    const struct sharing *sharing = in->state;
    if (sharing->clashes)
        clashes_released(sharing->clashes, object);
}

static void count(struct inspection *in, const struct clash *clash)
{
    const struct kernel *kernel = catalog_kernel(in->walk->catalog, clash->key.kernel_id);
    struct occurrence_key key = {.subject = kernel ? kernel->name : "A kernel"};
    struct occurrence *seen =
        rule_count_many(in, key, clash->key.stack, clash->launched_ns, clash->count);
    /* Where one thread does all the launching, another may mean to set its arguments. */
    seen->is_confirmed |= clash->has_launchers != 0;
    if (!seen->is_new)
        return;
    g_string_append_printf(seen->evidence,
                           "%.6f thread %" PRIu64 " sets argument %" PRIu64 " of kernel#%" PRIu64
                           "\n%.6f thread %" PRIu64 " sets it to another value\n"
                           "%.6f thread %" PRIu64 " launches\n",
                           (double)clash->set_ns / 1e9, clash->loser, clash->argument,
                           clash->kernel_number, (double)clash->lost_ns / 1e9, clash->winner,
                           (double)clash->launched_ns / 1e9, clash->loser);
    seen->advice = "Give each thread a kernel object of its own, or hold one lock from the first "
                   "clSetKernelArg until the launch has been enqueued.";
}

static void end(struct inspection *in)
{
    struct sharing *sharing = in->state;
    const struct digest *totals = in->walk->totals;
    const struct array *rows =
        totals && rule_sees_every_call(in) ? &totals->clashes : &sharing->rows;
    EACH_ROW(const struct clash, clash, rows)
        count(in, clash);
    g_clear_pointer(&sharing->clashes, clashes_free);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, seen->is_confirmed ? FINDING_FAULT : FINDING_WARNING,
              "%s was launched with another thread's argument %s.", seen->key.subject,
              rule_when(seen));
}

RULE(.id = "shared-kernel", .state_size = sizeof(struct sharing), .reads_totals = true,
     .prefers_records = true, .begin = begin, .wants = wants, .call = take_call,
     .released = released, .end = end, .describe = describe)
