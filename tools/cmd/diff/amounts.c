#include "cmd/diff/amounts.h"

#include "trace/number_hash.h"

enum {
    MOST_ARGUMENTS = 64,
    SAMPLE_EVENTS = 1 << 11, /* from the start of the steady state, if they hold a few iterations */
    FEWEST_LAUNCHES = 3,

    /* Larger values are likelier to be a real number, a seed, a handle or an address. */
    LARGEST_AMOUNT = 1 << 24,
    LOWEST_ADDRESS = 1 << 22,
    ALIKE = 50, /* to one part in so many */
};

/* A kernel object's. A value that cannot be an amount is 0. */
struct arguments {
    uint64_t handle, kernel_id; /* the second is that of its latest launch */
    uint64_t set, fresh;        /* a bit for each; the second since that launch */
    uint32_t values[MOST_ARGUMENTS];
};

/* A majority vote for each argument, over the launches of one name. */
struct votes {
    uint64_t set;
    uint32_t launches;
    struct {
        uint32_t value, lead;
    } each[MOST_ARGUMENTS];
};

static bool is_wanted(const struct ocltrace_function *function, void *context G_GNUC_UNUSED)
{
    return function->action == ACTION_LAUNCH || g_str_equal(function->name, "clSetKernelArg");
}

static void take_argument(struct arguments *arguments, const struct ocltrace_call *call,
                          unsigned pointer_bytes)
{
    uint64_t index = ocltrace_arg(call, 1)->number, value = 0;
    const struct ocltrace_value *given = ocltrace_arg(call, 3);
    if (index >= MOST_ARGUMENTS)
        return;
    if (given->bytes && given->count <= sizeof value)
        memcpy(&value, given->bytes, given->count);
    bool is_amount = value < (given->count == pointer_bytes ? LOWEST_ADDRESS : LARGEST_AMOUNT);
    arguments->values[index] = is_amount ? (uint32_t)value : 0;
    arguments->fresh |= UINT64_C(1) << index;
}

static void vote(GHashTable *by_name, const struct kernel *kernel,
                 const struct arguments *arguments)
{
    struct votes *votes = g_hash_table_lookup(by_name, kernel->name);
    if (!votes)
        g_hash_table_insert(by_name, (void *)kernel->name, votes = g_new0(struct votes, 1));
    votes->launches++;
    votes->set |= arguments->set;
    for (uint64_t left = arguments->set; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        if (!votes->each[i].lead)
            votes->each[i].value = arguments->values[i];
        if (votes->each[i].value == arguments->values[i])
            votes->each[i].lead++;
        else
            votes->each[i].lead--;
    }
}

/* A handle may have passed to another kernel. */
static void take_launch(struct arguments *arguments, uint64_t kernel_id)
{
    arguments->set = arguments->fresh | (arguments->kernel_id == kernel_id ? arguments->set : 0);
    arguments->kernel_id = kernel_id;
    arguments->fresh = 0;
}

static struct arguments *arguments_of(GHashTable *by_handle, const struct ocltrace_call *call)
{
    uint64_t handle = ocltrace_arg_by_role(call, ROLE_KERNEL)->number;
    struct arguments *arguments = g_hash_table_lookup(by_handle, &handle);
    if (!arguments)
        g_hash_table_add(by_handle, arguments = NEW(arguments, .handle = handle));
    return arguments;
}

static const struct catalog *catalog_of_loop(const struct profile *profile)
{
    EACH_PTR(const struct process_row, row, profile->processes)
        if (row->loop == profile->loop)
            return row->catalog;
    g_assert_not_reached();
}

/* Returns struct votes by name. An argument may have been set long before the loop. */
static GHashTable *sample(const struct profile *profile)
{
    const struct loop *loop = profile->loop;
    const struct catalog *catalog = catalog_of_loop(profile);
    GHashTable *by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) by_handle =
        g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    struct ocltrace_facts *facts = ocltrace_facts_open(loop->process);
    struct ocltrace_events *events = ocltrace_events_open(facts, is_wanted, NULL);
    uint64_t taken = 0, launches = 0;
    uint64_t enough = (FEWEST_LAUNCHES + 1) * (loop->commands.launches / loop->measured);
    for (const struct ocltrace_event *event; (taken < SAMPLE_EVENTS || launches < enough) &&
                                             (event = ocltrace_next(events)) &&
                                             event->time_ns < loop->span.end_ns;) {
        const struct ocltrace_call *call = &event->call;
        bool is_steady = event->time_ns >= loop->enqueued_ns;
        taken += is_steady;
        if (event->kind == OCLTRACE_GAP)
            g_hash_table_remove_all(by_handle);
        if (event->kind != OCLTRACE_CALL || call->failed)
            continue;
        struct arguments *arguments = arguments_of(by_handle, call);
        if (call->function->action != ACTION_LAUNCH) {
            take_argument(arguments, call, loop->process->pointer_bytes);
            continue;
        }
        take_launch(arguments, call->kernel);
        const struct kernel *kernel = is_steady ? catalog_kernel(catalog, call->kernel) : NULL;
        launches += is_steady;
        if (kernel)
            vote(by_name, kernel, arguments);
    }
    ocltrace_events_close(events);
    ocltrace_facts_close(facts);
    return by_name;
}

/* The value that most launches had, or 0. */
static uint64_t settled(const struct votes *votes, unsigned index)
{
    return votes->launches >= FEWEST_LAUNCHES && 2 * votes->each[index].lead >= votes->launches
               ? votes->each[index].value
               : 0;
}

/* In a kernel with other parameters, an index means something else. */
static struct amount_change compare(const char *kernel, const struct votes *was,
                                    const struct votes *is)
{
    struct amount_change found = {0};
    for (unsigned i = 0; was && is && was->set == is->set && i < MOST_ARGUMENTS; i++) {
        uint64_t a = settled(was, i), b = settled(is, i);
        if (a && b && MAX(a, b) - MIN(a, b) > MAX(a, b) / ALIKE &&
            (!found.kernel || b * found.a < found.b * a))
            found = (struct amount_change){kernel, i, a, b};
    }
    return found;
}

struct amount_change amounts_compare(const struct profile *a, const struct profile *b)
{
    struct amount_change found = {0};
    if (!a->loop || !b->loop || !a->loop->commands.launches)
        return found;
    g_autoptr(GHashTable) was = sample(a);
    g_autoptr(GHashTable) is = g_hash_table_size(was) ? sample(b) : g_hash_table_ref(was);
    EACH_PTR(const struct loop_part, part, a->loop->parts)
        if (!found.kernel)
            found = compare(part->name, g_hash_table_lookup(was, part->name),
                            g_hash_table_lookup(is, part->name));
    return found;
}
