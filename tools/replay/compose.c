#include "replay/compose.h"

#include "output/safe.h"

/* Steps that come one by one reach a driver so slowly that its threads sleep between them. */
enum { BATCH_STEPS = 1024 };

/* A list, and not a pool, since a step has a handful of these and a run has millions of steps. */
struct belonging {
    struct belonging *next;
    struct resource *used; /* which cannot end before the step is issued */
    void *thing;
    GDestroyNotify destroy;
    max_align_t bytes[];
};

/* What follows a step in its allocation. Its belongings go there for as long as they fit. */
struct roomy_step {
    struct step step;
    size_t used; /* elements of the room */
    size_t size; /* its bytes */
    max_align_t room[];
};

enum { SPARE_BYTES = 192, LAUNCH_SPARE_BYTES = 576 };

struct steps {
    struct steps_source source;
    GPtrArray *batch;
    guint taken; /* of those. They are freed together, and so not between a driver's calls. */
    bool is_over;
    char *refusal;
    struct steps_account account;

    GPtrArray *slots; /* the live resources, with gaps */
    GArray *free_slots;
    uint64_t counts[OBJECT_TYPE_COUNT], serial;
};

struct steps *compose_stream(struct steps_source source)
{
    return NEW(steps, source, g_ptr_array_new_with_free_func((GDestroyNotify)step_unref),
               .slots = g_ptr_array_new_with_free_func((GDestroyNotify)compose_forget),
               .free_slots = g_array_new(FALSE, FALSE, sizeof(unsigned)));
}

void *compose_resume(struct steps *steps)
{
    steps->is_over = false;
    return steps->source.state;
}

const struct step *step_ref(const struct step *step)
{
    return g_rc_box_acquire((void *)step);
}

static void clear_step(void *data)
{
    struct roomy_step *whole = data;
    compose_forget(whole->step.ended);
    for (struct belonging *one = whole->step.belongings, *next; one; one = next) {
        next = one->next;
        if (one->destroy)
            one->destroy(one->thing);
        if ((uintptr_t)one - (uintptr_t)whole->room >= whole->size)
            g_free(one);
    }
}

static struct belonging *add_belonging(struct step *step, size_t size)
{
    struct roomy_step *whole = (struct roomy_step *)step;
    size_t units = (sizeof(struct belonging) + size - 1) / sizeof *whole->room + 1;
    bool fits = units <= whole->size / sizeof *whole->room - whole->used;
    struct belonging *one = fits ? (void *)&whole->room[whole->used] : g_malloc(sizeof *one + size);
    whole->used += fits ? units : 0;
    *one = (struct belonging){.next = step->belongings};
    return step->belongings = one;
}

void compose_own(struct step *step, void *thing, GDestroyNotify destroy)
{
    struct belonging *one = add_belonging(step, 0);
    one->thing = thing;
    one->destroy = destroy;
}

void *compose_space(struct step *step, const void *bytes, size_t size)
{
    void *space = add_belonging(step, size)->bytes;
    return bytes ? memcpy(space, bytes, size) : memset(space, 0, size);
}

void step_unref(const struct step *step)
{
    if (step)
        g_rc_box_release_full((void *)step, clear_step);
}

const struct step *steps_next(struct steps *steps)
{
    GPtrArray *batch = steps->batch;
    if (steps->taken == batch->len) {
        g_ptr_array_set_size(batch, 0);
        steps->taken = 0;
        while (batch->len < BATCH_STEPS && !steps->is_over && !steps->refusal)
            steps->is_over = !steps->source.advance(steps->source.state);
    }
    const struct step *step = batch->len ? batch->pdata[steps->taken++] : NULL;
    steps->account.launches += step && step->launch;
    return step;
}

void steps_free(struct steps *steps)
{
    steps->source.free(steps->source.state);
    g_ptr_array_unref(steps->batch);
    g_ptr_array_unref(steps->slots);
    g_array_unref(steps->free_slots);
    g_free(steps->refusal);
    g_free(steps);
}

const char *steps_refusal(const struct steps *steps)
{
    return steps->refusal;
}

struct steps_account *steps_account(struct steps *steps)
{
    return &steps->account;
}

bool compose_refuse(struct steps *steps, const char *format, ...)
{
    RAW_FORMAT(text, format);
    if (!steps->refusal)
        steps->refusal = g_steal_pointer(&text);
    return false;
}

struct resource *compose_remember(struct resource *resource)
{
    return resource ? g_rc_box_acquire(resource) : NULL;
}

static void clear_resource(void *data)
{
    struct resource *resource = data;
    if (resource->free_state)
        resource->free_state(resource->state);
}

void compose_forget(struct resource *resource)
{
    if (resource)
        g_rc_box_release_full(resource, clear_resource);
}

struct resource *compose_use(struct resource *resource)
{
    if (resource)
        resource->uses++;
    return resource;
}

struct resource *compose_resource(struct steps *steps, enum object_type type,
                                  struct resource *parent)
{
    struct resource *resource = g_rc_box_new(struct resource);
    *resource = (struct resource){type,
                                  .number = ++steps->counts[type],
                                  .serial = ++steps->serial,
                                  .slot = steps->slots->len,
                                  .context = parent ? parent->context : NULL,
                                  .parent = compose_use(parent),
                                  .uses = 1};
    if (type == OBJECT_CONTEXT)
        resource->context = resource;
    GArray *free_slots = steps->free_slots;
    if (free_slots->len) {
        resource->slot = g_array_index(free_slots, unsigned, free_slots->len - 1);
        g_array_set_size(free_slots, free_slots->len - 1);
    } else {
        g_ptr_array_add(steps->slots, NULL);
    }
    return steps->slots->pdata[resource->slot] = resource;
}

static struct step *compose_release(struct resource *resource)
{
    static const enum call_id releases[OBJECT_TYPE_COUNT] = {
        [OBJECT_CONTEXT] = CALL_clReleaseContext,  [OBJECT_QUEUE] = CALL_clReleaseCommandQueue,
        [OBJECT_BUFFER] = CALL_clReleaseMemObject, [OBJECT_IMAGE] = CALL_clReleaseMemObject,
        [OBJECT_PIPE] = CALL_clReleaseMemObject,   [OBJECT_SAMPLER] = CALL_clReleaseSampler,
        [OBJECT_PROGRAM] = CALL_clReleaseProgram,  [OBJECT_KERNEL] = CALL_clReleaseKernel,
        [OBJECT_EVENT] = CALL_clReleaseEvent,      [OBJECT_SVM] = CALL_clSVMFree,
        [OBJECT_USM_HOST] = CALL_clMemFreeINTEL,   [OBJECT_USM_DEVICE] = CALL_clMemFreeINTEL,
        [OBJECT_USM_SHARED] = CALL_clMemFreeINTEL,
    };
    if (resource->type == OBJECT_OTHER)
        return compose_step(STEP_FREE, NULL);
    struct step *step = compose_call(releases[resource->type], resource->context);
    step->operands[0] = (struct operand){OPERAND_HANDLE, .resource = resource->context};
    step->operands[resource_is_shared(resource)] =
        (struct operand){OPERAND_HANDLE, .resource = resource};
    return step;
}

static void issue_release(struct steps *steps, struct resource *resource)
{
    struct step *step = compose_release(resource);
    step->ended = compose_remember(resource);
    resource->is_made = false;
    compose_issue(steps, step);
}

void compose_unmake(struct steps *steps, struct resource *resource)
{
    if (resource->is_made)
        issue_release(steps, resource);
}

/* A loop, since a trace may chain any number of parents. */
void compose_drop(struct steps *steps, struct resource *resource)
{
    while (resource && --resource->uses == 0) {
        resource->has_ended = true;
        if (steps->source.ending)
            steps->source.ending(steps->source.state, resource);
        if (steps->refusal)
            return; /* no step will tell a player that it has gone */
        /* The steps that are ready may point to it, even if it was never made. */
        struct step *last = steps->batch->len ? steps->batch->pdata[steps->batch->len - 1] : NULL;
        if (last && !resource->is_made)
            COMPOSE_OWN(last, compose_remember(resource), compose_forget);
        compose_unmake(steps, resource);
        struct resource *parent = resource->parent;
        g_array_append_val(steps->free_slots, resource->slot);
        compose_forget(g_steal_pointer(&steps->slots->pdata[resource->slot]));
        resource = parent;
    }
}

static struct step *new_step(enum step_kind kind, struct resource *context, size_t room)
{
    struct roomy_step *whole = g_rc_box_alloc(sizeof *whole + room);
    *whole = (struct roomy_step){{kind, .context = context}, .size = room};
    return &whole->step;
}

struct step *compose_step(enum step_kind kind, struct resource *context)
{
    return new_step(kind, context, SPARE_BYTES);
}

struct step *compose_call(enum call_id id, struct resource *context)
{
    const struct api_function *function = &api_functions[id];
    size_t size = function->arg_count * sizeof(struct operand);
    size_t spare = function->action == ACTION_LAUNCH ? LAUNCH_SPARE_BYTES : SPARE_BYTES;
    struct step *step = new_step(STEP_CALL, context, size + spare);
    step->id = id;
    step->operands = compose_space(step, NULL, size);
    if (function->args[function->arg_count - 1].layout.role == ROLE_STATUS)
        step->operands[function->arg_count - 1].kind = OPERAND_STATUS;
    return step;
}

struct step *compose_copy(const struct step *call)
{
    struct step *step = compose_call(call->id, call->context);
    COMPOSE_OWN(step, step_ref(call), step_unref);
    memcpy(step->operands, call->operands,
           api_functions[call->id].arg_count * sizeof *step->operands);
    step->launch = call->launch ? compose_space(step, call->launch, sizeof *call->launch) : NULL;
    step->reads = call->reads;
    step->writes = call->writes;
    for (const struct belonging *one = call->belongings; one; one = one->next)
        if (one->used)
            compose_keep(step, one->used);
    return step;
}

void compose_keep(struct step *step, struct resource *resource)
{
    add_belonging(step, 0)->used = compose_use(resource);
}

void compose_number(struct step *step, int index, uint64_t number)
{
    step->operands[index] = (struct operand){OPERAND_NUMBER, .number = number};
}

void compose_bytes(struct step *step, int index, const void *bytes, size_t size)
{
    void *copy = compose_space(step, bytes, size);
    step->operands[index] = (struct operand){OPERAND_BYTES, .bytes = copy, .size = size};
}

void compose_handle(struct step *step, int index, struct resource *resource, size_t offset)
{
    compose_keep(step, resource);
    step->operands[index] = (struct operand){OPERAND_HANDLE, offset, .resource = resource};
}

void compose_handles(struct step *step, int index, struct resource *const *list, size_t count)
{
    compose_number(step, index, 0);
    compose_number(step, api_functions[step->id].args[index].layout.count, count);
    if (!count)
        return;
    compose_bytes(step, index, list, count * sizeof(struct resource *));
    step->operands[index].kind = OPERAND_HANDLES;
    step->operands[index].size = count;
    for (size_t i = 0; i < count; i++)
        compose_keep(step, list[i]);
}

void compose_event(struct step *step, struct resource *event)
{
    compose_keep(step, event);
    step->event = event;
    step->operands[api_find_role(step->id, ROLE_EVENT)].kind = OPERAND_EVENT;
}

static void drop_uses(struct steps *steps, const struct step *step)
{
    for (const struct belonging *one = step->belongings; one; one = one->next)
        compose_drop(steps, one->used);
}

void compose_discard(struct steps *steps, struct step *step)
{
    drop_uses(steps, step);
    step_unref(step);
}

void compose_issue(struct steps *steps, struct step *step)
{
    if (steps->refusal) {
        compose_discard(steps, step);
        return;
    }
    if (step->made)
        step->made->is_made = true;
    if (step->event)
        step->event->is_made = true;
    g_ptr_array_add(steps->batch, step);
    drop_uses(steps, step);
}

void compose_context(struct steps *steps, struct resource *context)
{
    if (context->is_made)
        return;
    struct step *step = compose_call(CALL_clCreateContext, context);
    compose_number(step, clCreateContext_num_devices, 1);
    step->operands[clCreateContext_devices].kind = OPERAND_DEVICE_AT;
    step->made = context;
    compose_issue(steps, step);
}

void compose_queue(struct steps *steps, struct resource *queue, struct resource *context,
                   cl_command_queue_properties properties)
{
    compose_context(steps, context);
    struct step *step = compose_call(CALL_clCreateCommandQueue, context);
    compose_handle(step, clCreateCommandQueue_context, context, 0);
    step->operands[clCreateCommandQueue_device].kind = OPERAND_DEVICE;
    compose_number(step, clCreateCommandQueue_properties, properties);
    queue->context = context;
    queue->flags = properties;
    step->made = queue;
    compose_issue(steps, step);
}

struct resource *compose_host(struct steps *steps, size_t size)
{
    struct step *step = compose_step(STEP_ALLOCATE, NULL);
    struct resource *host = step->made = compose_resource(steps, OBJECT_OTHER, NULL);
    host->size = size;
    compose_issue(steps, step);
    return host;
}

void compose_wait(struct steps *steps, struct resource *event)
{
    struct step *step = compose_call(CALL_clWaitForEvents, event->context);
    compose_handles(step, clWaitForEvents_wait_list, &event, 1);
    compose_issue(steps, step);
}

void compose_finish(struct steps *steps, struct resource *queue)
{
    struct step *step = compose_call(CALL_clFinish, queue->context);
    step->operands[clFinish_queue] = (struct operand){OPERAND_HANDLE, .resource = queue};
    compose_issue(steps, step);
}

struct step *compose_transfer(struct resource *queue, struct memory_span span,
                              struct resource *host, bool writes)
{
    static const size_t origin[3];
    struct step *step = compose_call(step_transfer_call(span.memory, writes), queue->context);
    compose_handle(step, 0, queue, 0);
    compose_number(step, api_find_role(step->id, ROLE_BLOCKING), CL_TRUE);
    *(writes ? &step->writes : &step->reads) = span;
    if (resource_is_shared(span.memory)) {
        compose_handle(step, writes ? clEnqueueSVMMemcpy_dst : clEnqueueSVMMemcpy_src, span.memory,
                       span.offset);
        compose_handle(step, writes ? clEnqueueSVMMemcpy_src : clEnqueueSVMMemcpy_dst, host, 0);
        compose_number(step, clEnqueueSVMMemcpy_size, span.size);
    } else if (span.memory->type == OBJECT_IMAGE) {
        compose_handle(step, clEnqueueReadImage_image, span.memory, 0);
        compose_bytes(step, clEnqueueReadImage_origin, origin, sizeof origin);
        compose_bytes(step, clEnqueueReadImage_region, span.memory->picture.extent, sizeof origin);
        compose_handle(step, clEnqueueReadImage_ptr, host, 0);
    } else {
        compose_handle(step, clEnqueueReadBuffer_buffer, span.memory, 0);
        compose_number(step, clEnqueueReadBuffer_offset, span.offset);
        compose_number(step, clEnqueueReadBuffer_size, span.size);
        compose_handle(step, clEnqueueReadBuffer_ptr, host, 0);
    }
    return step;
}

struct step *compose_access(enum step_kind kind, struct resource *place, size_t offset,
                            struct content content)
{
    struct step *step = compose_step(kind, place->context);
    compose_keep(step, place);
    step->place = (struct memory_span){place, offset, content.size, true};
    step->content = content;
    if (content.data)
        COMPOSE_OWN(step, step->content.data = data_copy(content.data), g_free);
    return step;
}
