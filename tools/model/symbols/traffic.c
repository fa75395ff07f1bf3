#include "model/symbols/traffic.h"

#include "model/tags.h"
#include "trace/containers.h"
#include "trace/order.h"
#include "trace/string_hash.h"

enum {
    MOST_SEPARATE = 256, /* rows of a process, after which like objects share one at any time */
    MOST_KINDS = 1024,   /* after which only an object far larger than the others gets a row */
    MOST_ROWS = 1 << 16,
};

struct seat {
    struct traffic_row row; /* first, so that either pointer converts to the other */
    struct kind *kind;
    struct seat *next_free;
};

/* Objects that are alike. */
struct kind {
    struct {
        uint64_t type, size, stack;
    } key;
    struct seat *free, *newest;
    uint64_t shared_up_to; /* once its objects share the newest row: the highest of their numbers */
};

struct member {
    uint64_t handle;
    struct seat *seat;
};

struct traffic_reading {
    struct table kinds, members;
    struct tags tags;
    struct seat *others;
    guint first_row;
    bool has_data;
    const struct walk *walk;
    uint64_t largest_size; /* of the kinds */
};

struct traffic *traffic_new(struct stacks *stacks)
{
    struct pool *pool = pool_new();
    return POOL_NEW(pool, traffic, pool_list(pool), stacks, .pool = pool);
}

void traffic_free(struct traffic *traffic)
{
    pool_free(traffic->pool);
}

static struct seat *add_seat(struct traffic *traffic, struct traffic_row row, struct kind *kind)
{
    struct seat *seat = POOL_NEW(traffic->pool, seat, row, .kind = kind);
    g_ptr_array_add(traffic->rows, seat);
    return seat;
}

static struct seat *others(struct traffic *traffic, const struct walk *walk)
{
    struct seat **seat = &traffic->reading->others;
    return *seat
               ?: (*seat = add_seat(
                       traffic,
                       (struct traffic_row){.process = walk->process, traffic->reading->has_data},
                       NULL));
}

/* NULL past the limits. */
static struct kind *kind_of(struct traffic *traffic, const struct object *object)
{
    struct table *kinds = &traffic->reading->kinds;
    struct kind wanted = {.key = {object->type, object->size, object->stack}};
    struct kind *kind = table_find(kinds, &wanted.key);
    uint64_t *largest = &traffic->reading->largest_size;
    if (!kind && traffic->rows->len < MOST_ROWS &&
        (kinds->count < MOST_KINDS || object->size / 2 > *largest)) {
        table_add(kinds, kind = g_memdup2(&wanted, sizeof wanted));
        *largest = MAX(*largest, object->size);
    }
    return kind;
}

static struct seat *new_seat(struct traffic *traffic, struct kind *kind,
                             const struct object *object)
{
    const struct walk *walk = traffic->reading->walk;
    struct traffic_row row = {string_intern(object->name),
                              object->creator ? string_intern(object->creator->name) : NULL,
                              stacks_find(traffic->stacks, walk->facts, object->stack),
                              walk->process,
                              traffic->reading->has_data,
                              object->created_ns,
                              .size = object->size};
    return kind->newest = add_seat(traffic, row, kind);
}

static struct traffic_row *row_of(struct traffic *traffic, const struct walk *walk,
                                  const struct object *object)
{
    struct traffic_reading *reading = traffic->reading;
    const struct member *member = object ? table_find(&reading->members, &object->handle) : NULL;
    if (member)
        return &member->seat->row;
    struct kind *kind = object && object->references ? kind_of(traffic, object) : NULL;
    if (!kind)
        return &others(traffic, walk)->row;
    bool is_crowded = traffic->rows->len >= MIN(MOST_ROWS, reading->first_row + MOST_SEPARATE);
    if (kind->shared_up_to || (is_crowded && kind->newest && !kind->free)) {
        kind->newest->row.objects += object->number > kind->shared_up_to;
        kind->shared_up_to = MAX(kind->shared_up_to, object->number);
        return &kind->newest->row;
    }
    struct seat *seat = kind->free ?: new_seat(traffic, kind, object);
    kind->free = seat->next_free;
    seat->row.objects++;
    table_add(&reading->members, NEW(member, object->handle, seat));
    return &seat->row;
}

static bool is_memory(const struct object *object)
{
    return objects_is_memory(object->type) || object->type >= OBJECT_SVM;
}

static void released(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct traffic_reading *reading = ((struct traffic *)context)->reading;
    (void)call;
    if (!is_memory(object) || !reading || !reading->members.count)
        return;
    g_autofree struct member *member = table_take(&reading->members, &object->handle);
    struct seat *seat = member ? member->seat : NULL;
    if (seat) {
        seat->next_free = seat->kind->free;
        seat->kind->free = seat;
    }
}

static void created(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct traffic *traffic = context;
    if (!objects_is_memory(object->type) || !traffic->reading || call->failed ||
        !accesses_copies_host_memory(call))
        return;
    const struct walk *walk = traffic->reading->walk;
    if (!span_holds(time_range_of(traffic->range, walk->process), call->start_ns))
        return;
    struct traffic_flow *flow = &row_of(traffic, walk, object)->flows[TRAFFIC_TO_DEVICE];
    flow->count++;
    flow->bytes += object->size;
    flow->timed++;
    flow->timed_ns += (uint64_t)(call->end_ns - call->start_ns);
}

/* A memory object follows the queue. Of two addresses, the destination comes first. */
static const struct object *object_of(const struct walk *walk, const struct work *work)
{
    const struct ocltrace_function *function = work->function;
    if (function->param_count > 1 && function->params[1].style == STYLE_OBJECT) {
        const struct object *object = objects_look_up(walk->objects, walk->call->args[1].number);
        return object && is_memory(object) ? object : NULL;
    }
    uint64_t address = 0;
    for (unsigned i = 0; i < function->param_count; i++)
        if (function->params[i].style == STYLE_ADDRESS &&
            (!address || work->direction == DIRECTION_TO_HOST))
            address = walk->call->args[i].number;
    return objects_find_allocation(walk->objects, address);
}

static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    struct traffic *traffic = context;
    if (work->kind != WORK_TRANSFER || !traffic->reading)
        return;
    enum traffic_way way = work->direction == DIRECTION_TO_DEVICE ? TRAFFIC_TO_DEVICE
                           : work->direction == DIRECTION_TO_HOST ? TRAFFIC_TO_HOST
                                                                  : TRAFFIC_MAPPED;
    if (way == TRAFFIC_MAPPED && work->direction != DIRECTION_MAP &&
        work->direction != DIRECTION_UNMAP)
        return;
    struct traffic_flow *flow = &row_of(traffic, walk, object_of(walk, work))->flows[way];
    flow->count++;
    flow->bytes += work->direction == DIRECTION_UNMAP ? 0 : work->bytes;
    if (work->id)
        tags_put(&traffic->reading->tags, work, flow);
}

static void finished(void *context, const struct walk *walk, const struct work *work)
{
    struct traffic_reading *reading = ((struct traffic *)context)->reading;
    (void)walk;
    struct traffic_flow *flow =
        work->kind == WORK_TRANSFER && reading ? tags_take(&reading->tags, work) : NULL;
    if (flow && work->outcome == WORK_TIMED) {
        flow->timed++;
        flow->timed_ns += work->duration_ns;
    }
}

static void begin(void *context, const struct walk *walk)
{
    struct traffic *traffic = context;
    if (!walk->totals)
        traffic->reading =
            NEW(traffic_reading, TABLE_OF(struct kind, key), TABLE_OF(struct member, handle),
                .first_row = traffic->rows->len, !data_coverage(walk->facts).problem, walk);
}

static void end(void *context, const struct walk *walk)
{
    struct traffic *traffic = context;
    (void)walk;
    if (!traffic->reading)
        return;
    table_clear(&traffic->reading->kinds, g_free);
    table_clear(&traffic->reading->members, g_free);
    tags_clear(&traffic->reading->tags);
    g_clear_pointer(&traffic->reading, g_free);
}

struct consumer traffic_consumer(struct traffic *traffic)
{
    return (struct consumer){traffic,
                             begin,
                             NULL,
                             NULL,
                             enqueued,
                             finished,
                             {created, released, NULL, traffic},
                             end,
                             .reads = READS_TOTALS};
}

static int by_cost(const void *a, const void *b)
{
    const struct traffic_row *first = *(void *const *)a, *second = *(void *const *)b;
    uint64_t first_bytes = 0, second_bytes = 0;
    for (size_t way = 0; way < TRAFFIC_WAYS; way++) {
        first_bytes += first->flows[way].bytes;
        second_bytes += second->flows[way].bytes;
    }
    return ORDER(second->total_ns, first->total_ns) ?: ORDER(second_bytes, first_bytes);
}

void traffic_finish(struct traffic *traffic)
{
    EACH_PTR(struct traffic_row, row, traffic->rows)
        for (size_t way = 0; way < TRAFFIC_WAYS; way++)
            row->total_ns += traffic_ns(&row->flows[way]);
    g_ptr_array_sort(traffic->rows, by_cost);
}
