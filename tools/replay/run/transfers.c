#include "replay/run/transfers.h"

#include "replay/run/operands.h"

/* How far the device may fall behind. These bound the memory that a replay takes. */
enum { MOST_UNFINISHED = 64, MOST_UNFINISHED_BYTES = 32 << 20 };

struct transfer {
    uint64_t id;
    uint64_t pointer; /* the program's own, of a read */
    enum api_action action;
    struct data *given;
    struct resource *host; /* or the mapping, or the mapped allocation */
    size_t offset, size;
    int operand;
    struct memory_span memory;
    struct resource *event; /* until a step has waited for it */
    bool is_issued, is_blank, awaits_data, needs_data;
};

struct unfinished {
    struct resource *event, *host;
};

struct transfers {
    GHashTable *by_id;
    GHashTable *reads; /* by pointer: a program may read to one place any number of times */
    GQueue *unfinished;
    size_t unfinished_bytes;
};

static void free_transfer(void *transfer)
{
    g_free(((struct transfer *)transfer)->given);
    g_free(transfer);
}

static void free_unfinished(void *queue)
{
    g_queue_free_full(queue, g_free);
}

void transfers_open(struct recording *self)
{
    self->transfers =
        POOL_NEW(self->pool, transfers,
                 POOL_KEEP(self->pool,
                           g_hash_table_new_full(number_hash, g_int64_equal, NULL, free_transfer),
                           g_hash_table_unref),
                 pool_table(self->pool, number_hash, g_int64_equal),
                 .unfinished = pool_keep(self->pool, g_queue_new(), free_unfinished));
}

static struct transfer *find(struct recording *self, uint64_t id)
{
    return g_hash_table_lookup(self->transfers->by_id, &id);
}

static struct transfer *obtain(struct recording *self, uint64_t id)
{
    struct transfer *transfer = find(self, id);
    if (!transfer) {
        transfer = NEW(transfer, .id = id);
        g_hash_table_insert(self->transfers->by_id, &transfer->id, transfer);
    }
    return transfer;
}

static void await(struct recording *self, struct resource **event)
{
    if (*event && !((*event)->marks & MARK_OVER))
        compose_wait(self->steps, *event);
    if (*event)
        (*event)->marks |= MARK_OVER;
    compose_drop(self->steps, g_steal_pointer(event));
}

/* Takes over a use of each. */
static void leave_unfinished(struct recording *self, struct resource *event, struct resource *host)
{
    struct transfers *all = self->transfers;
    g_queue_push_tail(all->unfinished, NEW(unfinished, event, host));
    all->unfinished_bytes += host ? host->size : 0;
    while (all->unfinished->length > MOST_UNFINISHED ||
           all->unfinished_bytes > MOST_UNFINISHED_BYTES) {
        g_autofree struct unfinished *oldest = g_queue_pop_head(all->unfinished);
        all->unfinished_bytes -= oldest->host ? oldest->host->size : 0;
        await(self, &oldest->event);
        compose_drop(self->steps, oldest->host);
    }
}

static void count_unchecked(struct recording *self, const struct transfer *transfer)
{
    struct steps_account *account = steps_account(self->steps);
    account->unchecked_reads += transfer->awaits_data;
    account->blank_reads += transfer->awaits_data && transfer->is_blank;
}

static void end(struct recording *self, struct transfer *transfer)
{
    struct transfers *all = self->transfers;
    count_unchecked(self, transfer);
    if (transfer->event)
        leave_unfinished(self, transfer->event, transfer->host);
    else
        compose_drop(self->steps, transfer->host);
    compose_drop(self->steps, transfer->memory.memory);
    if (g_hash_table_lookup(all->reads, &transfer->pointer) == transfer)
        g_hash_table_remove(all->reads, &transfer->pointer);
    g_hash_table_remove(all->by_id, &transfer->id);
}

void transfers_cancel(struct recording *self, uint64_t id)
{
    struct transfer *transfer = find(self, id);
    if (transfer)
        end(self, transfer);
}

static GArray *find_pointers(struct recording *self, const struct content *content, size_t skipped)
{
    GArray *list = NULL;
    g_autofree char *piece = g_malloc(MIN(content->size, CONTENT_PIECE_BYTES));
    for (size_t at = skipped, size; at < content->size; at += size) {
        size = MIN(content->size - at, CONTENT_PIECE_BYTES);
        if (!content_read(content, at, piece, size))
            break;
        recording_find_pointers(self, piece, size, at, &list);
    }
    return list;
}

struct step *transfers_access(struct recording *self, struct resource *place, size_t offset,
                              const struct data *data)
{
    struct step *step = compose_access(data->is_given ? STEP_STORE : STEP_CHECK, place, offset,
                                       (struct content){self->process, data, .size = data->size});
    step->is_in_place = !data->is_given && data->place != DATA_TRANSFER;
    if (!data->is_given)
        step->read_number = ++steps_account(self->steps)->reads;
    if (g_tree_nnodes(self->allocations))
        step->relocations = find_pointers(self, &step->content, -offset % sizeof(uint64_t));
    if (step->relocations)
        COMPOSE_OWN(step, step->relocations, g_array_unref);
    self->has_stored_pointers |= step->relocations != NULL;
    return step;
}

static void take_given(struct recording *self, const struct data *data)
{
    struct transfer *transfer = obtain(self, data->transfer);
    g_free(transfer->given);
    transfer->given = data_copy(data);
    const struct transfer *read = data->source ? find(self, data->source) : NULL;
    if (read && read->action == ACTION_READ && !transfer->host && data->offset <= read->size &&
        data->size <= read->size - data->offset) {
        transfer->host = compose_use(read->host);
        transfer->offset = data->offset;
    }
}

static void take_got(struct recording *self, struct transfer *transfer, const struct data *data)
{
    if (transfer->is_issued && transfer->awaits_data && !data->problem &&
        data->size == transfer->size) {
        await(self, &transfer->event);
        transfer->awaits_data = transfer->is_blank;
        if (!transfer->is_blank) {
            struct step *check = transfers_access(self, transfer->host, transfer->offset, data);
            check->reads = transfer->memory;
            compose_issue(self->steps, check);
        }
    }
    if (transfer->action == ACTION_READ && transfer->is_issued)
        end(self, transfer);
}

void transfers_take(struct recording *self, const struct data *data)
{
    struct transfer *transfer = find(self, data->transfer);
    if (data->is_given)
        take_given(self, data);
    else if (transfer)
        take_got(self, transfer, data);
}

/* `size` is 0 if any will do. */
static bool has_content(struct recording *self, const struct transfer *transfer, size_t size,
                        const char *function)
{
    const struct data *given = transfer ? transfer->given : NULL;
    if (given && given->problem)
        return compose_refuse(self->steps, "the trace lacks the data of %s: %s", function,
                              given->problem);
    if (!given || (size && given->size != size) ||
        (given->source && (transfer->action != ACTION_WRITE || !transfer->host)))
        return compose_refuse(self->steps, "the trace lacks the data of %s", function);
    return true;
}

bool transfers_initialise(struct recording *self, const struct ocltrace_call *call,
                          struct step *step, int host, size_t size)
{
    struct transfer *transfer = find(self, data_transfer(call));
    if (!has_content(self, transfer, 0, call->function->name))
        return false;
    struct resource *memory = compose_host(self->steps, MAX(size, transfer->given->size));
    struct step *store = transfers_access(self, memory, 0, transfer->given);
    COMPOSE_OWN(step, step_ref(store), step_unref);
    step->content = store->content;
    compose_issue(self->steps, store);
    compose_handle(step, host, memory, 0);
    compose_drop(self->steps, memory);
    end(self, transfer);
    return true;
}

/* The rows that the step moves, as a picture. Its size is 0 if that overflows. */
static struct picture rows_of(const struct step *step, const struct resource *memory)
{
    const struct operand *region = operands_find(step, "region");
    bool is_image = api_find_role(step->id, ROLE_IMAGE) >= 0;
    struct picture rows = is_image ? memory->picture : (struct picture){.pixel_size = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(rows.extent); i++)
        rows.extent[i] = region ? operands_size(region, i)
                         : i    ? 1
                                : operands_size(operands_find(step, "size"), 0);
    return rows;
}

static void pack_host_rows(struct step *step)
{
    static const size_t origin[3];
    static const char *const pitches[] = {"row_pitch", "slice_pitch", "host_row_pitch",
                                          "host_slice_pitch"};
    struct operand *operand = operands_find(step, "host_origin");
    if (operand)
        compose_bytes(step, (int)(operand - step->operands), origin, sizeof origin);
    for (size_t i = 0; i < G_N_ELEMENTS(pitches); i++)
        if ((operand = operands_find(step, pitches[i])))
            operand->number = 0;
}

static void describe_read(struct recording *self, struct transfer *transfer, uint64_t pointer)
{
    const struct transfer *earlier = g_hash_table_lookup(self->transfers->reads, &pointer);
    bool is_same_place = earlier && earlier->size == transfer->size && earlier->operand >= 0 &&
                         earlier->memory.is_exact && transfer->memory.is_exact;
    compose_drop(self->steps, transfer->host);
    transfer->host =
        is_same_place ? compose_use(earlier->host) : compose_host(self->steps, transfer->size);
    transfer->offset = 0;
    transfer->pointer = pointer;
    transfer->awaits_data = true;
    g_hash_table_replace(self->transfers->reads, &transfer->pointer, transfer);
}

static bool describe_map(struct recording *self, struct transfer *transfer, struct step *step,
                         struct picture rows)
{
    struct memory_span *span = &transfer->memory;
    /* With no flags at all, drivers allow both. */
    cl_map_flags flags =
        operands_size(operands_find(step, "flags"), 0) ?: CL_MAP_READ | CL_MAP_WRITE;
    transfer->awaits_data = flags & CL_MAP_READ;
    transfer->needs_data = flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION);
    compose_drop(self->steps, g_steal_pointer(&transfer->host));
    if (!rows.type &&
        (span->offset > span->memory->size || transfer->size > span->memory->size - span->offset))
        return compose_refuse(self->steps, "it maps more than a memory object holds");
    bool is_shared = resource_is_shared(span->memory);
    transfer->offset = is_shared ? span->offset : 0;
    transfer->host = is_shared ? compose_use(span->memory)
                               : compose_resource(self->steps, OBJECT_OTHER, span->memory);
    if (!is_shared) {
        step->made = transfer->host;
        step->made->is_mapping = true;
        step->made->size = transfer->size;
        step->made->picture = rows;
        compose_keep(step, step->made);
    }
    return true;
}

static bool describe_unmap(struct recording *self, struct transfer *transfer, struct step *step,
                           int host)
{
    if (!transfer || transfer->action != ACTION_MAP || (host >= 0) != transfer->host->is_mapping)
        return compose_refuse(self->steps, "it unmaps memory whose map the trace lacks");
    transfer->action = ACTION_UNMAP;
    if (host >= 0)
        compose_handle(step, host, transfer->host, 0);
    return true;
}

bool transfers_describe(struct recording *self, const struct ocltrace_call *call, struct step *step,
                        int host)
{
    enum api_action action = api_functions[step->id].action;
    uint64_t id = data_transfer(call);
    if (action == ACTION_UNMAP)
        return describe_unmap(self, find(self, id), step, host);
    struct memory_span span = step->reads.memory ? step->reads : step->writes;
    struct transfer *transfer = obtain(self, id);
    if (!id || !span.memory || transfer->action || (action == ACTION_MAP) != (host < 0))
        return compose_refuse(self->steps, "%s uses memory that OpenCL did not allocate",
                              call->function->name);
    struct picture rows = rows_of(step, span.memory);
    transfer->size = resource_picture_size(&rows);
    if (!transfer->size && api_find_role(step->id, ROLE_REGION) >= 0)
        return compose_refuse(self->steps, "%s has an impossible region", call->function->name);
    transfer->action = action == ACTION_MAP ? action
                       : step->reads.memory ? ACTION_READ
                                            : ACTION_WRITE;
    transfer->operand = host;
    transfer->memory = span;
    compose_use(span.memory);
    if (action == ACTION_MAP)
        return describe_map(self, transfer, step, rows);
    pack_host_rows(step);
    if (transfer->action == ACTION_READ)
        describe_read(self, transfer,
                      ocltrace_arg_by_name(call, api_functions[step->id].args[host].name)->number);
    return true;
}

static struct resource *use_event(struct recording *self, struct step *step)
{
    if (step->event)
        return compose_use(step->event);
    compose_event(step, compose_resource(self->steps, OBJECT_EVENT, step->context));
    return step->event;
}

void transfers_issue_watched(struct recording *self, struct step *step)
{
    struct resource *event = use_event(self, step);
    compose_issue(self->steps, step);
    leave_unfinished(self, event, NULL);
}

static void store_given(struct recording *self, struct transfer *transfer, const char *function)
{
    if (!transfer->size || !has_content(self, transfer, transfer->size, function) ||
        transfer->given->source)
        return;
    if (transfer->action == ACTION_WRITE) {
        compose_drop(self->steps, transfer->host);
        transfer->host = compose_host(self->steps, transfer->size);
        transfer->offset = 0;
    }
    struct step *store = transfers_access(self, transfer->host, transfer->offset, transfer->given);
    if (transfer->action == ACTION_UNMAP) {
        store->writes = transfer->memory;
        recording_note_write(transfer->memory);
    }
    compose_issue(self->steps, store);
}

/* The rest of a memory that is mapped in part may rightly be used. What passes through memory that
 * the program uses in place is recorded anyway. */
static void count_map(const struct transfer *map, int change)
{
    struct resource *memory = map->memory.memory;
    if (map->size != memory->size ||
        memory->storage->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_SVM_FINE_GRAIN_BUFFER))
        return;
    memory->maps += (unsigned)change;
    memory->write_maps += map->needs_data ? (unsigned)change : 0;
}

void transfers_issue(struct recording *self, struct step *step, uint64_t id)
{
    struct transfer *transfer = find(self, id);
    const struct api_function *function = &api_functions[step->id];
    bool unmaps = function->action == ACTION_UNMAP;
    if (!transfer || !transfer->action || (unmaps && !transfer->is_issued)) {
        compose_discard(self->steps, step);
        return;
    }
    if (unmaps)
        await(self, &transfer->event);
    if (unmaps ? transfer->needs_data : transfer->action == ACTION_WRITE)
        store_given(self, transfer, function->name);
    if (transfer->operand >= 0 && transfer->host)
        compose_handle(step, transfer->operand, transfer->host, transfer->offset);
    if (!unmaps && !operands_size(operands_find(step, "blocking"), 0))
        transfer->event = use_event(self, step);
    if (unmaps || function->action == ACTION_MAP)
        count_map(transfer, unmaps ? -1 : 1);
    if (!unmaps)
        transfer->is_blank = recording_is_blank(transfer->memory);
    transfer->is_issued = true;
    compose_issue(self->steps, step);
    if (unmaps || transfer->action == ACTION_WRITE)
        end(self, transfer);
}

void transfers_close(struct recording *self)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, self->transfers->by_id);
    for (void *transfer; g_hash_table_iter_next(&all, NULL, &transfer);)
        count_unchecked(self, transfer);
}
