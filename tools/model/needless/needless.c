#include "model/needless/needless.h"

#include "common/api/opencl.h"
#include "common/settings/settings.h"
#include "model/needless/contents.h"
#include "model/source/sources.h"
#include "model/tags.h"
#include "trace/containers.h"
#include "trace/data.h"
#include "trace/string_hash.h"

enum {
    LONGEST_ENQUEUE_NS = 20000, /* a call that does not block, and takes longer, was held up */
    MOST_CASES = 4096,
    RECENT = 1 << 10, /* each of the tables below holds the latest for each hash */
};

struct transfer {
    uint64_t id;
    uint64_t key;             /* from its data, if that came before its call */
    struct memory_id storage; /* from its call; the number is 0 until then */
    uint64_t offset, size;
    uint64_t awaited_at; /* the address of a read that the program has not yet seen to end */
};

struct reading {
    const struct walk *walk;
    struct span span;
    bool has_data;
    struct contents contents;
    struct sources sources;
    struct table index;
    struct array cases;
    struct tags tags;
    struct transfer transfers[RECENT];
    struct address {
        uint64_t address, owner, key;
    } addresses[RECENT];
    struct read {
        uint64_t command, ns;
    } reads[RECENT];
    uint64_t released_keys[RECENT];
    uint64_t last_key;
    struct {
        uint64_t next_ordinal, queue;
        int64_t end_ns;
    } ended; /* the latest command whose end is known */

    /* From the first case on: kernels at level 0, and the cases' uploads at the others. */
    struct coverage *overlaps;
    uint64_t spans_ns[COVERAGE_MOST_LEVELS];
};

struct needless_search {
    needless_found *found;
    void *context;
    const struct time_range *range;
    struct reading *reading;
};

struct needless_search *needless_new(needless_found *found, void *context,
                                     const struct time_range *range)
{
    return NEW(needless_search, found, context, .range = range);
}

void needless_free(struct needless_search *search)
{
    g_free(search);
}

/* The trace stores equal pieces once, so equal bytes have an equal list of them. */
static uint64_t key_of_data(const struct data *data)
{
    if (data->problem || data->source)
        return 0;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    uint64_t digest[2];
    g_checksum_update(sum, (const void *)&data->size, sizeof data->size);
    g_checksum_update(sum, data->stored, (gssize)data->stored_size);
    g_checksum_get_digest(sum, (void *)digest, &(gsize){sizeof digest});
    return MAX(digest[0], 1);
}

static void take_data(void *context, const struct walk *walk, const struct data *data)
{
    struct reading *reading = ((struct needless_search *)context)->reading;
    (void)walk;
    if (!reading || data->place != DATA_TRANSFER)
        return;
    struct transfer *transfer = &reading->transfers[data->transfer % RECENT];
    if (transfer->id != data->transfer || !transfer->storage.number) {
        if (data->is_given)
            *transfer = (struct transfer){data->transfer, .key = key_of_data(data)};
        return;
    }
    transfer->awaited_at = 0;
    /* What is given after its call was filled in late, so the upload was not judged truly. */
    struct content *content =
        contents_find(&reading->contents, transfer->storage, transfer->offset, transfer->size);
    if (content && content->transfer == data->transfer)
        content->key = data->is_given ? 0 : key_of_data(data);
}

/* Host memory is suspected to be unchanged while it moves only to and from one owner, such as a
 * range of a buffer, and until it is read into. */
static uint64_t key_of_address(struct reading *reading, uint64_t address, uint64_t owner,
                               bool is_read)
{
    struct address *known = &reading->addresses[TABLE_HASH(address) % RECENT];
    if (is_read || known->address != address || known->owner != owner)
        *known = (struct address){address, owner, ++reading->last_key};
    return known->key;
}

static struct needless *count(struct reading *reading, enum needless_kind kind,
                              const struct object *object, const struct ocltrace_call *call,
                              uint64_t bytes)
{
    uint64_t key[] = {kind, object->size, bytes, call->stack, object->stack};
    if (!span_holds(reading->span, call->start_ns))
        return NULL;
    struct needless *found =
        table_find_or_add(&reading->index, &reading->cases, key, sizeof *found, MOST_CASES);
    if (!found)
        return NULL;
    if (!found->count++) {
        found->is_proved = reading->has_data;
        found->level = 1 + (reading->cases.count - 1) % (COVERAGE_MOST_LEVELS - 1);
        found->name = string_intern(object->name);
        found->first_number = object->number;
        found->first_ns = call->start_ns;
        found->shortest_call_ns = UINT64_MAX;
    }
    found->has_others |= object->number != found->first_number;
    found->bytes += bytes;
    found->shortest_call_ns =
        MIN(found->shortest_call_ns, (uint64_t)(call->end_ns - call->start_ns));
    return found;
}

static void add_upload(struct reading *reading, struct needless *found, struct span span)
{
    if (!reading->overlaps)
        reading->overlaps = coverage_new(reading->walk->process->start_ns);
    coverage_add(reading->overlaps, found->level, span.start_ns, span.end_ns);
    reading->spans_ns[found->level] += span_length(span);
    histogram_add(&found->uploads, span_length(span), 1);
}

/* Takes the data that came before the call, and prepares for any that comes after. */
static void follow_data(struct reading *reading, const struct ocltrace_call *call,
                        struct memory_id storage, struct content *content)
{
    uint64_t id = content->transfer = data_transfer(call);
    struct transfer *transfer = &reading->transfers[id % RECENT];
    if (transfer->id != id || !id)
        *transfer = (struct transfer){.id = id};
    transfer->storage = storage;
    transfer->offset = content->offset;
    transfer->size = content->size;
    transfer->awaited_at = id && content->was_read ? ocltrace_arg_by_name(call, "ptr")->number : 0;
    content->key = transfer->key;
}

static uint64_t *released_slot(struct reading *reading, uint64_t key)
{
    return &reading->released_keys[key % RECENT];
}

static bool was_released(struct reading *reading, uint64_t key)
{
    uint64_t *slot = released_slot(reading, key);
    bool was = key && *slot == key;
    *slot = was ? 0 : *slot;
    return was;
}

static void released(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct reading *reading = ((struct needless_search *)context)->reading;
    struct memory_id storage = {object->type, object->number, object->handle};
    (void)call;
    if (!objects_is_memory(object->type) || !reading ||
        !contents_may_know(&reading->contents, storage))
        return;
    const struct content *all = contents_find(&reading->contents, storage, 0, object->size);
    if (all && all->key)
        *released_slot(reading, all->key) = all->key;
    contents_forget(&reading->contents, storage, 0, 0);
}

/* Images are mostly frames, which change. */
static bool is_followed(const struct reading *reading, const struct object *object, uint64_t bytes)
{
    return reading->has_data ||
           (bytes >= NEEDLESS_SMALLEST_SUSPECT && object->type == OBJECT_BUFFER);
}

static void created(struct object *object, const struct ocltrace_call *call, void *context)
{
    struct reading *reading = ((struct needless_search *)context)->reading;
    if (!objects_is_memory(object->type) || !reading || !object->size ||
        !is_followed(reading, object, object->size) || !accesses_copies_host_memory(call))
        return;
    struct memory_id storage = {object->type, object->number, object->handle};
    struct content content = {.size = object->size};
    if (reading->has_data)
        follow_data(reading, call, storage, &content);
    else
        content.key = key_of_address(reading, ocltrace_arg_by_name(call, "host_ptr")->number,
                                     object->size, false);
    struct needless *found = was_released(reading, content.key)
                                 ? count(reading, NEEDLESS_CREATION, object, call, object->size)
                                 : NULL;
    if (found)
        add_upload(reading, found, (struct span){call->start_ns, call->end_ns});
    contents_learn(&reading->contents, storage, content);
}

/* The program cannot have changed what it has not waited for. */
static bool relays(const struct reading *reading, const struct content *known)
{
    const struct transfer *read = &reading->transfers[known->transfer % RECENT];
    return read->awaited_at && read->id == known->transfer &&
           read->awaited_at == ocltrace_arg_by_name(reading->walk->call, "ptr")->number;
}

static void add_read(const struct reading *reading, struct needless *found, uint64_t command)
{
    const struct read *read = &reading->reads[command % RECENT];
    if (command && read->command == command)
        histogram_add(&found->reads, read->ns, 1);
}

static void judge_upload(struct reading *reading, const struct work *work,
                         const struct object *object, struct memory_id storage,
                         const struct content *content)
{
    const struct content *known =
        contents_find(&reading->contents, storage, content->offset, content->size);
    const struct ocltrace_call *call = reading->walk->call;
    struct needless *found = NULL;
    if (known && ((content->key && known->key == content->key) || relays(reading, known)))
        found = count(reading, known->was_read ? NEEDLESS_ROUND_TRIP : NEEDLESS_UPLOAD, object,
                      call, work->bytes);
    else if (reading->has_data && work->bytes == object->size &&
             was_released(reading, content->key))
        found = count(reading, NEEDLESS_CREATION, object, call, work->bytes);
    if (found)
        tags_put(&reading->tags, work, found);
    if (known && found && found->key.kind == NEEDLESS_ROUND_TRIP)
        add_read(reading, found, known->command);
    if (!found || found->key.kind == NEEDLESS_CREATION)
        contents_forget(&reading->contents, storage, content->offset, content->size);
}

/* Returns false unless it moves a plain range, or all of an image, from or to the host. */
static bool take_transfer(struct reading *reading, const struct work *work,
                          const struct access *access)
{
    const struct ocltrace_call *call = reading->walk->call;
    const struct object *object = objects_look_up(reading->walk->objects, access->object.handle);
    if (!object || !objects_is_memory(object->type) || !is_followed(reading, object, work->bytes))
        return false;
    bool is_whole_image = object->type == OBJECT_IMAGE && access->storage.type == OBJECT_IMAGE &&
                          work->bytes == object->size;
    if (!work->bytes || access->is_host_memory || !(access->is_exact || is_whole_image))
        return false;
    struct content content = {access->offset, work->bytes, .command = work->id,
                              .was_read = work->direction == DIRECTION_TO_HOST};
    if (reading->has_data)
        follow_data(reading, call, access->storage, &content);
    else
        content.key = key_of_address(
            reading, ocltrace_arg_by_name(call, "ptr")->number,
            TABLE_HASH(access->storage.number, access->offset, work->bytes), content.was_read);
    if (!content.was_read)
        judge_upload(reading, work, object, access->storage, &content);
    contents_learn(&reading->contents, access->storage, content);
    return true;
}

static bool may_write(struct reading *reading, const struct work *work, const struct access *access)
{
    const struct parameters *all =
        sources_parameters(&reading->sources, reading->walk->process, work->kernel);
    return !all || access->argument >= all->count || all->at[access->argument].may_write;
}

static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    struct reading *reading = ((struct needless_search *)context)->reading;
    if (!reading)
        return;
    bool is_with_host =
        work->direction == DIRECTION_TO_DEVICE || work->direction == DIRECTION_TO_HOST;
    bool may_follow =
        is_with_host && (reading->has_data || work->bytes >= NEEDLESS_SMALLEST_SUSPECT);
    if (!may_follow && !reading->contents.buffers.count)
        return;
    if (work->kind == WORK_REPLAY) /* what a command buffer touches is not known */
        contents_clear(&reading->contents);
    const struct array *all = accesses_of(walk->accesses, walk->call);
    if (may_follow && all->count && take_transfer(reading, work, all->items))
        return;
    for (size_t i = 0; i < all->count; i++) {
        const struct access *access = &ARRAY_AT(all, struct access, i);
        if (access->writes && contents_may_know(&reading->contents, access->storage) &&
            may_write(reading, work, access))
            contents_forget(&reading->contents, access->storage, access->offset, access->size);
    }
}

/* When a transfer cost time, or an empty span if that is not known. A call that blocks costs all
 * but its wait for earlier commands: a driver stages the data before the start that it reports. */
static struct span cost_of(const struct reading *reading, const struct work *work)
{
    bool is_next =
        reading->ended.next_ordinal == work->ordinal && reading->ended.queue == work->queue;
    if (work->blocking && is_next)
        return (struct span){MAX(work->call_start_ns, reading->ended.end_ns), work->call_end_ns};
    if (work->outcome != WORK_TIMED)
        return (struct span){0};
    int64_t host_ns = work->blocking
                          ? work->call_end_ns - work->start_ns
                          : MIN(work->call_end_ns - work->call_start_ns, LONGEST_ENQUEUE_NS);
    return (struct span){work->start_ns, work->start_ns + MAX((int64_t)work->duration_ns, host_ns)};
}

G_GNUC_NO_INLINE static void finish_transfer(struct reading *reading, const struct work *work)
{
    struct span span = cost_of(reading, work);
    if (work->direction == DIRECTION_TO_HOST && span_length(span))
        reading->reads[work->id % RECENT] = (struct read){work->id, span_length(span)};
    struct needless *found =
        work->direction == DIRECTION_TO_DEVICE ? tags_take(&reading->tags, work) : NULL;
    if (found && span_length(span))
        add_upload(reading, found, span);
}

static void finished(void *context, const struct walk *walk, const struct work *work)
{
    struct reading *reading = ((struct needless_search *)context)->reading;
    (void)walk;
    if (!reading)
        return;
    bool is_timed = work->outcome == WORK_TIMED;
    if (work->kind == WORK_TRANSFER)
        finish_transfer(reading, work);
    else if (reading->overlaps && is_timed && work->kind != WORK_OTHER)
        coverage_add(reading->overlaps, 0, work->start_ns, work->end_ns);
    if ((is_timed || work->blocking) && work->ordinal >= reading->ended.next_ordinal) {
        reading->ended.next_ordinal = work->ordinal + 1;
        reading->ended.queue = work->queue;
        reading->ended.end_ns = work->blocking ? work->call_end_ns : work->end_ns;
    }
}

/* The median leaves out the scheduler's accidents, which storing the data makes more of. A read
 * with no times is taken to be like its upload. */
static uint64_t total_cost(const struct needless *found)
{
    uint64_t upload_ns =
        found->uploads.weight ? histogram_percentile(&found->uploads, 50) : found->shortest_call_ns;
    uint64_t read_ns = found->reads.weight ? histogram_percentile(&found->reads, 50) : upload_ns;
    return found->count * (upload_ns + (found->key.kind == NEEDLESS_ROUND_TRIP ? read_ns : 0));
}

/* A call that is not in the trace may have written anything. */
static bool may_lack_writes(const struct walk *walk)
{
    const char *classes =
        ocltrace_variable(walk->process, settings_table[SETTING_classes].variable);
    EACH_PTR(const struct unrecorded, unrecorded, walk->catalog->unrecorded)
        if (g_str_has_prefix(unrecorded->name, WORK_FUNCTION_PREFIX))
            return true;
    return walk->process->lost_calls || walk->process->damaged ||
           (walk->process->skipped_calls && classes && *classes);
}

static void begin(void *context, const struct walk *walk)
{
    struct needless_search *search = context;
    bool has_data = !data_coverage(walk->facts).problem; /* calls are dropped only after its end */
    if (walk->totals || may_lack_writes(walk) || (walk->process->overwritten_calls && !has_data))
        return;
    struct reading *reading = search->reading = g_new0(struct reading, 1);
    reading->span = time_range_of(search->range, walk->process);
    reading->walk = walk;
    reading->index = TABLE_OF(struct needless, key);
    reading->has_data = has_data;
}

static void end(void *context, const struct walk *walk)
{
    struct needless_search *search = context;
    struct reading *reading = search->reading;
    if (!reading)
        return;
    struct coverage_result bare = {0};
    if (reading->overlaps)
        bare = coverage_finish(reading->overlaps);
    EACH_ROW(struct needless, found, &reading->cases) {
        /* What a kernel hides costs nothing. */
        uint64_t all_ns = reading->spans_ns[found->level];
        double share = all_ns ? (double)bare.level_ns[found->level] / (double)all_ns : 1;
        found->cost_ns = (uint64_t)MIN((double)total_cost(found) * MIN(share, 1), 0x1p62);
        search->found(search->context, walk, found);
        histogram_clear(&found->uploads);
        histogram_clear(&found->reads);
    }
    table_clear(&reading->index, free);
    array_clear(&reading->cases);
    contents_clear(&reading->contents);
    sources_clear(&reading->sources);
    tags_clear(&reading->tags);
    g_clear_pointer(&search->reading, g_free);
}

struct consumer needless_consumer(struct needless_search *search)
{
    return (struct consumer){search,
                             begin,
                             .enqueued = enqueued,
                             finished,
                             {created, released, NULL, search},
                             end,
                             .data = take_data,
                             .wants_accesses = true,
                             .reads = READS_TOTALS};
}
