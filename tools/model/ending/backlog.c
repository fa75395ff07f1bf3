#include "model/ending/backlog.h"

#include "model/ending/trail.h"
#include "trace/containers.h"

GPtrArray *backlog_targets(const struct walk *walk, const struct ocltrace_call *call)
{
    GPtrArray *targets = g_ptr_array_new();
    const struct object *queue =
        call ? objects_look_up(walk->objects, ocltrace_arg_by_role(call, ROLE_QUEUE)->number)
             : NULL;
    bool has_queue =
        queue && queue->type == OBJECT_QUEUE &&
        (call->function->action == ACTION_WAIT || graph_is_in_order(walk->graph, queue->number));
    for (const GList *link = graph_unfinished(walk->graph)->tail; link; link = link->prev) {
        const struct graph_node *node = link->data;
        if (!node->user_event && (!call || (has_queue && node->queue == queue->number)))
            g_ptr_array_add(targets, link->data);
    }
    const struct ocltrace_value *list = call ? ocltrace_arg_by_role(call, ROLE_WAIT_LIST) : NULL;
    for (size_t i = 0; list && i < list->count; i++) {
        const struct graph_node *node = graph_event(walk->graph, list->numbers[i]);
        if (node && !graph_is_finished(node))
            g_ptr_array_add(targets, (void *)node);
    }
    return targets;
}

/* Breadth first, so that a chain is the shortest from its target. */
static void reach_from(struct backlog *backlog, const struct graph_node *target)
{
    if (g_hash_table_contains(backlog->reached, target))
        return;
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    GQueue open = G_QUEUE_INIT;
    g_hash_table_insert(backlog->reached, (void *)target, NULL);
    for (const struct graph_node *node = target; node; node = g_queue_pop_head(&open)) {
        if (node->user_event && !backlog->user_event)
            backlog->user_event = node;
        g_ptr_array_set_size(waits, 0);
        graph_waits(node, waits);
        EACH_PTR(struct graph_node, awaited, waits) {
            if (g_hash_table_contains(backlog->reached, awaited))
                continue;
            g_hash_table_insert(backlog->reached, awaited, (void *)node);
            g_queue_push_tail(&open, awaited);
        }
    }
}

/* PoCL 3 calls back before it starts the next command. PoCL 7 leaves that to another thread. */
static bool tells_late(const struct device *device)
{
    return !device || (trail_is_pocl(device->platform) &&
                       g_ascii_strtoull(device->driver_version, NULL, 10) > 3);
}

/* A command with a lane would have been known to end. One without may have ended unseen, and then
 * it is the turn of those behind it. */
static void find_runnable(struct backlog *backlog, bool is_crash)
{
    g_autoptr(GHashTable) maybe_over = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    EACH_PTR(struct graph_node, node, backlog->nodes) {
        bool is_free = !node->user_event;
        g_ptr_array_set_size(waits, 0);
        graph_waits(node, waits);
        EACH_PTR(const struct graph_node, awaited, waits)
            is_free &= g_hash_table_contains(maybe_over, awaited);
        if (is_free && (!node->lane || (is_crash && tells_late(node->device))))
            g_hash_table_add(maybe_over, node);
        if (is_free && !node->only_orders)
            g_ptr_array_add(backlog->runnable, node);
        backlog->has_running |= is_free && node->lane;
    }
    backlog->is_drained = g_hash_table_size(maybe_over) == backlog->nodes->len;
}

struct backlog backlog_new(const struct graph *graph, const GPtrArray *targets, bool is_crash)
{
    struct backlog backlog = {g_ptr_array_new(), g_hash_table_new(NULL, NULL),
                              .runnable = g_ptr_array_new()};
    EACH_PTR(const struct graph_node, target, targets)
        reach_from(&backlog, target);
    for (const GList *link = graph_unfinished(graph)->head; link; link = link->next)
        if (g_hash_table_contains(backlog.reached, link->data))
            g_ptr_array_add(backlog.nodes, link->data);
    find_runnable(&backlog, is_crash);
    return backlog;
}

void backlog_clear(struct backlog *backlog)
{
    g_ptr_array_unref(backlog->runnable);
    g_hash_table_unref(backlog->reached);
    g_ptr_array_unref(backlog->nodes);
}

struct ending_chain backlog_chain(const struct backlog *backlog, const struct graph_node *root)
{
    struct ending_chain chain = {.user_event = root->user_event};
    g_autoptr(GPtrArray) path = g_ptr_array_new(); /* from the root */
    for (const struct graph_node *node = root; node;
         node = g_hash_table_lookup(backlog->reached, node))
        if (!node->user_event)
            g_ptr_array_add(path, (void *)node);
    chain.length = path->len;
    for (size_t i = 0; i < MIN(path->len, ENDING_MOST_LINKS); i++) {
        const struct graph_node *node =
            path->pdata[i == ENDING_MOST_LINKS - 1 ? 0 : path->len - 1 - i];
        chain.links[i] = (struct ending_link){trail_name(node->kernel, node->name), node->queue};
    }
    return chain;
}

void backlog_add_suspect(struct ending_suspects *suspects, const char *name)
{
    suspects->commands++;
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->names[i] == name)
            return;
    if (suspects->count < ENDING_MOST_SUSPECTS)
        suspects->names[suspects->count++] = name;
    else
        suspects->has_more = true;
}
