#include "cmd/report/in_flight.h"

#include "trace/string_hash.h"

enum { FEWEST_SLOTS = 1 << 8, MOST_SLOTS = 1 << 16, MOST_ARGUMENT_BYTES = 6 << 20 };

/* Commands' ids count up, so their low bits make a perfect hash while few enough are in flight. */
struct slot {
    uint64_t command; /* 0 while it is free */
    struct enqueue_facts facts;
    struct awaited only_wait;
};

struct in_flight {
    struct arguments *arguments;
    struct slot *slots;
    size_t slot_count; /* a power of two */
    GPtrArray *nodes;

    /* About the process that is being read. */
    const char *function_names[OCLTRACE_MAX_FUNCTIONS];
    GHashTable *interned; /* by the address of a node's name */
    struct awaited latest;
    uint64_t latest_command;
};

static struct slot *slot_of(const struct in_flight *in_flight, uint64_t command)
{
    return &in_flight->slots[command & (in_flight->slot_count - 1)];
}

/* Each slot stays where it is, or moves to the new half. */
static void double_slots(struct in_flight *in_flight)
{
    size_t half = in_flight->slot_count;
    in_flight->slot_count *= 2;
    struct slot *slots = in_flight->slots = g_renew(struct slot, in_flight->slots, 2 * half);
    memset(slots + half, 0, half * sizeof *slots);
    for (struct slot *old = slots; old < slots + half; old++) {
        if (!old->command)
            continue;
        struct slot moved = *old, *slot = slot_of(in_flight, old->command);
        old->command = 0;
        *slot = moved;
        if (slot->facts.wait_count <= 1)
            slot->facts.waits = &slot->only_wait;
    }
}

static const char *name_of_node(struct in_flight *in_flight, const struct graph_node *node)
{
    if (node->user_event || node->kernel)
        return node->user_event ? NULL : node->name;
    const char *name = g_hash_table_lookup(in_flight->interned, node->name);
    if (!name) {
        name = string_intern(node->name);
        g_hash_table_insert(in_flight->interned, (void *)node->name, (void *)name);
    }
    return name;
}

/* A marker or a barrier with no times is not on the timeline, so what it waits for takes its place.
 * That can be something that is in the list already. */
static void see_through_barriers(GPtrArray *nodes)
{
    for (guint i = 0, steps = 0; i < MIN(nodes->len, IN_FLIGHT_MOST_WAITS);) {
        const struct graph_node *node = nodes->pdata[i];
        guint first = i;
        if (i)
            g_ptr_array_find(nodes, node, &first);
        bool is_unseen = node->only_orders && !node->command && steps++ < IN_FLIGHT_MOST_WAITS;
        if (first == i && !is_unseen) {
            i++;
            continue;
        }
        g_ptr_array_remove_index_fast(nodes, i);
        if (first == i)
            graph_waits(node, nodes);
    }
}

static void ask_graph(struct in_flight *in_flight, const struct graph *graph, struct slot *slot)
{
    GPtrArray *nodes = in_flight->nodes;
    g_ptr_array_set_size(nodes, 0);
    graph_waits(graph_unfinished(graph)->tail->data, nodes);
    see_through_barriers(nodes);
    size_t kept = MIN(nodes->len, IN_FLIGHT_MOST_WAITS);
    struct awaited *waits = kept > 1 ? g_new(struct awaited, kept) : &slot->only_wait;
    for (size_t i = 0; i < kept; i++) {
        const struct graph_node *node = nodes->pdata[i];
        waits[i] =
            (struct awaited){name_of_node(in_flight, node),
                             node->user_event ? node->user_event : node->queue, node->enqueued_ns};
    }
    slot->facts.waits = waits;
    slot->facts.wait_count = nodes->len;
}

static const char *name_of_work(struct in_flight *in_flight, const struct work *work)
{
    if (work->kernel)
        return work->kernel->name;
    const char **name = &in_flight->function_names[work->function->kind];
    return *name ? *name : (*name = string_intern(work->function->name));
}

/* Where nothing but the order of one queue can hold a command up, the walk has no graph. */
static bool wants_graph(struct ocltrace_facts *facts)
{
    bool has_user_events = false;
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = ocltrace_function(facts, kind);
        has_user_events |= function && g_str_equal(function->name, "clCreateUserEvent");
    }
    return has_user_events;
}

static void take_enqueue(void *context, const struct walk *walk, const struct work *work)
{
    struct in_flight *in_flight = context;
    while (work->id && slot_of(in_flight, work->id)->command && in_flight->slot_count < MOST_SLOTS)
        double_slots(in_flight);
    struct slot *slot = slot_of(in_flight, work->id);
    if (work->id && !slot->command) {
        bool has_room = arguments_bytes(in_flight->arguments) < MOST_ARGUMENT_BYTES;
        *slot = (struct slot){work->id,
                              {has_room ? arguments_of_call(in_flight->arguments) : NULL, !has_room,
                               in_flight->latest.name != NULL, &slot->only_wait},
                              in_flight->latest};
        if (walk->graph)
            ask_graph(in_flight, walk->graph, slot);
    }
    if (walk->graph)
        return;
    in_flight->latest =
        (struct awaited){name_of_work(in_flight, work), work->queue, work->call_start_ns};
    in_flight->latest_command = work->id;
}

const struct enqueue_facts *in_flight_find(const struct in_flight *in_flight,
                                           const struct work *work)
{
    const struct slot *slot = slot_of(in_flight, work->id);
    return work->id && slot->command == work->id ? &slot->facts : NULL;
}

static void take_end(void *context, const struct walk *walk G_GNUC_UNUSED, const struct work *work)
{
    struct in_flight *in_flight = context;
    struct slot *slot = slot_of(in_flight, work->id);
    if (!work->id)
        return;
    if (work->id == in_flight->latest_command)
        in_flight->latest.name = NULL;
    if (slot->command != work->id)
        return;
    arguments_unref(slot->facts.arguments);
    if (slot->facts.wait_count > 1)
        g_free((void *)slot->facts.waits);
    slot->command = 0;
}

static void begin(void *context, const struct walk *walk G_GNUC_UNUSED)
{
    struct in_flight *in_flight = context;
    memset(in_flight->function_names, 0, sizeof in_flight->function_names);
    g_hash_table_remove_all(in_flight->interned);
    in_flight->latest.name = NULL;
}

struct in_flight *in_flight_new(struct arguments *arguments)
{
    return NEW(in_flight, arguments, g_new0(struct slot, FEWEST_SLOTS), FEWEST_SLOTS,
               g_ptr_array_new(), .interned = g_hash_table_new(NULL, NULL));
}

void in_flight_free(struct in_flight *in_flight)
{
    g_hash_table_unref(in_flight->interned);
    g_ptr_array_unref(in_flight->nodes);
    g_free(in_flight->slots);
    g_free(in_flight);
}

struct consumer in_flight_consumer(struct in_flight *in_flight)
{
    return (struct consumer){.context = in_flight,
                             .begin = begin,
                             .enqueued = take_enqueue,
                             .finished = take_end,
                             .wants_graph = wants_graph};
}
