#include "model/loop/critical_path.h"

#include "common/model/coverage.h"

enum {
    LEAD_IN = 64, /* earlier commands that may still be running at the start */
    QUEUE_SLOTS = 64,
    SLACK_NS = 2000,    /* by which stamps may overlap where commands do not */
    HELD_UP_NS = 50000, /* a ready command that waits longer is waiting for its device */
};

struct node {
    const struct past_command *command;
    struct span span;
    const struct node *after; /* of those that it had to wait for, the last to end; or NULL */
};

static void wait_for(struct node *node, const struct node *earlier)
{
    /* One that ended too late shows that the queue is out of order. */
    if (!earlier || (node->command->weight && earlier->command->weight &&
                     earlier->span.end_ns > node->command->start_ns + SLACK_NS))
        return;
    if (!node->after || earlier->span.end_ns > node->after->span.end_ns)
        node->after = earlier;
}

/* A command with no times starts as soon as it can, and takes as long as its like. */
static void link_nodes(const struct history *history, size_t from, struct node *nodes, size_t count)
{
    const struct node *newest[QUEUE_SLOTS] = {0};
    for (size_t i = 0; i < count; i++) {
        const struct past_command *command = &history->commands[from + i];
        struct node *node = &nodes[i];
        *node = (struct node){command, .span = {command->start_ns, command->end_ns}};
        wait_for(node, newest[command->queue % QUEUE_SLOTS]);
        for (size_t j = 0; j < HISTORY_WAITS; j++)
            wait_for(node,
                     command->waits[j] && command->waits[j] <= i ? node - command->waits[j] : NULL);
        newest[command->queue % QUEUE_SLOTS] = node;
        if (command->weight)
            continue;
        int64_t start_ns =
            MAX(command->call_ns, node->after ? node->after->span.end_ns : INT64_MIN);
        double usual_ns = command_type_ns(history->types->pdata[command->type]);
        node->span = (struct span){start_ns, start_ns + (int64_t)MIN(usual_ns, 1e12)};
    }
}

static int order_ends(const void *a, const void *b)
{
    const struct node *first = *(void *const *)a, *second = *(void *const *)b;
    return ORDER(first->span.end_ns, second->span.end_ns) ?: ORDER(first, second);
}

static const struct node *last_to_end(const GPtrArray *by_end, int64_t until_ns)
{
    guint low = 0, high = by_end->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (((const struct node *)by_end->pdata[middle])->span.end_ns <= until_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? by_end->pdata[low - 1] : NULL;
}

/* A host that came late is taken to have waited for whatever ended last. */
static const struct node *cause_of(const struct node *node, const GPtrArray *by_end)
{
    const struct node *cause = node->after;
    int64_t ready_ns = MAX(node->command->call_ns, cause ? cause->span.end_ns : INT64_MIN);
    const struct node *other = last_to_end(by_end, node->span.start_ns);
    if (other && other->span.end_ns > ready_ns + HELD_UP_NS)
        return other;
    other = last_to_end(by_end, node->command->call_ns);
    return other && (!cause || other->span.end_ns > cause->span.end_ns) ? other : cause;
}

static struct path_times *times_of(struct critical_path *path, const struct node *node)
{
    void *key = GUINT_TO_POINTER(node->command->type);
    struct path_times *times = g_hash_table_lookup(path->times, key);
    if (!times)
        g_hash_table_insert(path->times, key, times = g_new0(struct path_times, 1));
    return times;
}

static void follow(struct critical_path *path, const struct node *node, const GPtrArray *by_end,
                   size_t most_steps, struct span left)
{
    for (; node && span_length(left) && most_steps > 0; most_steps--) {
        const struct node *cause = cause_of(node, by_end);
        struct span gap = {cause ? cause->span.end_ns : left.start_ns, left.end_ns};
        gap = span_overlap(gap, left);
        uint64_t host_ns =
            span_length(span_overlap(gap, (struct span){INT64_MIN, node->command->call_ns}));
        path->host_ns += host_ns;
        path->launch_ns += span_length(gap) - host_ns;
        if (cause) {
            times_of(path, cause)->on_path_ns += span_length(span_overlap(cause->span, left));
            left.end_ns = MIN(left.end_ns, cause->span.start_ns);
        }
        node = cause;
    }
}

struct critical_path *critical_path_new(const struct history *history, size_t first, size_t last)
{
    size_t lead = MIN(first, LEAD_IN), count = lead + last - first + 1;
    g_autofree struct node *nodes = g_new(struct node, count);
    link_nodes(history, first - lead, nodes, count);
    struct span whole = {nodes[lead].span.start_ns, nodes[count - 1].span.start_ns};

    struct critical_path *path =
        NEW(critical_path, .times = g_hash_table_new_full(NULL, NULL, NULL, g_free));
    g_autoptr(GPtrArray) by_end = g_ptr_array_sized_new((guint)count);
    double all_ns = 0, timed_ns = 0;
    for (struct node *node = nodes; node < nodes + count; node++) {
        uint64_t ns = span_length(span_overlap(node->span, whole));
        times_of(path, node)->all_ns += ns;
        all_ns += (double)ns;
        timed_ns += node->command->weight ? (double)ns : 0;
        if (span_length(node->span) && (node->command->weight || node->command->is_blocking))
            g_ptr_array_add(by_end, node);
    }
    if (timed_ns <= 0.75 * all_ns) {
        critical_path_free(path);
        return NULL;
    }
    g_ptr_array_sort(by_end, order_ends);
    follow(path, &nodes[count - 1], by_end, 2 * count, whole);
    return path;
}

void critical_path_free(struct critical_path *path)
{
    if (path)
        g_hash_table_unref(path->times);
    g_free(path);
}

double critical_path_share(const struct critical_path *path, uint32_t type)
{
    const struct path_times *times = g_hash_table_lookup(path->times, GUINT_TO_POINTER(type));
    /* One that is too rare for the sample is taken to hold the loop up. */
    return times && times->all_ns ? MIN((double)times->on_path_ns / (double)times->all_ns, 1) : 1;
}
