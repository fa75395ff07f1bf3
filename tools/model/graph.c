#include "model/graph.h"

#include "common/api/opencl.h"
#include "common/containers/table.h"
#include "common/containers/wide.h"
#include "common/format/format.h"
#include "common/model/sync_calls.h"

enum { MOST_UNFINISHED = 1 << 16, MOST_FINISHED = 1 << 12 };

struct queue {
    uint64_t number;
    bool is_out_of_order;
    GQueue unfinished;
    struct node *barrier; /* the latest, while it is unfinished */
    uint64_t gate;        /* the newest of its nodes' */
    int64_t finished_ns;  /* of its latest node */
};

struct node {
    struct graph_node public; /* first, so that either pointer converts to the other */
    uint64_t number, event;   /* the second is a handle, or 0 */
    int64_t call_start_ns, call_end_ns, finished_ns;
    struct queue *queue;
    GList by_age, in_queue; /* in the unfinished or finished nodes; in its queue's or the unset */
    GPtrArray *waits;       /* its wait list and barrier, until it is over; or NULL */
    bool follows_queue;     /* it waits for all that its queue had before it */
    bool is_finished;
    uint64_t gate; /* the number of the newest user event that it comes after */
};

struct graph {
    struct objects *objects;
    struct table queues, by_event, by_command;
    GQueue unfinished, finished; /* these own the nodes; the second only those with events */
    struct queue *user_events;   /* those that are not set */
    GQueue implying;             /* of nodes that are over, so that all they waited for is too */
    struct node *blocking;       /* the command of the call that is being read, if that blocked */
    uint64_t count;
    int64_t now_ns;
    struct span long_life;
    bool has_lost;
    enum sync_effect effects[OCLTRACE_MAX_FUNCTIONS];
};

static void clear_node(void *memory)
{
    struct node *node = memory;
    g_clear_pointer(&node->waits, g_ptr_array_unref);
    g_rc_box_release(node->queue);
}

const struct graph_node *graph_ref(const struct graph_node *node)
{
    return g_rc_box_acquire((void *)node);
}

void graph_unref(const struct graph_node *node)
{
    g_rc_box_release_full((void *)node, clear_node);
}

/* ---- Nodes that are over ---- */

static void let_go(struct graph *graph, struct node *node)
{
    table_take(&graph->by_event, &node->event);
    g_queue_unlink(&graph->finished, &node->by_age);
    graph_unref(&node->public);
}

/* A life counts as recent for as long again as it lasted. */
static double recent_until(struct span life)
{
    return 2 * (double)life.end_ns - (double)life.start_ns;
}

static void mark_finished(struct graph *graph, struct node *node)
{
    if (node->is_finished)
        return;
    node->is_finished = true;
    node->finished_ns = graph->now_ns;
    node->queue->finished_ns = MAX(node->queue->finished_ns, graph->now_ns);
    struct span life = {node->public.enqueued_ns, graph->now_ns};
    if (!node->public.is_gated && recent_until(life) > recent_until(graph->long_life))
        graph->long_life = life;
    table_take(&graph->by_command, &node->public.command);
    g_queue_unlink(&graph->unfinished, &node->by_age);
    g_queue_unlink(&node->queue->unfinished, &node->in_queue);
    if (node->queue->barrier == node)
        node->queue->barrier = NULL;
    g_queue_push_tail_link(&graph->implying, &node->by_age);
}

/* Where two threads' calls overlap, the trace does not show which command went in first. */
static void mark_queue_finished(struct graph *graph, struct queue *queue, uint64_t before,
                                int64_t by_ns)
{
    for (struct node *oldest; (oldest = g_queue_peek_head(&queue->unfinished)) &&
                              oldest->number < before && oldest->call_end_ns <= by_ns;)
        mark_finished(graph, oldest);
}

/* A command that failed need not have waited for anything. */
static void settle(struct graph *graph, bool succeeded)
{
    for (GList *link; (link = g_queue_pop_head_link(&graph->implying));) {
        struct node *node = link->data;
        for (guint i = 0; succeeded && node->waits && i < node->waits->len; i++)
            mark_finished(graph, node->waits->pdata[i]);
        if (succeeded && node->follows_queue)
            mark_queue_finished(graph, node->queue, node->number, node->call_start_ns);
        g_clear_pointer(&node->waits, g_ptr_array_unref);
        if (node->event)
            g_queue_push_tail_link(&graph->finished, link);
        else
            graph_unref(&node->public);
    }
    while (graph->finished.length > MOST_FINISHED)
        let_go(graph, graph->finished.head->data);
}

static void finish(struct graph *graph, struct node *node, bool succeeded)
{
    if (!node)
        return;
    mark_finished(graph, node);
    settle(graph, succeeded);
}

static struct node *node_of(const struct graph *graph, uint64_t event)
{
    return table_find(&graph->by_event, &event);
}

static void forget_event(struct graph *graph, uint64_t event)
{
    struct node *node = table_find(&graph->by_event, &event);
    if (node && node->is_finished) {
        let_go(graph, node);
    } else if (node) {
        table_take(&graph->by_event, &event);
        node->event = 0;
    }
}

/* ---- New nodes ---- */

static struct node *add_node(struct graph *graph, struct graph_node public, struct queue *queue,
                             uint64_t event)
{
    if (graph->unfinished.length == MOST_UNFINISHED) {
        graph->has_lost = true;
        finish(graph, graph->unfinished.head->data, false);
    }
    struct node *node = g_rc_box_new(struct node);
    WIDE_CLEAR(node);
    node->public = public;
    node->number = ++graph->count;
    node->event = event;
    node->queue = g_rc_box_acquire(queue);
    node->by_age.data = node->in_queue.data = node;
    g_queue_push_tail_link(&graph->unfinished, &node->by_age);
    g_queue_push_tail_link(&queue->unfinished, &node->in_queue);
    if (public.command) {
        table_take(&graph->by_command, &public.command);
        table_add(&graph->by_command, node);
    }
    if (event) {
        forget_event(graph, event);
        table_add(&graph->by_event, node);
    }
    return node;
}

/* A queue whose creation was not seen is taken to be in order. */
static struct queue *queue_of(struct graph *graph, uint64_t number)
{
    struct queue *queue = table_find(&graph->queues, &number);
    if (!queue) {
        queue = g_rc_box_new0(struct queue);
        queue->number = number;
        table_add(&graph->queues, queue);
    }
    return queue;
}

static void add_wait(struct node *node, struct node *awaited)
{
    if (!awaited || awaited == node || awaited->is_finished)
        return;
    node->gate = MAX(node->gate, awaited->gate);
    if (!node->waits)
        node->waits = g_ptr_array_new_with_free_func((GDestroyNotify)graph_unref);
    g_ptr_array_add(node->waits, g_rc_box_acquire(awaited));
}

static uint64_t lane_of(const struct ocltrace_call *call)
{
    for (size_t i = 0; i < call->extra_count; i++)
        if (call->extras[i].tag == EXTRA_LANE)
            return call->extras[i].value;
    return 0;
}

void graph_add(struct graph *graph, const struct ocltrace_call *call, const struct work *work)
{
    enum sync_effect effect = graph->effects[call->function->kind];
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    struct queue *queue = queue_of(graph, work->queue);
    struct graph_node public = {work_name(work),
                                work->id,
                                work->queue,
                                .enqueued_ns = call->start_ns,
                                .kernel = work->kernel,
                                .device = work->device,
                                .lane = lane_of(call),
                                .runs_kernels =
                                    work->kind == WORK_KERNEL || work->kind == WORK_REPLAY,
                                .only_orders = effect == SYNC_MARKER || effect == SYNC_BARRIER};
    struct node *node =
        add_node(graph, public, queue, ocltrace_arg_by_role(call, ROLE_EVENT)->number);
    node->call_start_ns = call->start_ns;
    node->call_end_ns = call->end_ns;
    node->follows_queue = sync_follows_queue(effect, queue->is_out_of_order, list);
    node->gate = node->follows_queue ? queue->gate : 0;
    for (size_t i = 0; i < list->count; i++)
        add_wait(node, node_of(graph, list->numbers[i]));
    if (!node->follows_queue)
        add_wait(node, queue->barrier);

    queue->gate = MAX(queue->gate, node->gate);
    if (effect == SYNC_BARRIER)
        queue->barrier = node;
    const struct node *unset = g_queue_peek_head(&graph->user_events->unfinished);
    node->public.is_gated = unset && unset->number <= node->gate;
    graph->blocking = work->blocking ? node : NULL;
}

void graph_created(struct graph *graph, const struct object *object,
                   const struct ocltrace_call *call)
{
    if (object->type == OBJECT_QUEUE)
        queue_of(graph, object->number)->is_out_of_order = sync_names_out_of_order(call);
    if (object->type == OBJECT_EVENT &&
        graph->effects[call->function->kind] == SYNC_MAKES_USER_EVENT) {
        struct graph_node public = {call->function->name, .user_event = object->number,
                                    .is_gated = true, .enqueued_ns = call->start_ns};
        struct node *node = add_node(graph, public, graph->user_events, object->handle);
        node->gate = node->number;
    }
}

void graph_released(struct graph *graph, const struct object *object)
{
    struct queue *queue =
        object->type == OBJECT_QUEUE ? table_take(&graph->queues, &object->number) : NULL;
    if (queue)
        g_rc_box_release(queue);
    else if (object->type == OBJECT_EVENT)
        forget_event(graph, object->handle);
}

/* ---- What the host learns ---- */

bool graph_wants(struct graph *graph, const struct ocltrace_function *function)
{
    enum sync_effect effect = graph->effects[function->kind] = sync_effect_of(function);
    return effect != SYNC_NONE && effect != SYNC_ASKS_TIMES;
}

static void take_poll(struct graph *graph, const struct ocltrace_call *call)
{
    int32_t status = sync_polled_status(call, CL_QUEUED);
    if (status <= CL_COMPLETE)
        finish(graph, node_of(graph, ocltrace_arg(call, 0)->number), status == CL_COMPLETE);
}

G_GNUC_NO_INLINE static void take_call(struct graph *graph, const struct ocltrace_call *call)
{
    enum sync_effect effect = graph->effects[call->function->kind];
    uint64_t first = ocltrace_arg(call, 0)->number;
    const struct object *queue = effect == SYNC_FINISHES || effect == SYNC_SETS_QUEUE
                                     ? objects_get(graph->objects, OBJECT_QUEUE, first)
                                     : NULL;
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    if (effect == SYNC_FINISHES && queue) {
        mark_queue_finished(graph, queue_of(graph, queue->number), UINT64_MAX, call->start_ns);
        settle(graph, true);
    } else if (effect == SYNC_WAITS) {
        for (size_t i = 0; i < list->count; i++)
            finish(graph, node_of(graph, list->numbers[i]), true);
    } else if (effect == SYNC_POLLS) {
        take_poll(graph, call);
    } else if (effect == SYNC_SETS_EVENT) {
        finish(graph, node_of(graph, first), true);
    } else if (effect == SYNC_SETS_QUEUE && queue && sync_names_out_of_order(call)) {
        queue_of(graph, queue->number)->is_out_of_order =
            ocltrace_arg_by_name(call, "enable")->number;
    }
}

void graph_update(struct graph *graph, const struct ocltrace_event *event)
{
    graph->now_ns = event->time_ns;
    if (graph->blocking)
        finish(graph, g_steal_pointer(&graph->blocking), true);
    if (event->kind == OCLTRACE_CALL && !event->call.failed &&
        graph->effects[event->call.function->kind])
        take_call(graph, &event->call);
    else if (event->kind == OCLTRACE_TIMES)
        finish(graph, table_find(&graph->by_command, &event->times.command),
               event->times.outcome != OCLTRACE_FAILED);
    graph->has_lost |= event->kind == OCLTRACE_GAP;
}

struct graph *graph_new(struct objects *objects)
{
    struct graph *graph = g_new0(struct graph, 1);
    graph->objects = objects;
    graph->queues = TABLE_OF(struct queue, number);
    graph->user_events = g_rc_box_new0(struct queue);
    graph->by_event = TABLE_OF(struct node, event);
    graph->by_command = TABLE_OF(struct node, public.command);
    return graph;
}

void graph_free(struct graph *graph)
{
    while (graph->unfinished.head)
        finish(graph, graph->unfinished.head->data, false);
    while (graph->finished.head)
        let_go(graph, graph->finished.head->data);
    table_clear(&graph->by_command, NULL);
    table_clear(&graph->by_event, NULL);
    table_clear(&graph->queues, g_rc_box_release);
    g_rc_box_release(graph->user_events);
    g_free(graph);
}

/* ---- Questions ---- */

const GQueue *graph_unfinished(const struct graph *graph)
{
    return &graph->unfinished;
}

bool graph_is_whole(const struct graph *graph)
{
    return !graph->has_lost;
}

bool graph_is_full(const struct graph *graph)
{
    return graph->unfinished.length == MOST_UNFINISHED;
}

const struct graph_node *graph_event(const struct graph *graph, uint64_t event)
{
    return (const struct graph_node *)node_of(graph, event);
}

bool graph_is_finished(const struct graph_node *node)
{
    return ((const struct node *)node)->is_finished;
}

bool graph_is_in_order(const struct graph *graph, uint64_t queue)
{
    const struct queue *found = table_find(&graph->queues, &queue);
    return !found || !found->is_out_of_order;
}

void graph_finish(struct graph *graph, const struct graph_node *node, int64_t time_ns)
{
    graph->now_ns = time_ns;
    finish(graph, (struct node *)node, true);
}

bool graph_is_abandoned(const struct graph_node *user_event)
{
    return !((const struct node *)user_event)->event;
}

int64_t graph_moved_ns(const struct graph_node *public)
{
    const struct node *node = (const struct node *)public;
    int64_t ns = node->follows_queue ? node->queue->finished_ns : 0;
    for (guint i = 0; node->waits && i < node->waits->len; i++)
        ns = MAX(ns, ((const struct node *)node->waits->pdata[i])->finished_ns);
    return ns;
}

struct span graph_long_life(const struct graph *graph)
{
    return graph->long_life;
}

void graph_waits(const struct graph_node *public, GPtrArray *waits)
{
    const struct node *node = (const struct node *)public;
    for (guint i = 0; node->waits && i < node->waits->len; i++)
        if (!((const struct node *)node->waits->pdata[i])->is_finished)
            g_ptr_array_add(waits, node->waits->pdata[i]);
    for (const GList *link = node->in_queue.prev; node->follows_queue && link; link = link->prev) {
        g_ptr_array_add(waits, link->data);
        if (((const struct node *)link->data)->follows_queue)
            break;
    }
}
