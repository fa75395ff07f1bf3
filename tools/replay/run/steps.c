#include "replay/run/steps.h"

#include "common/model/sync_calls.h"
#include "replay/run/commands.h"
#include "replay/run/contexts.h"
#include "replay/run/enqueued.h"
#include "replay/run/kernels.h"
#include "replay/run/memories.h"
#include "replay/run/transfers.h"
#include "replay/run/treatment.h"

struct run {
    struct recording recording;
    struct ocltrace_events *events;
    struct data_coverage coverage;
    struct treatment treatments[OCLTRACE_MAX_FUNCTIONS];
};

static bool is_wanted(const struct ocltrace_function *function, void *context)
{
    struct run *run = context;
    run->treatments[function->kind] = treatment_of(function);
    return run->treatments[function->kind].kind != TREAT_SKIP;
}

/* Of a retain or a release. */
static struct resource *first_object(struct recording *self, const struct ocltrace_call *call)
{
    const struct ocltrace_function *function = call->function;
    return function->param_count ? recording_find(self, objects_type_of(function->params[0].group),
                                                  call->args[0].number)
                                 : NULL;
}

static void take_event_call(struct recording *self, const struct ocltrace_call *call,
                            struct treatment treatment)
{
    struct resource *event = recording_find(self, OBJECT_EVENT, ocltrace_arg(call, 0)->number);
    if (!event)
        return;
    if (treatment.kind == TREAT_SET_EVENT)
        commands_set_user_event(self, event, (int32_t)ocltrace_arg(call, 1)->number);
    else if (treatment.kind == TREAT_CALLBACK)
        commands_watch(self, event, true);
    else if (treatment.id == CALL_clGetEventProfilingInfo ||
             sync_polled_status(call, CL_QUEUED) == CL_COMPLETE)
        commands_watch(self, event, false);
}

static void create_user_event(struct recording *self, const struct ocltrace_call *call)
{
    struct resource *context =
        recording_need(self, OBJECT_CONTEXT, ocltrace_arg(call, 0)->number, call);
    if (context)
        recording_add(self, OBJECT_EVENT, context, call->result.number)->marks =
            MARK_USER | MARK_PENDING;
}

static void take_wait(struct recording *self, const struct ocltrace_call *call)
{
    const struct ocltrace_value *list = ocltrace_arg_by_role(call, ROLE_WAIT_LIST);
    struct resource *awaited =
        recording_find(self, OBJECT_QUEUE, ocltrace_arg_by_role(call, ROLE_QUEUE)->number);
    if (awaited)
        commands_wait(self, awaited);
    for (size_t i = 0; i < list->count; i++)
        if ((awaited = recording_find(self, OBJECT_EVENT, list->numbers[i])))
            commands_wait(self, awaited);
}

static void take_flush(struct recording *self, const struct ocltrace_call *call)
{
    struct resource *queue = recording_find(self, OBJECT_QUEUE, ocltrace_arg(call, 0)->number);
    if (!queue)
        return;
    struct step *step = compose_call(CALL_clFlush, queue->context);
    compose_handle(step, clFlush_queue, queue, 0);
    compose_issue(self->steps, step);
}

static void take_free(struct recording *self, const struct ocltrace_call *call)
{
    if (call->function->role_index[ROLE_QUEUE] >= 0)
        enqueued_take(self, call, CALL_clEnqueueMarkerWithWaitList);
    memories_free(self, call);
}

static void take_call(struct recording *self, const struct ocltrace_call *call,
                      struct treatment treatment)
{
    static void (*const plain[])(struct recording *, const struct ocltrace_call *) = {
        [TREAT_CONTEXT] = contexts_create,
        [TREAT_QUEUE] = contexts_create_queue,
        [TREAT_FREE] = take_free,
        [TREAT_PROGRAM] = kernels_take_program,
        [TREAT_CONSTANT] = kernels_take_constant,
        [TREAT_KERNEL] = kernels_create,
        [TREAT_UNROLL] = enqueued_unroll,
        [TREAT_COMMAND_BUFFER] = enqueued_create_buffer,
        [TREAT_USER_EVENT] = create_user_event,
        [TREAT_WAIT] = take_wait,
        [TREAT_FLUSH] = take_flush,
    };
    enum treatment_kind kind = treatment.kind;
    if (kind < G_N_ELEMENTS(plain) && plain[kind])
        plain[kind](self, call);
    else if (kind == TREAT_ARGUMENT)
        kernels_set(self, call, treatment.id);
    else if (kind == TREAT_ENQUEUE)
        enqueued_take(self, call, treatment.id);
    else if (kind == TREAT_RETAIN)
        recording_retain(first_object(self, call));
    else if (kind == TREAT_RELEASE)
        recording_release(self, first_object(self, call));
    else if (kind == TREAT_MEMORY)
        memories_create(self, call, treatment.id);
    else if (kind == TREAT_RECORD)
        enqueued_record(self, call, treatment.id);
    else if (kind == TREAT_REFUSE)
        compose_refuse(self->steps, "%s (%s)", treatment.reason, call->function->name);
    else if (kind != TREAT_SKIP)
        take_event_call(self, call, treatment);
}

static void take_event(struct run *run, const struct ocltrace_event *event)
{
    struct recording *self = &run->recording;
    struct data data;
    if (event->kind == OCLTRACE_CALL) {
        struct treatment treatment = run->treatments[event->call.function->kind];
        if (!event->call.failed || treatment.kind == TREAT_PROGRAM)
            take_call(self, &event->call, treatment);
        else if (event->call.function->action != ACTION_UNMAP)
            transfers_cancel(self, data_transfer(&event->call));
    } else if (event->kind == OCLTRACE_GAP) {
        compose_refuse(self->steps, "the trace lacks some of its calls");
    } else if (data_parse(event, &data)) {
        (data.place == DATA_TRANSFER ? transfers_take : memories_take)(self, &data);
    }
}

/* A build or a launch that the program died in, or was stuck in, is the point of its trace. */
static void take_unfinished(struct run *run)
{
    kernels_build_unfinished(&run->recording);
    for (size_t i = 0; i < ocltrace_thread_count(run->events); i++) {
        const struct ocltrace_call *call = ocltrace_thread(run->events, i)->unfinished;
        struct treatment treatment = call ? treatment_of(call->function) : (struct treatment){0};
        if (call && treatment.kind == TREAT_ENQUEUE && call->function->action == ACTION_LAUNCH)
            enqueued_take(&run->recording, call, treatment.id);
    }
}

static bool advance(void *state)
{
    struct run *run = state;
    struct recording *self = &run->recording;
    const struct ocltrace_event *event = ocltrace_next(run->events);
    if (event && event->time_ns < run->coverage.end_ns) {
        take_event(run, event);
        return true;
    }
    if (run->coverage.end_ns < INT64_MAX)
        steps_account(self->steps)->early_end = run->coverage.end_reason;
    else if (self->process->damaged || self->process->cut_off)
        steps_account(self->steps)->early_end =
            "the file is cut or damaged, so calls may be missing";
    else
        take_unfinished(run);
    recording_finish(self, NULL);
    transfers_close(self);
    return false;
}

static void ending(void *state, struct resource *resource)
{
    struct recording *self = &((struct run *)state)->recording;
    recording_remove(self, resource);
    enqueued_ending(self, resource);
    contexts_ending(self, resource);
}

static void free_run(void *state)
{
    pool_free(((struct run *)state)->recording.pool);
}

/* Nothing shows whether a function that went untouched was called. */
static void refuse_partial(struct run *run)
{
    struct recording *self = &run->recording;
    if (!run->coverage.is_recorded || run->coverage.problem)
        compose_refuse(self->steps, "%s",
                       run->coverage.problem ? run->coverage.problem
                                             : "it was recorded without --data");
    if (self->process->lost_calls ||
        (self->process->skipped_calls && run->coverage.end_ns == INT64_MAX))
        compose_refuse(self->steps, "the trace lacks some of its calls");
    EACH_PTR(const struct unrecorded, function, self->catalog->unrecorded)
        if (!g_str_has_prefix(function->name, "clGet"))
            compose_refuse(self->steps, "it may have called %s, whose calls were not recorded",
                           function->name);
}

struct steps *steps_of_run(const struct ocltrace *trace, const struct ocltrace_process *process,
                           const struct changes *changes)
{
    struct pool *pool = pool_new();
    struct run *run = pool_keep(pool, g_new0(struct run, 1), g_free);
    struct ocltrace_facts *facts =
        POOL_KEEP(pool, ocltrace_facts_open(process), ocltrace_facts_close);
    struct recording *self = &run->recording;
    *self =
        (struct recording){compose_stream((struct steps_source){advance, ending, free_run, run}),
                           pool,
                           trace,
                           process,
                           facts,
                           POOL_KEEP(pool, catalog_new(facts), catalog_unref),
                           changes ? *changes : (struct changes){0},
                           .handles = pool_table(pool, number_hash, g_int64_equal),
                           .allocations = POOL_KEEP(pool, g_tree_new(order_numbers), g_tree_unref),
                           .queues = pool_table(pool, g_int64_hash, g_int64_equal)};
    contexts_open(self, facts);
    kernels_open(self);
    transfers_open(self);
    commands_open(self);
    run->coverage = data_coverage(facts);
    run->events =
        POOL_KEEP(pool, ocltrace_events_open(facts, is_wanted, run), ocltrace_events_close);
    data_want(run->events);
    refuse_partial(run);
    return self->steps;
}

bool steps_of_run_exist(const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    bool has_work = false;
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = ocltrace_function(facts, kind);
        has_work |=
            function && (function->api_class == CLASS_LAUNCH ||
                         function->api_class == CLASS_TRANSFER || function->action == ACTION_BUILD);
    }
    has_work &= data_coverage(facts).is_recorded && !catalog_is_own_process(process);
    ocltrace_facts_close(facts);
    return has_work;
}

const char *steps_of_run_why_none(const struct ocltrace *trace)
{
    bool has_data = false;
    for (size_t i = 0; i < ocltrace_process_count(trace); i++) {
        const struct ocltrace_process *process = ocltrace_process(trace, i);
        if (steps_of_run_exist(process))
            return NULL;
        struct ocltrace_facts *facts = ocltrace_facts_open(process);
        has_data |= data_coverage(facts).is_recorded && !catalog_is_own_process(process);
        ocltrace_facts_close(facts);
    }
    return has_data ? "the program gave no device any work; `ocltrace summary` shows what it did"
                    : NULL;
}

static bool makes_images(const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    bool makes = false;
    for (unsigned kind = 0; kind < OCLTRACE_MAX_FUNCTIONS; kind++) {
        const struct ocltrace_function *function = ocltrace_function(facts, kind);
        makes |= function && g_str_has_prefix(function->name, "clCreateImage");
    }
    ocltrace_facts_close(facts);
    return makes;
}

GHashTable *steps_of_run_pictured(const struct ocltrace *trace,
                                  const struct ocltrace_process *process)
{
    GHashTable *serials = g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    if (!makes_images(process))
        return serials;
    struct steps *steps = steps_of_run(trace, process, NULL);
    for (const struct step *step; (step = steps_next(steps));) {
        const struct resource *made = step->made;
        if (made && made->type == OBJECT_IMAGE && made->storage && made->storage != made)
            g_hash_table_add(serials, g_memdup2(&made->storage->serial, sizeof made->serial));
    }
    steps_free(steps);
    return serials;
}
