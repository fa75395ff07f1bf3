#include "alter/capture/notes.h"

#include "os/message.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hash.h"
#include "state/description.h"
#include "state/programs.h"
#include "state/queues.h"

#include <inttypes.h>

enum { MOST_ANNOUNCED = 3 };

uint64_t capture_notes_blob(uint32_t id, size_t region, enum capture_moment moment)
{
    return hash_add(hash_add(hash_text("capture"), id), 2 * (uint64_t)region + moment);
}

static void add_sizes(struct note *note, const char *key, const struct call *launch,
                      enum api_role role)
{
    const size_t *sizes = call_role_pointer(launch, role);
    for (size_t i = 0; sizes && i < ARG(launch, clEnqueueNDRangeKernel, work_dim) && i < 3; i++)
        note_number(note, key, sizes[i]);
}

static void describe_launch(struct capture_name name, const struct plan *plan,
                            const struct call *launch, const struct device *device)
{
    cl_program program =
        query_handle(ABOUT(plan->loader, clGetKernelInfo, plan->kernel), CL_KERNEL_PROGRAM);
    struct note note = note_new("capture");
    note_number(&note, "id", name.id);
    note_text(&note, "kernel", name.kernel->name);
    note_number(&note, "launch", name.launch);
    note_number(&note, "build", programs_find(program).build);
    note_number(&note, "device", device ? device->id : 0);
    note_number(&note, "arguments", plan->arguments ? plan->arguments->count : 0);
    note_number(&note, "memories", plan->region_count);
    if (launch->id == CALL_clEnqueueTask) {
        note_number(&note, "global", 1);
        note_number(&note, "local", 1);
    }
    add_sizes(&note, "offset", launch, ROLE_GLOBAL_OFFSET);
    add_sizes(&note, "global", launch, ROLE_GLOBAL_SIZE);
    add_sizes(&note, "local", launch, ROLE_LOCAL_SIZE);
    facts_add(&note);
}

static void describe_image(struct note *note, const struct plan *plan, const struct region *region)
{
    cl_image_format format = {0};
    query_into(ABOUT(plan->loader, clGetImageInfo, region->root), CL_IMAGE_FORMAT, sizeof format,
               &format, NULL);
    note_number(note, "image_type",
                query_number(ABOUT(plan->loader, clGetMemObjectInfo, region->root), CL_MEM_TYPE,
                             sizeof(cl_mem_object_type)));
    note_number(note, "channel_order", format.image_channel_order);
    note_number(note, "channel_type", format.image_channel_data_type);
    for (size_t i = 0; i < COUNT_OF(region->extent); i++)
        note_number(note, "extent", region->extent[i]);
}

static void describe_region(uint32_t id, const struct plan *plan, size_t index)
{
    static const char *const kinds[] = {"buffer", "image", "shared"};
    const struct region *region = &plan->regions[index];
    struct note note = note_new("capture-memory");
    note_number(&note, "capture", id);
    note_text(&note, "kind", kinds[region->kind]);
    note_number(&note, "size", region->size);
    note_number(&note, "before", capture_notes_blob(id, index, CAPTURE_BEFORE));
    if (region->is_written)
        note_number(&note, "after", capture_notes_blob(id, index, CAPTURE_AFTER));
    if (region->kind == REGION_IMAGE)
        describe_image(&note, plan, region);
    facts_add(&note);
}

static void add_view(struct note *note, const struct plan *plan, size_t index)
{
    const struct region *view = &plan->views[index];
    size_t region = capture_plan_region_of(plan, index);
    size_t offset = view->kind == REGION_SHARED
                        ? plan->arguments->at[index].word - (uintptr_t)view->root
                        : view->offset - plan->regions[region].offset;
    note_text(note, "kind", "memory");
    note_number(note, "memory", region);
    note_number(note, "offset", offset);
    note_number(note, "size", view->size - (view->kind == REGION_SHARED ? offset : 0));
}

static void add_content(struct note *note, const struct plan *plan, size_t index)
{
    static const struct description_field sampler_fields[] = {
        {"normalized", CL_SAMPLER_NORMALIZED_COORDS, sizeof(cl_bool)},
        {"addressing", CL_SAMPLER_ADDRESSING_MODE, sizeof(cl_addressing_mode)},
        {"filter", CL_SAMPLER_FILTER_MODE, sizeof(cl_filter_mode)},
    };
    const struct argument *argument = &plan->arguments->at[index];
    if (plan->views[index].size) {
        add_view(note, plan, index);
    } else if (argument->kind == ARGUMENT_SAMPLER) {
        note_text(note, "kind", "sampler");
        description_add(note,
                        ABOUT(plan->loader, clGetSamplerInfo, call_as_pointer(argument->word)),
                        sampler_fields, COUNT_OF(sampler_fields));
    } else if (argument->kind == ARGUMENT_VALUE) {
        note_text(note, "kind", "value");
        note_bytes(note, "bytes", arguments_bytes(argument), argument->size);
    } else {
        note_text(note, "kind", "empty");
        note_number(note, "size",
                    argument->kind == ARGUMENT_EMPTY ? argument->size : sizeof(void *));
    }
}

/* Most drivers know these only if the program asked for them in its options. */
static void add_declaration(struct note *note, const struct plan *plan, size_t index,
                            const char *key, cl_kernel_arg_info name)
{
    char text[256] = "";
    if (DRIVER(plan->loader, clGetKernelArgInfo)(plan->kernel, (cl_uint)index, name,
                                                 sizeof text - 1, text, NULL) == CL_SUCCESS)
        note_text(note, key, text);
}

void capture_notes_describe(struct capture_name name, const struct plan *plan,
                            const struct call *launch)
{
    const struct queue *queue = queues_of_command(launch);
    const struct device *device = queue ? queue->device : NULL;
    describe_launch(name, plan, launch, device);
    if (*plan->problem)
        return;
    for (size_t i = 0; i < plan->region_count; i++)
        describe_region(name.id, plan, i);
    for (size_t i = 0; i < plan->arguments->count; i++) {
        struct note note = note_new("capture-argument");
        note_number(&note, "capture", name.id);
        add_content(&note, plan, i);
        if (device && device->version >= CL_MAKE_VERSION(1, 2, 0)) {
            add_declaration(&note, plan, i, "name", CL_KERNEL_ARG_NAME);
            add_declaration(&note, plan, i, "type", CL_KERNEL_ARG_TYPE_NAME);
        }
        facts_add(&note);
    }
}

void capture_notes_conclude(struct capture_name name, const char *problem)
{
    static atomic_uint counts[2];
    struct note note = note_new("captured");
    note_number(&note, "id", name.id);
    note_text(&note, "problem", *problem ? problem : NULL);
    facts_add(&note);

    unsigned count = ++counts[*problem != '\0'];
    const char *last =
        count == MOST_ANNOUNCED ? " (the last such message; see `ocltrace replay`)" : "";
    if (count <= MOST_ANNOUNCED && *problem)
        message_say("cannot capture launch %" PRIu64 " of %s: %s%s", name.launch, name.kernel->name,
                    problem, last);
    else if (count <= MOST_ANNOUNCED && !config.settings.quiet)
        message_say("captured launch %" PRIu64 " of %s, with its data%s", name.launch,
                    name.kernel->name, last);
}
