#include "replay/run/memories.h"

#include "common/model/image_size.h"
#include "replay/run/contexts.h"
#include "replay/run/operands.h"
#include "replay/run/transfers.h"

enum {
    /* A replay must be able to read and write all memory. */
    HOST_LIMITS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
    INTEL_FLAGS = 0x10001,
    INTEL_ALLOCATION_FLAGS = 0x4195,
};

/* Of an image's memory in the program. */
struct host_rows {
    size_t row_pitch, slice_pitch, size;
};

static bool has_plain_properties(struct recording *self, const struct ocltrace_call *call)
{
    const struct ocltrace_value *list = ocltrace_arg_by_name(call, "properties");
    for (size_t i = 0; i + 1 < list->count; i += 2)
        if (list->numbers[i] != INTEL_FLAGS && list->numbers[i] != INTEL_ALLOCATION_FLAGS)
            return compose_refuse(self->steps,
                                  "%s is given the property %#" G_GINT64_MODIFIER
                                  "x, such as external memory has",
                                  call->function->name, list->numbers[i]);
    return true;
}

static bool describe_image(struct recording *self, const struct ocltrace_call *call,
                           const struct step *step, struct resource *image)
{
    const struct operand *format = operands_find(step, "image_format");
    const struct operand *desc = operands_find(step, "image_desc");
    const cl_image_desc *shape = desc ? desc->bytes : NULL;
    struct picture *picture = &image->picture;
    uint64_t extent[3];
    picture->type = image_size_extent(call, extent);
    for (size_t i = 0; i < G_N_ELEMENTS(extent); i++)
        picture->extent[i] = extent[i];
    if (format->bytes)
        picture->format = *(const cl_image_format *)format->bytes;
    picture->pixel_size = image_size_pixel(picture->format.image_channel_order,
                                           picture->format.image_channel_data_type);
    image->size = resource_picture_size(picture);
    if (shape && (shape->num_mip_levels > 1 || shape->num_samples))
        return compose_refuse(self->steps, "it has a mipmapped or multisampled image");
    return image->size ||
           compose_refuse(self->steps, "it has an image of an unknown format or shape");
}

/* The size is 0 if it overflows. */
static struct host_rows host_rows_of(const struct step *step, const struct picture *picture)
{
    const struct operand *desc = operands_find(step, "image_desc");
    const cl_image_desc *shape = desc ? desc->bytes : NULL;
    struct host_rows rows = {
        shape ? shape->image_row_pitch : operands_size(operands_find(step, "row_pitch"), 0),
        shape ? shape->image_slice_pitch : operands_size(operands_find(step, "slice_pitch"), 0), 0};
    size_t row = MAX(rows.row_pitch, picture->extent[0] * picture->pixel_size), slice = 0;
    if (picture->type == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        row = MAX(row, rows.slice_pitch);
    if (!g_size_checked_mul(&slice, row, picture->extent[1]) ||
        !g_size_checked_mul(&rows.size, MAX(slice, rows.slice_pitch), picture->extent[2]))
        rows.size = 0;
    return rows;
}

static void place_in(struct resource *view, struct resource *parent, size_t offset)
{
    view->storage = parent->storage;
    view->offset = parent->offset + offset;
    if (!(view->flags & ACCESS_FLAGS))
        view->flags |= parent->flags & ACCESS_FLAGS;
}

/* The memory that it is made on, or else its context. */
static struct resource *parent_of(const struct step *step, size_t *offset)
{
    const struct operand *desc = operands_find(step, "image_desc");
    const struct operand *pointer = operands_find(step, "host_ptr");
    *offset = operands_size(operands_find(step, "create_info"), 0);
    if (desc && desc->resource)
        return desc->resource;
    if (!pointer || !pointer->resource ||
        !(operands_size(operands_find(step, "flags"), 0) & CL_MEM_USE_HOST_PTR))
        return step->operands[0].resource;
    *offset = pointer->number;
    return pointer->resource;
}

/* Memory that the program used in place becomes the driver's, so that it works on any device. */
static bool initialise(struct recording *self, const struct ocltrace_call *call, struct step *step,
                       int host)
{
    struct resource *made = step->made;
    struct operand *flags = operands_find(step, "flags");
    size_t size = made->size;
    if (made->type == OBJECT_IMAGE) {
        struct host_rows rows = host_rows_of(step, &made->picture);
        made->state = g_memdup2(&rows, sizeof rows);
        made->free_state = g_free;
        size = rows.size;
    }
    if (!flags || !size || !host)
        return compose_refuse(self->steps, "%s has an impossible size", call->function->name);
    flags->number = (flags->number & ~(uint64_t)CL_MEM_USE_HOST_PTR) | CL_MEM_COPY_HOST_PTR;
    return transfers_initialise(self, call, step, host, size);
}

static bool describe(struct recording *self, const struct ocltrace_call *call, struct step *step,
                     size_t offset, int host)
{
    struct resource *made = step->made;
    struct operand *flags = operands_find(step, "flags");
    const struct operand *region = operands_find(step, "create_info");
    struct operand *properties = operands_find(step, "properties");
    const struct operand *pointer = operands_find(step, "host_ptr");
    if (flags)
        made->flags = flags->number &= ~(uint64_t)HOST_LIMITS;
    if (properties)
        *properties = (struct operand){0};
    made->storage = made;
    made->size = operands_size(region ? region : operands_find(step, "size"), region != NULL);
    if (resource_is_memory(made->parent))
        place_in(made, made->parent, offset);
    if (made->flags & CL_MEM_SVM_ATOMICS)
        return compose_refuse(self->steps, "the host and a running kernel may share memory "
                                           "(CL_MEM_SVM_ATOMICS)");
    if (resource_is_shared(made) && self->process->pointer_bytes != sizeof(uint64_t))
        return compose_refuse(self->steps, "it is a 32-bit program that uses shared memory");
    if (!has_plain_properties(self, call) ||
        (made->type == OBJECT_IMAGE && !describe_image(self, call, step, made)) ||
        (host >= 0 && !initialise(self, call, step, host)))
        return false;
    if (pointer && pointer->resource && made->storage == made) {
        step->writes = (struct memory_span){made, 0, made->size, true};
        made->marks |= MARK_WRITTEN;
    }
    return true;
}

void memories_create(struct recording *self, const struct ocltrace_call *call, enum call_id id)
{
    const struct api_function *function = &api_functions[id];
    int host;
    size_t offset;
    struct step *step = operands_translate(self, call, id, &host);
    if (!step)
        return;
    struct resource *parent = parent_of(step, &offset);
    enum object_type type = objects_type_of(function->args[function->arg_count].group);
    if (parent)
        step->made = recording_add(self, type, parent, call->result.number);
    else
        compose_refuse(self->steps, "%s has no context", function->name);
    if (parent && type != OBJECT_SAMPLER)
        describe(self, call, step, offset, host);
    compose_issue(self->steps, step);
}

void memories_free(struct recording *self, const struct ocltrace_call *call)
{
    const struct ocltrace_value *list = ocltrace_arg_by_name(call, "pointers");
    const uint64_t *addresses =
        list->count ? list->numbers : &ocltrace_arg_by_name(call, "pointer")->number;
    for (size_t i = 0; i < (list->count ? list->count : 1); i++) {
        struct resource *allocation = g_tree_lookup(self->allocations, &addresses[i]);
        g_tree_remove(self->allocations, &addresses[i]);
        recording_release(self, allocation);
    }
}

static struct memory_span span_of(const struct step *step, unsigned index)
{
    const char *name = api_functions[step->id].args[index].name;
    const struct operand *operand = &step->operands[index];
    struct resource *memory = operand->resource;
    const struct operand *size = operands_find(step, "size");
    const char *offset = g_str_has_prefix(name, "src")   ? "src_offset"
                         : g_str_has_prefix(name, "dst") ? "dst_offset"
                                                         : "offset";
    if (size)
        return (struct memory_span){memory,
                                    operand->number + operands_size(operands_find(step, offset), 0),
                                    size->number, true};
    const struct operand *region = operands_find(step, "region");
    bool is_all = memory->type == OBJECT_IMAGE && region && region->bytes &&
                  memcmp(region->bytes, memory->picture.extent, sizeof memory->picture.extent) == 0;
    return (struct memory_span){memory, 0, memory->size, is_all};
}

void memories_describe(struct step *step)
{
    const struct api_function *function = &api_functions[step->id];
    enum api_action action = function->action;
    if (function->class != CLASS_TRANSFER || action == ACTION_UNMAP || action == ACTION_MIGRATE)
        return;
    for (unsigned i = 0; i < function->arg_count; i++) {
        const struct operand *operand = &step->operands[i];
        const char *name = function->args[i].name;
        if (operand->kind != OPERAND_HANDLE || !resource_is_memory(operand->resource))
            continue;
        bool is_host_side = g_str_equal(name, "ptr");
        bool writes = g_str_has_prefix(name, "dst") || action == ACTION_FILL ||
                      action == (is_host_side ? ACTION_READ : ACTION_WRITE);
        struct memory_span *span = writes ? &step->writes : &step->reads;
        *span = span_of(step, i);
        if (is_host_side)
            span->offset = operand->number;
    }
}

/* An image goes through a copy that is laid out as the program's memory was. */
static void issue_transfer(struct recording *self, struct memory_span span, struct resource *host,
                           bool writes)
{
    struct step *step =
        compose_transfer(contexts_own_queue(self, span.memory->context), span, host, writes);
    const struct host_rows *rows = span.memory->state;
    if (rows) {
        compose_number(step, clEnqueueReadImage_row_pitch, rows->row_pitch);
        compose_number(step, clEnqueueReadImage_slice_pitch, rows->slice_pitch);
    }
    compose_issue(self->steps, step);
    if (writes) /* blocking only means that the driver has a copy */
        compose_finish(self->steps, contexts_own_queue(self, span.memory->context));
}

static void take_in_place(struct recording *self, struct resource *memory, const struct data *data)
{
    const struct host_rows *rows = memory->state;
    struct memory_span span = {memory, rows ? 0 : data->offset, rows ? memory->size : data->size,
                               true};
    if (rows && rows->size != memory->size && !data->is_given) {
        steps_account(self->steps)->unchecked_reads++; /* it has the gaps between the rows too */
        return;
    }
    struct resource *host = compose_host(self->steps, rows ? rows->size : data->size);
    if (rows || !data->is_given)
        issue_transfer(self, span, host, false);
    struct step *access = transfers_access(self, host, rows ? data->offset : 0, data);
    if (!data->is_given)
        access->reads = span;
    compose_issue(self->steps, access);
    if (data->is_given)
        issue_transfer(self, span, host, true);
    compose_drop(self->steps, host);
}

void memories_take(struct recording *self, const struct data *data)
{
    bool is_shared = data->place == DATA_SHARED;
    struct resource *memory = is_shared ? recording_allocation(self, data->address)
                                        : recording_find(self, OBJECT_MEM, data->memory);
    if (!memory || !data->size)
        return;
    const struct host_rows *rows = memory->state;
    size_t offset = is_shared ? data->address - memory->handle : data->offset;
    size_t room = rows ? rows->size : memory->size;
    if (data->problem || data->source || offset > room || data->size > room - offset ||
        memory->type == OBJECT_USM_DEVICE || (memory->type == OBJECT_IMAGE && !rows)) {
        if (data->is_given)
            compose_refuse(self->steps, "the trace lacks what the program wrote in place%s%s",
                           data->problem ? ": " : "", data->problem ? data->problem : "");
        else
            steps_account(self->steps)->unchecked_reads++;
        return;
    }
    memory->storage->marks |= MARK_WRITTEN;
    if (!is_shared) {
        take_in_place(self, memory, data);
        return;
    }
    struct step *access = transfers_access(self, memory, offset, data);
    *(data->is_given ? &access->writes : &access->reads) = access->place;
    compose_issue(self->steps, access);
}
