#include "alter/capture/plan.h"

#include "common/model/image_size.h"
#include "state/kernels.h"
#include "state/programs.h"
#include "state/query.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void capture_plan_refuse(struct plan *plan, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!*plan->problem)
        vsnprintf(plan->problem, sizeof plan->problem, format, values);
    va_end(values);
}

static size_t size_of(struct query query, cl_uint name)
{
    return (size_t)query_number(query, name, sizeof(size_t));
}

static uint64_t memory_number(const struct plan *plan, void *memory, cl_uint name, size_t width)
{
    return query_number(ABOUT(plan->loader, clGetMemObjectInfo, memory), name, width);
}

/* Intel's runtime makes a buffer that lies in an SVM allocation a part of an object of its own. */
static void *parent_of(const struct plan *plan, void *memory)
{
    void *parent =
        query_handle(ABOUT(plan->loader, clGetMemObjectInfo, memory), CL_MEM_ASSOCIATED_MEMOBJECT);
    return parent && memory_number(plan, parent, CL_MEM_SIZE, sizeof(size_t)) ? parent : NULL;
}

static void *outermost(const struct plan *plan, void *memory)
{
    for (void *parent; (parent = parent_of(plan, memory));)
        memory = parent;
    return memory;
}

static void measure_image(struct plan *plan, size_t index, cl_mem_object_type type)
{
    struct region *view = &plan->views[index];
    struct query query = ABOUT(plan->loader, clGetImageInfo, view->root);
    const uint64_t desc[] = {type, size_of(query, CL_IMAGE_WIDTH), size_of(query, CL_IMAGE_HEIGHT),
                             size_of(query, CL_IMAGE_DEPTH), size_of(query, CL_IMAGE_ARRAY_SIZE)};
    uint64_t extent[3] = {0};
    image_size_described(desc, extent);
    view->kind = REGION_IMAGE;
    view->size = size_of(query, CL_IMAGE_ELEMENT_SIZE);
    for (size_t i = 0; i < COUNT_OF(extent); i++)
        view->size *= view->extent[i] = (size_t)extent[i];
    if (query_number(query, CL_IMAGE_NUM_MIP_LEVELS, sizeof(cl_uint)) > 1 ||
        query_number(query, CL_IMAGE_NUM_SAMPLES, sizeof(cl_uint)) > 1)
        capture_plan_refuse(plan, "argument %zu is an image with mipmaps or several samples",
                            index);
}

static void view_memory(struct plan *plan, size_t index)
{
    void *memory = call_as_pointer(plan->arguments->at[index].word);
    cl_mem_object_type type = (cl_uint)memory_number(plan, memory, CL_MEM_TYPE, sizeof type);
    struct region *view = &plan->views[index];
    view->root = memory;
    /* Real programs, hashcat among them, write to buffers that they created read-only. */
    view->is_written =
        type == CL_MEM_OBJECT_BUFFER ||
        !(memory_number(plan, memory, CL_MEM_FLAGS, sizeof(cl_mem_flags)) & CL_MEM_READ_ONLY);
    if (type == CL_MEM_OBJECT_BUFFER) {
        view->root = outermost(plan, memory);
        view->offset =
            view->root == memory
                ? 0
                : size_of(ABOUT(plan->loader, clGetMemObjectInfo, memory), CL_MEM_OFFSET);
        view->size = size_of(ABOUT(plan->loader, clGetMemObjectInfo, memory), CL_MEM_SIZE);
    } else if (type == CL_MEM_OBJECT_PIPE) {
        capture_plan_refuse(plan, "argument %zu is a pipe, which the host cannot read", index);
    } else {
        measure_image(plan, index, type);
    }
    view->is_hidden = memory_number(plan, view->root, CL_MEM_FLAGS, sizeof(cl_mem_flags)) &
                      (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY);
    if (!view->size)
        capture_plan_refuse(plan, "the driver does not give the size of argument %zu", index);
}

/* A kernel may reach all of the allocation from any pointer into it. */
static void view_allocation(struct plan *plan, size_t index)
{
    const struct allocation *allocation =
        allocations_find(&plan->allocations, plan->arguments->at[index].word);
    if (allocation)
        plan->views[index] = (struct region){REGION_SHARED, call_as_pointer(allocation->start),
                                             .size = allocation->size, .copier = allocation->copier,
                                             .is_written = true};
    else
        capture_plan_refuse(plan, "argument %zu points to ordinary memory, of unknown size", index);
}

static void view_argument(struct plan *plan, size_t index)
{
    const struct argument *argument = &plan->arguments->at[index];
    if (arguments_is_released(argument))
        capture_plan_refuse(plan, "the program has released argument %zu", index);
    else if (argument->kind == ARGUMENT_UNSET)
        capture_plan_refuse(plan, "argument %zu was not seen being set", index);
    else if (argument->kind == ARGUMENT_UNSUPPORTED)
        capture_plan_refuse(plan, "argument %zu is a queue, an accelerator or a device address",
                            index);
    else if (argument->kind == ARGUMENT_MEMORY)
        view_memory(plan, index);
    else if (argument->kind == ARGUMENT_POINTER && argument->word)
        view_allocation(plan, index);
    else if (argument->kind == ARGUMENT_VALUE &&
             allocations_are_named_in(&plan->allocations, arguments_bytes(argument),
                                      argument->size))
        capture_plan_refuse(plan,
                            "argument %zu holds a pointer into shared memory, which would "
                            "lie elsewhere in a replay",
                            index);
}

static bool overlap(const struct region *a, const struct region *b)
{
    return a->root == b->root && a->offset < b->offset + b->size && b->offset < a->offset + a->size;
}

static void add_region(struct plan *plan, struct region view)
{
    for (size_t i = 0; i < plan->region_count;) {
        const struct region *other = &plan->regions[i];
        if (!overlap(other, &view)) {
            i++;
            continue;
        }
        size_t end = view.offset + view.size, other_end = other->offset + other->size;
        view.offset = other->offset < view.offset ? other->offset : view.offset;
        view.size = (other_end > end ? other_end : end) - view.offset;
        plan->regions[i] = plan->regions[--plan->region_count];
    }
    plan->regions[plan->region_count++] = view;
}

/* An image is stored by its pixels, apart from any memory that it was made from. */
static void check_images(struct plan *plan)
{
    const struct region *end = plan->regions + plan->region_count;
    for (const struct region *image = plan->regions; image < end; image++)
        for (const struct region *other = plan->regions; other < end; other++)
            if (image->kind == REGION_IMAGE && other != image && other->kind != REGION_SHARED &&
                (image->is_written || other->is_written) &&
                outermost(plan, image->root) == outermost(plan, other->root))
                capture_plan_refuse(plan, "an image shares its memory with another argument");
}

struct plan capture_plan_make(struct loader *loader, cl_kernel kernel)
{
    const struct kernel *known = kernels_find(kernel);
    struct plan plan = {.loader = loader,
                        .kernel = kernel,
                        .arguments = known->arguments ? arguments_copy(known->arguments) : NULL,
                        .allocations = allocations_list()};
    size_t count = plan.arguments ? plan.arguments->count : 0;
    plan.views = calloc(count + 1, sizeof *plan.views);
    plan.regions = calloc(count + 1, sizeof *plan.regions);
    if (!plan.arguments || !plan.views || !plan.regions || !plan.allocations.at)
        capture_plan_refuse(&plan, "memory ran out");
    if (programs_find(known->program ? known->program->handle : NULL).is_specialised)
        capture_plan_refuse(&plan, "its program has specialisation constants");
    for (size_t i = 0; plan.views && plan.regions && !*plan.problem && i < count; i++) {
        view_argument(&plan, i);
        if (plan.views[i].size)
            add_region(&plan, plan.views[i]);
    }
    if (!*plan.problem)
        check_images(&plan);
    return plan;
}

void capture_plan_free(struct plan *plan)
{
    arguments_free(plan->arguments);
    free(plan->allocations.at);
    free(plan->views);
    free(plan->regions);
}

size_t capture_plan_region_of(const struct plan *plan, size_t argument)
{
    size_t index = 0;
    while (index < plan->region_count && !overlap(&plan->regions[index], &plan->views[argument]))
        index++;
    return index;
}
