#include "replay/run/operands.h"

#include "common/model/image_size.h"

enum { MOST_DIMENSIONS = 3, FILL_COLOR_BYTES = 16 };

struct translation {
    struct recording *recording;
    const struct ocltrace_call *call;
    struct step *step;
    int index, host;
    const struct api_arg *arg;
    const struct ocltrace_value *value;
};

static bool refuse_argument(const struct translation *self)
{
    return compose_refuse(self->recording->steps, "the trace lacks part of the argument %s of %s",
                          self->arg->name, self->call->function->name);
}

/* It is nearly always in the same place. */
static int find_recorded(const struct translation *self, int index)
{
    const struct ocltrace_function *function = self->call->function;
    const char *name = api_functions[self->step->id].args[index].name;
    return index < (int)function->param_count && strcmp(function->params[index].name, name) == 0
               ? index
               : ocltrace_param_index(function, name);
}

static struct resource *find(struct translation *self, const char *group, uint64_t handle)
{
    enum object_type type =
        self->arg->layout.role == ROLE_KERNEL ? OBJECT_KERNEL : objects_type_of(group);
    struct resource *resource = recording_need(
        self->recording, objects_is_memory(type) ? OBJECT_MEM : type, handle, self->call);
    if (resource && !self->step->context)
        self->step->context = resource->context;
    if (resource && type == OBJECT_CONTEXT)
        compose_context(self->recording->steps, resource);
    return resource;
}

static bool take_address(struct translation *self)
{
    uint64_t address = self->value->number;
    struct resource *allocation = recording_allocation(self->recording, address);
    if (allocation)
        compose_handle(self->step, self->index, allocation, address - allocation->handle);
    else
        self->host = self->host < 0 ? self->index : 0;
    return true;
}

static bool take_value(struct translation *self)
{
    enum api_style style = self->arg->layout.style;
    if (api_wire_of(self->arg->layout) == WIRE_NUMBER)
        compose_number(self->step, self->index, self->value->number);
    if (api_wire_of(self->arg->layout) == WIRE_NUMBER || !self->value->number)
        return true;
    if (style == STYLE_HOST || style == STYLE_ADDRESS)
        return take_address(self);
    if (style != STYLE_OBJECT)
        return refuse_argument(self);
    if (self->arg->layout.role == ROLE_QUEUE)
        return true;
    if (g_str_equal(self->arg->group, "device")) {
        self->step->operands[self->index].kind = OPERAND_DEVICE;
        return true;
    }
    struct resource *resource = find(self, self->arg->group, self->value->number);
    if (resource)
        compose_handle(self->step, self->index, resource, 0);
    return resource;
}

static bool take_objects(struct translation *self)
{
    struct resource **list = compose_space(self->step, NULL, self->value->count * sizeof(void *));
    for (size_t i = 0; i < self->value->count; i++)
        if (!(list[i] = find(self, self->arg->group, self->value->numbers[i])))
            return false;
    compose_handles(self->step, self->index, list, self->value->count);
    return true;
}

static bool take_image_desc(struct translation *self)
{
    const uint64_t *members = self->value->numbers;
    cl_image_desc desc = {(cl_uint)members[0], members[1], members[2], members[3],
                          members[4],          members[5], members[6], (cl_uint)members[7],
                          (cl_uint)members[8], {NULL}};
    struct operand *operand = &self->step->operands[self->index];
    compose_bytes(self->step, self->index, &desc, sizeof desc);
    operand->kind = OPERAND_IMAGE_DESC;
    if (members[DESC_MEMORY] && (operand->resource = find(self, "mem", members[DESC_MEMORY])))
        compose_keep(self->step, operand->resource);
    return operand->resource || !members[DESC_MEMORY];
}

/* The driver reads as many elements as the other arguments say, so the trace must have those. */
static bool is_whole(const struct translation *self)
{
    struct api_layout layout = self->arg->layout;
    size_t count = self->value->count;
    if (layout.shape == SHAPE_IMAGE_DESC || layout.shape == SHAPE_FIXED)
        return count == (layout.shape == SHAPE_FIXED ? layout.factor : DESC_COUNT);
    if (layout.shape == SHAPE_FILL_COLOR)
        return count <= FILL_COLOR_BYTES;
    if (layout.shape == SHAPE_PROPERTIES)
        return count % 2 && !self->value->numbers[count - 1];
    if (layout.shape != SHAPE_ARRAY && layout.shape != SHAPE_DIMENSIONS)
        return false;
    return count == ocltrace_arg(self->call, find_recorded(self, layout.count))->number &&
           (layout.shape == SHAPE_ARRAY || count <= MOST_DIMENSIONS);
}

static bool take_array(struct translation *self)
{
    struct api_layout layout = self->arg->layout;
    const struct ocltrace_value *value = self->value;
    if (value->pointee == OCLTRACE_NULL)
        return true;
    if (value->pointee == OCLTRACE_UNREAD || !is_whole(self) || layout.style == STYLE_ADDRESS)
        return refuse_argument(self);
    if (layout.style == STYLE_OBJECT)
        return take_objects(self);
    if (layout.shape == SHAPE_IMAGE_DESC)
        return take_image_desc(self);
    size_t size = layout.shape == SHAPE_FILL_COLOR ? FILL_COLOR_BYTES : value->count * layout.width;
    char *bytes = compose_space(self->step, NULL, size);
    for (size_t i = 0; i < value->count; i++)
        memcpy(bytes + i * layout.width,
               layout.width == 1 ? (const void *)&value->bytes[i] : &value->numbers[i],
               layout.width);
    self->step->operands[self->index] =
        (struct operand){OPERAND_BYTES, .bytes = bytes, .size = size};
    return true;
}

static bool take(struct translation *self)
{
    const struct ocltrace_function *function = self->call->function;
    struct api_layout layout = self->arg->layout;
    int recorded = find_recorded(self, self->index);
    if (self->step->id == CALL_clEnqueueMapImage && layout.out && layout.role == ROLE_NONE)
        self->step->operands[self->index] =
            (struct operand){OPERAND_PITCH, .number = self->index == clEnqueueMapImage_slice_pitch};
    if (recorded < 0 || layout.out || layout.role == ROLE_WAIT_LIST)
        return true;
    if (function->params[recorded].wire != api_wire_of(layout))
        return refuse_argument(self);
    self->value = &self->call->args[recorded];
    return layout.shape == SHAPE_VALUE ? take_value(self) : take_array(self);
}

struct step *operands_translate(struct recording *self, const struct ocltrace_call *call,
                                enum call_id id, int *host)
{
    const struct api_function *function = &api_functions[id];
    struct translation translation = {self, call, compose_call(id, NULL), .host = -1};
    for (; translation.index < (int)function->arg_count; translation.index++) {
        translation.arg = &function->args[translation.index];
        if (!take(&translation)) {
            compose_discard(self->steps, translation.step);
            return NULL;
        }
    }
    *host = translation.host;
    return translation.step;
}

struct operand *operands_find(const struct step *step, const char *name)
{
    const struct api_function *function = &api_functions[step->id];
    for (unsigned i = 0; i < function->arg_count; i++)
        if (g_str_equal(function->args[i].name, name))
            return &step->operands[i];
    return NULL;
}

size_t operands_size(const struct operand *operand, size_t element)
{
    if (!operand || operand->kind != OPERAND_BYTES)
        return operand && operand->kind == OPERAND_NUMBER ? operand->number : 0;
    return element < operand->size / sizeof(size_t) ? ((const size_t *)operand->bytes)[element] : 0;
}
