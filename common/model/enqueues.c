#include "common/model/enqueues.h"

#include "common/containers/heap.h"
#include "common/containers/table.h"
#include "common/containers/wide.h"
#include "common/format/format.h"

#include <sys/param.h>

enum {
    MOST_MAPPINGS = 1 << 18,
    MOST_RECORDED_KERNELS = 1024, /* different ones; any more are counted without their names */
};

struct mapping {
    struct {
        uint64_t memory, pointer; /* shared virtual memory has no `memory` */
    } key;
    uint64_t bytes;
    uint64_t count; /* one region can be mapped several times over */
};

/* What a command buffer holds. */
struct recording {
    uint64_t handle;
    uint64_t queue; /* the one that it was made for */
    struct work_launches *launches;
};

struct enqueues {
    struct objects *objects;
    struct table mappings, recordings;
};

static void free_recording(void *recording)
{
    if (recording)
        work_launches_unref(((struct recording *)recording)->launches);
    free(recording);
}

struct enqueues *enqueues_new(struct objects *objects)
{
    struct enqueues enqueues = {objects, TABLE_OF(struct mapping, key),
                                TABLE_OF(struct recording, handle)};
    return heap_copy(&enqueues, sizeof enqueues);
}

void enqueues_free(struct enqueues *enqueues)
{
    table_clear(&enqueues->mappings, free);
    table_clear(&enqueues->recordings, free_recording);
    free(enqueues);
}

static struct object *command_buffer_of(struct enqueues *enqueues, const struct ocltrace_call *call)
{
    return objects_get(enqueues->objects, OBJECT_COMMAND_BUFFER,
                       ocltrace_arg_by_name(call, "command_buffer")->number);
}

static struct recording *recording_of(struct enqueues *enqueues, const struct object *buffer)
{
    uint64_t handle = buffer ? buffer->handle : 0;
    struct recording *recording = table_find(&enqueues->recordings, &handle);
    if (!recording) {
        recording = heap_copy(&(struct recording){handle, 0, HEAP_NEW(struct work_launches)},
                              sizeof *recording);
        recording->launches->references = 1;
        table_add(&enqueues->recordings, recording);
    }
    return recording;
}

static void add_launch(struct array *launches, struct work_launch launch)
{
    for (size_t i = 0; i < launches->count; i++) {
        struct work_launch *known = &ARRAY_AT(launches, struct work_launch, i);
        if (known->kernel_id == launch.kernel_id || i == MOST_RECORDED_KERNELS) {
            known->count++;
            return;
        }
    }
    if (launches->count == MOST_RECORDED_KERNELS)
        launch = (struct work_launch){.count = 1};
    ARRAY_ADD(launches, struct work_launch) = launch;
}

void enqueues_record(struct enqueues *enqueues, const struct ocltrace_call *call,
                     const struct kernel *kernel)
{
    if (call->function->role_index[ROLE_KERNEL] >= 0)
        add_launch(&recording_of(enqueues, command_buffer_of(enqueues, call))->launches->list,
                   (struct work_launch){kernel, 1, call->kernel});
}

static const struct object *queue_of(struct enqueues *enqueues, const struct ocltrace_call *call)
{
    static const struct object unnamed;
    enum api_role role = call->function->role_index[ROLE_QUEUE] < 0 ? ROLE_QUEUES : ROLE_QUEUE;
    const struct object *queue =
        objects_get(enqueues->objects, OBJECT_QUEUE, ocltrace_arg_by_role(call, role)->number);
    return queue ? queue : &unnamed;
}

void enqueues_created(struct enqueues *enqueues, const struct object *object,
                      const struct ocltrace_call *call)
{
    if (object->type != OBJECT_COMMAND_BUFFER || !call)
        return;
    const struct recording *remapped =
        table_find(&enqueues->recordings, &ocltrace_arg_by_name(call, "command_buffer")->number);
    struct recording *recording = recording_of(enqueues, object);
    if (remapped && remapped->handle) {
        remapped->launches->references++;
        work_launches_unref(recording->launches);
        recording->launches = remapped->launches;
    }
    recording->queue = queue_of(enqueues, call)->number;
}

void enqueues_forget(struct enqueues *enqueues, const struct object *object)
{
    if (object->type == OBJECT_COMMAND_BUFFER)
        free_recording(table_take(&enqueues->recordings, &object->handle));
}

static void describe_launch(const struct ocltrace_call *call, struct work *work)
{
    const struct ocltrace_value *global = ocltrace_arg_by_role(call, ROLE_GLOBAL_SIZE);
    const struct ocltrace_value *local = ocltrace_arg_by_role(call, ROLE_LOCAL_SIZE);
    work->kind = WORK_KERNEL;
    work->kernel_id = call->kernel;
    bool counts_groups = call->function->role_index[ROLE_GLOBAL_SIZE] < 0;
    if (counts_groups) {
        work->size = (struct work_size){1, {1}, {1}};
        global = ocltrace_arg_by_name(call, "work_group_count");
    }
    for (unsigned i = 0; global->numbers && i < MIN(global->count, 3); i++) {
        work->size.dimensions = i + 1;
        work->size.global[i] = global->numbers[i];
        work->size.local[i] = local->numbers && i < local->count ? local->numbers[i] : 0;
        if (counts_groups)
            work->size.global[i] *= work->size.local[i];
    }
    for (size_t i = 0, found = 0; call->altered && i < call->extra_count; i++)
        if (call->extras[i].tag == EXTRA_LOCAL_SIZE && found < work->size.dimensions)
            work->size.local[found++] = call->extras[i].value;
}

static void describe_replay(struct enqueues *enqueues, const struct ocltrace_call *call,
                            struct work *work)
{
    const struct recording *recording = recording_of(enqueues, command_buffer_of(enqueues, call));
    work->kind = WORK_REPLAY;
    work->replayed = recording->launches;
    work->replayed->references++;
    if (!work->queue)
        work->queue = recording->queue;
}

static bool is_on_device(const struct enqueues *enqueues, const struct ocltrace_call *call,
                         const char *argument)
{
    const struct object *allocation =
        objects_find_allocation(enqueues->objects, ocltrace_arg_by_name(call, argument)->number);
    return allocation && allocation->type != OBJECT_USM_HOST;
}

static enum work_direction direction_of(const struct enqueues *enqueues,
                                        const struct ocltrace_call *call)
{
    static const enum work_direction by_action[ACTION_COUNT] = {
        [ACTION_READ] = DIRECTION_TO_HOST,    [ACTION_WRITE] = DIRECTION_TO_DEVICE,
        [ACTION_COPY] = DIRECTION_ON_DEVICE,  [ACTION_FILL] = DIRECTION_FILL,
        [ACTION_MAP] = DIRECTION_MAP,         [ACTION_UNMAP] = DIRECTION_UNMAP,
        [ACTION_MIGRATE] = DIRECTION_MIGRATE,
    };
    if (call->function->action != ACTION_MEMCPY)
        return by_action[call->function->action];
    bool from_device = is_on_device(enqueues, call, "src");
    if (is_on_device(enqueues, call, "dst"))
        return from_device ? DIRECTION_ON_DEVICE : DIRECTION_TO_DEVICE;
    return from_device ? DIRECTION_TO_HOST : DIRECTION_ON_HOST;
}

/* A memory object, where there is one, follows the queue. */
static struct mapping mapping_of(const struct ocltrace_call *call)
{
    bool has_memory =
        call->function->param_count > 1 && call->function->params[1].style == STYLE_OBJECT;
    uint64_t pointer = call->result.number;
    return (struct mapping){{has_memory ? call->args[1].number : 0,
                             pointer ? pointer : ocltrace_arg_by_name(call, "pointer")->number},
                            call->bytes,
                            1};
}

static void follow_mapping(struct enqueues *enqueues, const struct ocltrace_call *call,
                           struct work *work)
{
    struct mapping mapping = mapping_of(call);
    struct mapping *known = table_find(&enqueues->mappings, &mapping.key);
    if (work->direction == DIRECTION_UNMAP) {
        work->bytes = known ? known->bytes : 0;
        if (known && !--known->count)
            free(table_take(&enqueues->mappings, &mapping.key));
    } else if (known) {
        known->count++;
        known->bytes = mapping.bytes;
    } else if (enqueues->mappings.count < MOST_MAPPINGS) {
        table_add(&enqueues->mappings, heap_copy(&mapping, sizeof mapping));
    }
}

void enqueues_describe(struct enqueues *enqueues, const struct ocltrace_event *event,
                       struct work *work)
{
    const struct ocltrace_call *call = &event->call;
    const struct object *queue = queue_of(enqueues, call);
    WIDE_CLEAR(work);
    work->kind = WORK_OTHER;
    work->id = call->command;
    work->function = call->function;
    work->thread = event->thread->number;
    work->call_start_ns = call->start_ns;
    work->call_end_ns = call->end_ns;
    work->blocking = ocltrace_arg_by_role(call, ROLE_BLOCKING)->number != 0;
    work->has_own_event = ocltrace_arg_by_role(call, ROLE_EVENT)->number != 0;
    work->stack = call->stack;
    work->device_id = call->device ? call->device : queue->id;
    work->queue = queue->number;
    work->direction = direction_of(enqueues, call);
    work->bytes = call->bytes;
    work->group = call->group;
    work->period = call->period;

    if (call->function->action == ACTION_LAUNCH)
        describe_launch(call, work);
    else if (call->function->action == ACTION_REPLAY)
        describe_replay(enqueues, call, work);
    else if (work->direction != DIRECTION_NONE)
        work->kind = WORK_TRANSFER;
    if (work->direction == DIRECTION_MAP || work->direction == DIRECTION_UNMAP)
        follow_mapping(enqueues, call, work);
}
