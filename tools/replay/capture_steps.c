#include "replay/capture_steps.h"

#include "common/model/image_size.h"
#include "replay/launching.h"
#include "replay/specs.h"
#include "trace/string_hash.h"

enum stage { STAGE_SET_UP, STAGE_WRITE, STAGE_LAUNCH, STAGE_READ, STAGE_OVER };

struct captured {
    struct steps *steps;
    const struct capture *capture;
    struct changes changes;
    size_t local[3];
    struct pool *pool;

    struct resource *context, *queue, *kernel, *event;
    struct code_choice code;
    GPtrArray *memories, *arguments;

    enum stage stage;
    size_t memory, offset; /* of the next piece */
    const bool *restores;  /* NULL the first time */
    bool checks;
};

static struct resource *make(struct captured *self, struct step *step, enum object_type type,
                             size_t size)
{
    struct resource *made = step->made = compose_resource(self->steps, type, self->context);
    made->storage = type == OBJECT_SAMPLER ? NULL : made;
    made->size = size;
    if (step->id != CALL_clCreateSubBuffer)
        compose_handle(step, 0, self->context, 0);
    return made;
}

/* clSVMAlloc begins with the same arguments as clCreateBuffer. */
static struct resource *create_plain(struct captured *self, enum object_type type, size_t size)
{
    struct step *step =
        compose_call(type == OBJECT_SVM ? CALL_clSVMAlloc : CALL_clCreateBuffer, self->context);
    struct resource *made = make(self, step, type, size);
    compose_number(step, clCreateBuffer_flags, made->flags = CL_MEM_READ_WRITE);
    compose_number(step, clCreateBuffer_size, size);
    compose_issue(self->steps, step);
    return made;
}

static struct picture picture_of(const struct memory *memory)
{
    const struct ocltrace_note *note = memory->note;
    struct picture picture = {(cl_uint)ocltrace_number(note, "image_type"),
                              .format = {(cl_uint)ocltrace_number(note, "channel_order"),
                                         (cl_uint)ocltrace_number(note, "channel_type")}};
    memcpy(picture.extent, memory->extent, sizeof picture.extent);
    picture.pixel_size = image_size_pixel(picture.format.image_channel_order,
                                          picture.format.image_channel_data_type);
    return picture;
}

static struct resource *create_image(struct captured *self, const struct memory *memory)
{
    struct picture picture = picture_of(memory);
    /* The driver goes by the image's shape, and we by the size of its blob, so they must agree. */
    if (resource_picture_size(&picture) != memory->size)
        compose_refuse(self->steps, "an image's stored size does not fit its shape");
    bool is_line_array = picture.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    cl_image_desc desc = {.image_type = picture.type,
                          .image_width = picture.extent[0],
                          .image_height = picture.extent[1],
                          .image_depth = picture.extent[2],
                          .image_array_size = picture.extent[is_line_array ? 1 : 2]};
    struct resource *buffer = picture.type == CL_MEM_OBJECT_IMAGE1D_BUFFER
                                  ? create_plain(self, OBJECT_BUFFER, memory->size)
                                  : NULL;
    struct step *step = compose_call(CALL_clCreateImage, self->context);
    struct resource *image = make(self, step, OBJECT_IMAGE, memory->size);
    image->picture = picture;
    image->storage = buffer ? buffer : image;
    image->flags = memory->after == memory->before ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    compose_number(step, clCreateImage_flags, image->flags);
    compose_bytes(step, clCreateImage_image_format, &picture.format, sizeof picture.format);
    compose_bytes(step, clCreateImage_image_desc, &desc, sizeof desc);
    step->operands[clCreateImage_image_desc].kind = OPERAND_IMAGE_DESC;
    step->operands[clCreateImage_image_desc].resource = buffer;
    compose_issue(self->steps, step);
    return image;
}

static struct resource *create_part(struct captured *self, struct resource *whole,
                                    const struct argument *argument)
{
    struct step *step = compose_call(CALL_clCreateSubBuffer, self->context);
    struct resource *part = make(self, step, OBJECT_BUFFER, argument->size);
    part->storage = whole;
    part->offset = argument->offset;
    compose_handle(step, clCreateSubBuffer_buffer, whole, 0);
    compose_number(step, clCreateSubBuffer_create_type, CL_BUFFER_CREATE_TYPE_REGION);
    compose_bytes(step, clCreateSubBuffer_create_info,
                  &(cl_buffer_region){argument->offset, argument->size}, sizeof(cl_buffer_region));
    compose_issue(self->steps, step);
    return part;
}

static struct resource *create_sampler(struct captured *self, const struct ocltrace_note *note)
{
    struct step *step = compose_call(CALL_clCreateSampler, self->context);
    struct resource *sampler = make(self, step, OBJECT_SAMPLER, 0);
    compose_number(step, clCreateSampler_normalized_coords, ocltrace_number(note, "normalized"));
    compose_number(step, clCreateSampler_addressing_mode, ocltrace_number(note, "addressing"));
    compose_number(step, clCreateSampler_filter_mode, ocltrace_number(note, "filter"));
    compose_issue(self->steps, step);
    return sampler;
}

static struct launch_argument convert(struct captured *self, const struct argument *argument)
{
    if (argument->kind == ARGUMENT_SAMPLER)
        return (struct launch_argument){LAUNCH_SAMPLER, CALL_clSetKernelArg,
                                        .resource = create_sampler(self, argument->note)};
    if (argument->kind != ARGUMENT_MEMORY)
        return (struct launch_argument){argument->bytes ? LAUNCH_VALUE : LAUNCH_EMPTY,
                                        CALL_clSetKernelArg, .size = argument->size,
                                        .bytes = (void *)argument->bytes};
    struct resource *memory = self->memories->pdata[argument->memory];
    if (resource_is_shared(memory))
        return (struct launch_argument){LAUNCH_MEMORY, CALL_clSetKernelArgSVMPointer, memory,
                                        .offset = argument->offset};
    if (memory->type == OBJECT_BUFFER && argument->size != memory->size)
        memory = create_part(self, memory, argument);
    return (struct launch_argument){LAUNCH_MEMORY, CALL_clSetKernelArg, .resource = memory};
}

static struct spec_answer edit_at_origin(const struct captured *self)
{
    const struct capture_origin *origin = self->capture->origin;
    struct ocltrace_facts *facts =
        POOL_KEEP(self->pool, ocltrace_facts_open(origin->process), ocltrace_facts_close);
    struct catalog *catalog = POOL_KEEP(self->pool, catalog_new(facts), catalog_unref);
    return specs_make(&(struct spec_request){
        origin->trace, facts, catalog, catalog_device(catalog, origin->device), origin->program,
        catalog_build(catalog, origin->build), NULL, self->changes, origin->kernel, self->pool});
}

static struct spec_answer choose_code(const struct captured *self)
{
    const struct capture *capture = self->capture;
    struct changes changes = self->changes;
    if (capture->origin && changes.source) {
        struct spec_answer answer = edit_at_origin(self);
        if (answer.problem || answer.is_edited)
            return answer;
        changes.source = NULL;
    }
    const struct build *build =
        catalog_build(capture->catalog, ocltrace_number(capture->note, "build"));
    return specs_make(&(struct spec_request){capture->trace, capture->facts, capture->catalog,
                                             capture->device,
                                             build && build->program ? build->program->id : 0,
                                             build, NULL, changes, capture->kernel, self->pool});
}

static bool create_kernel(struct captured *self)
{
    const struct capture *capture = self->capture;
    struct spec_answer answer = choose_code(self);
    if (answer.problem)
        return compose_refuse(self->steps, "%s", answer.problem);
    steps_account(self->steps)->edits += answer.is_edited;
    struct step *step = compose_step(STEP_BUILD, self->context);
    struct resource *program = step->made =
        compose_resource(self->steps, OBJECT_PROGRAM, self->context);
    self->code = step->code = answer.code;
    compose_issue(self->steps, step);
    self->kernel = compose_resource(self->steps, OBJECT_KERNEL, program);
    self->kernel->name = string_intern(capture->kernel);
    launching_create_kernel(self->steps, self->kernel);
    return true;
}

static bool set_up(struct captured *self)
{
    const struct capture *capture = self->capture;
    if (capture->problem)
        return compose_refuse(self->steps, "it was not captured: %s", capture->problem);
    self->context = compose_resource(self->steps, OBJECT_CONTEXT, NULL);
    self->context->device = capture->device;
    self->queue = compose_resource(self->steps, OBJECT_QUEUE, self->context);
    compose_queue(self->steps, self->queue, self->context, CL_QUEUE_PROFILING_ENABLE);
    if (!create_kernel(self))
        return false;
    EACH_VAL(const struct memory, memory, capture->memories)
        g_ptr_array_add(self->memories,
                        memory->is_image
                            ? create_image(self, memory)
                            : create_plain(self, memory->needs_address ? OBJECT_SVM : OBJECT_BUFFER,
                                           memory->size));
    EACH_VAL(const struct argument, argument, capture->arguments) {
        struct launch_argument *made = launching_argument_new(convert(self, argument));
        launching_set(self->steps, self->kernel, self->arguments->len, made);
        g_ptr_array_add(self->arguments, POOL_KEEP(self->pool, made, launching_argument_unref));
    }
    return true;
}

static void launch(struct captured *self)
{
    const struct capture *capture = self->capture;
    size_t size = capture->dimensions * sizeof(size_t);
    struct step *step = compose_call(CALL_clEnqueueNDRangeKernel, self->context);
    compose_handle(step, clEnqueueNDRangeKernel_queue, self->queue, 0);
    compose_handle(step, clEnqueueNDRangeKernel_kernel, self->kernel, 0);
    compose_number(step, clEnqueueNDRangeKernel_work_dim, capture->dimensions);
    if (capture->offset[0] || capture->offset[1] || capture->offset[2])
        compose_bytes(step, clEnqueueNDRangeKernel_global_work_offset, capture->offset, size);
    compose_bytes(step, clEnqueueNDRangeKernel_global_work_size, capture->global, size);
    if (self->local[0])
        compose_bytes(step, clEnqueueNDRangeKernel_local_work_size, self->local, size);
    compose_drop(self->steps, self->event);
    compose_event(step, self->event = compose_resource(self->steps, OBJECT_EVENT, self->queue));
    launching_describe(step, self->kernel, self->code, self->arguments);
    step->launch->queue = self->queue;
    step->launch->number = capture->launch;
    compose_issue(self->steps, step);
    compose_wait(self->steps, self->event);
}

/* Memory moves in pieces, so that the device holds the only whole copy. An image is one piece. */
static void move_piece(struct captured *self, bool writes)
{
    const struct memory *memory = capture_memory(self->capture, self->memory);
    size_t size =
        memory->is_image ? memory->size : MIN(memory->size - self->offset, CONTENT_PIECE_BYTES);
    struct content content = {self->capture->catalog->process, NULL,
                              writes ? memory->before : memory->after, self->offset, size};
    struct memory_span span = {self->memories->pdata[self->memory], self->offset, size, true};
    struct resource *host = compose_host(self->steps, size);
    if (writes)
        compose_issue(self->steps, compose_access(STEP_STORE, host, 0, content));
    compose_issue(self->steps, compose_transfer(self->queue, span, host, writes));
    if (!writes) {
        struct step *check = compose_access(STEP_CHECK, host, 0, content);
        check->reads = span;
        check->read_number = self->memory + 1;
        compose_issue(self->steps, check);
    }
    compose_drop(self->steps, host);
    self->offset += size;
}

/* Returns false once there are no more. */
static bool move_next_piece(struct captured *self, bool writes)
{
    for (; self->memory < self->memories->len; self->memory++, self->offset = 0) {
        if (self->offset < capture_memory(self->capture, self->memory)->size &&
            (!self->restores || ((writes || self->checks) && self->restores[self->memory]))) {
            move_piece(self, writes);
            return true;
        }
    }
    self->memory = 0;
    return false;
}

static bool advance(void *state)
{
    struct captured *self = state;
    if (self->stage == STAGE_OVER || (self->stage == STAGE_SET_UP && !set_up(self)))
        return false;
    if (self->stage == STAGE_LAUNCH)
        launch(self);
    else if (self->stage != STAGE_SET_UP && move_next_piece(self, self->stage == STAGE_WRITE))
        return true;
    steps_account(self->steps)->reads = self->memories->len;
    self->stage++;
    return true;
}

static void free_captured(void *state)
{
    pool_free(((struct captured *)state)->pool);
}

struct steps *steps_of_capture(const struct capture *capture, const struct changes *changes,
                               const size_t *local)
{
    struct pool *pool = pool_new();
    struct captured *self = POOL_NEW(pool, captured, .capture = capture, .pool = pool,
                                     .memories = pool_list(pool), .arguments = pool_list(pool));
    if (changes)
        self->changes = *changes;
    memcpy(self->local, local ? local : capture->local, sizeof self->local);
    return self->steps = compose_stream((struct steps_source){advance, NULL, free_captured, self});
}

void steps_of_capture_again(struct steps *steps, const bool *restores, bool checks)
{
    struct captured *self = compose_resume(steps);
    self->restores = restores;
    self->checks = checks;
    self->stage = STAGE_WRITE;
}
