#include "replay/player.h"

#include "replay/building.h"
#include "replay/image_bands.h"
#include "replay/invoke.h"
#include "replay/isolated.h"
#include "replay/memory.h"
#include "replay/parents.h"

#include <inttypes.h>

enum {
    COMPARED_BYTES = 256 << 10, /* at once, so that they are still in the cache */
    ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
};

/* The arguments of one call, and what they point to. */
struct frame {
    uint64_t words[API_MAX_ARGS];
    cl_image_desc desc;
    cl_event event;
    cl_int status;
    size_t pitches[2], origins[2][3];
    void *lists[API_MAX_ARGS]; /* to be freed */
    bool lacks_resource;
};

struct player *player_new(const struct player_options *options)
{
    struct player *player = g_new0(struct player, 1);
    player->options = *options;
    player->bindings = g_ptr_array_new_with_free_func(g_free);
    player->packed = g_byte_array_new();
    player->devices = json_array();
    memset(player->fill, options->fill, sizeof player->fill);
    return player;
}

void player_free(struct player *player)
{
    g_ptr_array_unref(player->bindings);
    g_byte_array_unref(player->packed);
    json_decref(player->devices);
    g_free(player->problem);
    g_free(player);
}

/* `bytes` is the part of the step's own that starts at `offset`. */
static void relocate(struct player *player, const struct step *step, size_t offset, char *bytes,
                     size_t size)
{
    if (!step->relocations)
        return;
    EACH_VAL(const struct relocation, one, step->relocations) {
        uint64_t address = (uintptr_t)player_handle(player, one->allocation) + one->offset;
        size_t from = MAX(one->at, offset), to = MIN(one->at + sizeof address, offset + size);
        if (from < to)
            memcpy(bytes + (from - offset), (char *)&address + (from - one->at), to - from);
    }
}

void player_content(struct player *player, const struct step *step, size_t offset, void *bytes,
                    size_t size)
{
    if (!content_read(&step->content, offset, bytes, size))
        isolated_fail("the trace is damaged where it holds the program's data");
    relocate(player, step, offset, bytes, size);
}

/* A command that was skipped has no event to wait for. */
static void *list_handles(struct player *player, const struct step *step, unsigned index,
                          struct frame *frame)
{
    const struct operand *operand = &step->operands[index];
    void **handles = frame->lists[index] = g_new(void *, operand->size);
    size_t count = 0;
    for (size_t i = 0; i < operand->size; i++)
        count += (handles[count] = player_handle(player, operand->resources[i])) != NULL;
    frame->words[api_functions[step->id].args[index].layout.count] = count;
    return count ? handles : NULL;
}

static const void *pointer_of(struct player *player, const struct step *step, unsigned index,
                              struct frame *frame)
{
    const struct operand *operand = &step->operands[index];
    struct binding *binding = operand->resource ? player_binding(player, operand->resource) : NULL;
    void *handle = binding ? binding->handle : NULL;
    frame->lacks_resource |= binding && !handle;
    switch (operand->kind) {
    case OPERAND_BYTES:
        if (!step->relocations)
            return operand->bytes;
        frame->lists[index] = g_memdup2(operand->bytes, operand->size);
        relocate(player, step, 0, frame->lists[index], operand->size);
        return frame->lists[index];
    case OPERAND_HANDLE:
        return handle ? (char *)handle + operand->number : NULL;
    case OPERAND_HANDLE_AT:
        return binding ? &binding->handle : NULL;
    case OPERAND_HANDLES:
        return list_handles(player, step, index, frame);
    case OPERAND_DEVICE:
        return player_target(player, step->context)->device;
    case OPERAND_DEVICE_AT:
        return &player_target(player, step->context)->device;
    case OPERAND_IMAGE_DESC:
        frame->desc = *(const cl_image_desc *)operand->bytes;
        frame->desc.buffer = handle;
        return &frame->desc;
    case OPERAND_EVENT:
        return &frame->event;
    case OPERAND_STATUS:
        return &frame->status;
    default:
        return &frame->pitches[operand->number];
    }
}

/* Returns the result, and leaves the status in the frame. */
static void *call(struct player *player, const struct step *step, struct frame *frame)
{
    const struct api_function *function = &api_functions[step->id];
    void *address = player_target(player, step->context)->functions[step->id];
    isolated_at_call(step->id);
    uint64_t result = invoke(step->id, address, frame->words);
    if (function->args[function->arg_count].layout.shape == SHAPE_STATUS)
        frame->status = (cl_int)result;
    else if (step->made && !result && frame->status == CL_SUCCESS)
        frame->status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return step->made && frame->status == CL_SUCCESS ? (void *)(uintptr_t)result : NULL;
}

static void *make_guarded_image(struct player *player, const struct step *step, struct frame *frame)
{
    image_bands_prepare(player, step, frame->words);
    cl_mem image = player_padded(player, step->made) ? call(player, step, frame) : NULL;
    image_bands_attach(player, step->made, image);
    return image;
}

/* Returns NULL if there is no room for the bands. */
static void *make_guarded(struct player *player, const struct step *step, struct frame frame)
{
    size_t guard = player->options.guard_bytes;
    const struct resource *made = step->made;
    struct binding *binding = player_binding(player, made);
    if (made->type == OBJECT_IMAGE)
        return make_guarded_image(player, step, &frame);
    frame.words[api_find_role(step->id, ROLE_BYTES)] += 2 * guard;
    if (resource_is_shared(made))
        return (binding->padded = call(player, step, &frame)) ? (char *)binding->padded + guard
                                                              : NULL;
    const void *content = (void *)(uintptr_t)frame.words[clCreateBuffer_host_ptr];
    frame.words[clCreateBuffer_host_ptr] = 0;
    frame.words[clCreateBuffer_flags] &= ~(uint64_t)(CL_MEM_COPY_HOST_PTR | ACCESS_FLAGS);
    if (!(binding->padded = call(player, step, &frame)))
        return NULL;
    binding->handle = PLAYER_CL(player, made, clCreateSubBuffer)(
        binding->padded, made->flags & ACCESS_FLAGS, CL_BUFFER_CREATE_TYPE_REGION,
        &(cl_buffer_region){guard, made->size}, &frame.status);
    isolated_check(frame.status, "put guard bands around a buffer");
    if (content)
        player_write(player, made, 0, made->size, content);
    return binding->handle;
}

static bool gets_guards(const struct player_options *options, const struct resource *made)
{
    if (!options->guard_bytes || made->storage != made)
        return false;
    if (made->type != OBJECT_BUFFER)
        return made->type == OBJECT_IMAGE ||
               (resource_is_shared(made) && !options->spares_allocations);
    return !options->unguarded || !g_hash_table_contains(options->unguarded, &made->serial);
}

static void *make(struct player *player, const struct step *step, struct frame *frame)
{
    const struct resource *made = step->made;
    if (made->type == OBJECT_QUEUE && player->options.is_serial) {
        PLAYER_CL(player, made, clRetainCommandQueue)(player_queue(player, made));
        return player_queue(player, made);
    }
    void *handle = NULL;
    if (gets_guards(&player->options, made))
        handle = make_guarded(player, step, *frame);
    cl_buffer_region region = {player->options.guard_bytes + made->offset, made->size};
    if (step->id == CALL_clCreateSubBuffer && made->storage->type == OBJECT_BUFFER &&
        player_padded(player, made->storage)) {
        frame->words[clCreateSubBuffer_buffer] = (uintptr_t)player_padded(player, made->storage);
        frame->words[clCreateSubBuffer_create_info] = (uintptr_t)&region;
    }
    handle = handle ? handle : call(player, step, frame);
    /* The steps are in an order that suits a plain queue too. */
    if (!handle && made->type == OBJECT_QUEUE) {
        frame->words[clCreateCommandQueue_properties] = 0;
        handle = call(player, step, frame);
    }
    return handle;
}

static void bind(struct player *player, const struct resource *resource, void *handle)
{
    struct binding *binding = player_binding(player, resource);
    binding->resource = handle ? resource : NULL;
    binding->handle = handle;
}

static bool needs_fill(struct player *player, const struct step *step)
{
    const struct resource *made = step->made;
    return made->storage == made && made->type != OBJECT_PIPE && !step->writes.memory &&
           !player->options.leaves_unfilled &&
           (player->options.fill || !player_finds_zeros(player, made));
}

/* A small buffer gets its fill as it is made, which spares a round trip to the device. */
static bool fills_at_once(struct player *player, const struct step *step, struct frame *frame)
{
    if (step->id != CALL_clCreateBuffer || step->made->size > sizeof player->fill)
        return false;
    frame->words[clCreateBuffer_flags] |= CL_MEM_COPY_HOST_PTR;
    frame->words[clCreateBuffer_host_ptr] = (uintptr_t)player->fill;
    return true;
}

static void call_and_bind(struct player *player, const struct step *step, struct frame *frame)
{
    bool fills = step->made && needs_fill(player, step) && !fills_at_once(player, step, frame);
    if (step->event && player_handle(player, step->event))
        PLAYER_CL(player, step->event, clReleaseEvent)(player_handle(player, step->event));
    if (step->made) {
        bind(player, step->made, make(player, step, frame));
        memcpy(player_binding(player, step->made)->pitches, frame->pitches, sizeof frame->pitches);
    } else {
        call(player, step, frame);
    }
    if (step->event)
        bind(player, step->event, frame->status == CL_SUCCESS ? frame->event : NULL);
    if (fills && frame->status == CL_SUCCESS)
        player_fill(player, step->made, player->options.fill);
}

/* What the player has added to a resource goes first. */
static void end(struct player *player, const struct resource *ended, struct frame *frame)
{
    struct binding *binding = player_binding(player, ended);
    if (binding->queue) {
        PLAYER_CL(player, ended, clFinish)(binding->queue);
        PLAYER_CL(player, ended, clReleaseCommandQueue)(binding->queue);
    }
    if (binding->padded && resource_is_shared(ended))
        frame->words[clSVMFree_pointer] = (uintptr_t)binding->padded;
    else if (binding->padded && ended->type == OBJECT_BUFFER)
        PLAYER_CL(player, ended, clReleaseMemObject)(binding->padded);
}

static bool report(struct player *player, const struct step *step, cl_int status)
{
    const char *function = api_functions[step->id].name;
    if (status == CL_SUCCESS || step->ended)
        return true;
    if (step->launch)
        return player_check(player, status, "launch the kernel %s (launch %" PRIu64 ")",
                            step->launch->name, step->launch->number);
    if (step->id == CALL_clCreateKernel)
        return player_check(player, status, "create the kernel %s", step->made->name);
    if (step->made && step->made->type != OBJECT_OTHER)
        return player_check(player, status, "create %s#%" PRIu64 " with %s",
                            object_type_words[step->made->type], step->made->number, function);
    return player_check(player, status, "repeat a call of %s", function);
}

/* Bytes that were not known as a handle must not be taken for one. */
static bool takes_value(struct player *player, const struct step *step, struct frame *frame)
{
    static const char zeros[sizeof(uint64_t)];
    const struct operand *value = &step->operands[clSetKernelArg_value];
    const struct target *target = player_target(player, step->context);
    cl_uint index = (cl_uint)frame->words[clSetKernelArg_index];
    cl_kernel_arg_address_qualifier space = CL_KERNEL_ARG_ADDRESS_PRIVATE;
    if (value->kind == OPERAND_BYTES && player->options.wants_argument_info &&
        target->knows_arguments)
        TARGET_CL(target, clGetKernelArgInfo)
    ((void *)(uintptr_t)frame->words[clSetKernelArg_kernel], index, CL_KERNEL_ARG_ADDRESS_QUALIFIER,
     sizeof space, &space, NULL);
    if (space != CL_KERNEL_ARG_ADDRESS_GLOBAL && space != CL_KERNEL_ARG_ADDRESS_CONSTANT)
        return true;
    if (value->size > sizeof zeros || memcmp(value->bytes, zeros, value->size) != 0)
        return player_refuse(
            player, "the kernel takes memory as argument %u, where the trace has a value", index);
    frame->words[clSetKernelArg_size] = sizeof(cl_mem);
    frame->words[clSetKernelArg_value] = 0;
    return true;
}

static bool call_with(struct player *player, const struct step *step, struct frame *frame)
{
    if (frame->lacks_resource ||
        (step->id == CALL_clWaitForEvents && !frame->words[clWaitForEvents_num_events]))
        return false;
    if (!player_target(player, step->context)->functions[step->id])
        return player_refuse(player, "the program calls %s, which this driver lacks",
                             api_functions[step->id].name);
    if (step->id == CALL_clSetKernelArg && !takes_value(player, step, frame))
        return false;
    if (step->launch)
        isolated_at_launch(step->launch->name, step->launch->number);
    if (step->ended)
        end(player, step->ended, frame);
    parents_redirect(player, step, frame->words, frame->origins);
    call_and_bind(player, step, frame);
    return report(player, step, frame->status);
}

static bool run_call(struct player *player, const struct step *step)
{
    unsigned count = api_functions[step->id].arg_count;
    struct frame frame = {0};
    for (unsigned i = 0; i < count; i++)
        frame.words[i] = step->operands[i].number;
    for (unsigned i = 0; i < count; i++)
        if (step->operands[i].kind != OPERAND_NUMBER)
            frame.words[i] = (uintptr_t)pointer_of(player, step, i, &frame);
    bool is_done = call_with(player, step, &frame);
    for (unsigned i = 0; i < count; i++)
        if (frame.lists[i])
            g_free(frame.lists[i]);
    return is_done;
}

static void *allocate(size_t size)
{
    void *bytes = malloc(MAX(size, 1));
    if (!bytes)
        isolated_fail("there is no room for %zu bytes in the host's memory", size);
    return bytes;
}

/* Where a row of a mapped image lies. The layers of a 1D array are slices, not rows. */
static char *row_at(const struct binding *mapping, size_t row)
{
    const struct picture *picture = &mapping->resource->picture;
    bool are_layers = picture->type == CL_MEM_OBJECT_IMAGE1D_ARRAY && mapping->pitches[1];
    return (char *)mapping->handle + row % picture->extent[1] * mapping->pitches[are_layers] +
           row / picture->extent[1] * mapping->pitches[1];
}

static size_t row_size(const struct memory_span *place)
{
    const struct picture *picture = &place->memory->picture;
    return picture->type ? picture->extent[0] * picture->pixel_size : place->size;
}

static bool store(struct player *player, const struct step *step)
{
    const struct binding *binding = player_binding(player, step->place.memory);
    size_t size = row_size(&step->place);
    if (!binding->handle)
        return false;
    if (!step->place.memory->picture.type)
        player_content(player, step, 0, (char *)binding->handle + step->place.offset, size);
    else
        for (size_t at = 0; at < step->place.size; at += size)
            player_content(player, step, at, row_at(binding, at / size), size);
    return true;
}

const void *player_found(struct player *player, const struct step *check)
{
    const struct binding *binding = player_binding(player, check->place.memory);
    size_t size = row_size(&check->place);
    if (!binding->handle)
        return NULL;
    if (!check->place.memory->picture.type)
        return (char *)binding->handle + check->place.offset;
    if (check->place.size > G_MAXUINT)
        isolated_fail("a mapped image of %zu bytes is too large to compare", check->place.size);
    g_byte_array_set_size(player->packed, (guint)check->place.size);
    for (size_t at = 0; at < check->place.size; at += size)
        memcpy(player->packed->data + at, row_at(binding, at / size), size);
    return player->packed->data;
}

bool player_matches_but_for(struct player *player, const struct step *check,
                            bool (*is_ignored)(uint8_t found))
{
    static uint8_t expected[COMPARED_BYTES];
    const uint8_t *found = player_found(player, check);
    for (size_t at = 0, size; at < check->place.size; at += size) {
        size = MIN(check->place.size - at, sizeof expected);
        player_content(player, check, at, expected, size);
        if (found && memcmp(expected, found + at, size) == 0)
            continue;
        for (size_t i = 0; i < size; i++)
            if (!found || !is_ignored ||
                (found[at + i] != expected[i] && !is_ignored(found[at + i])))
                return false;
    }
    return true;
}

bool player_matches(struct player *player, const struct step *check)
{
    return player_matches_but_for(player, check, NULL);
}

bool player_run(struct player *player, const struct step *step)
{
    bool is_done = true;
    if (step->launch && step->launch->number <= 1 &&
        target_is_cpu(player_target(player, step->launch->kernel)))
        isolated_watch_faults();
    if (step->kind == STEP_CALL) {
        is_done = run_call(player, step);
    } else if (step->kind == STEP_BUILD) {
        bind(player, step->made, building_build(player, step));
        is_done = player_handle(player, step->made);
    } else if (step->kind == STEP_ALLOCATE) {
        bind(player, step->made, allocate(step->made->size));
    } else if (step->kind == STEP_FREE && !step->ended->is_mapping) {
        free(player_handle(player, step->ended));
    } else if (step->kind == STEP_STORE) {
        is_done = store(player, step);
    }
    if (step->ended)
        *player_binding(player, step->ended) = (struct binding){0};
    return is_done;
}

void player_finish(struct player *player)
{
    isolated_at_call(CALL_clFinish);
    for (guint i = 0; i < player->bindings->len; i++) {
        const struct binding *binding = player->bindings->pdata[i];
        const struct resource *resource = binding->resource;
        bool is_queue = resource && resource->type == OBJECT_QUEUE && !player->options.is_serial;
        cl_command_queue queue = is_queue ? binding->handle : binding->queue;
        if (queue)
            player_check(player, PLAYER_CL(player, resource, clFinish)(queue),
                         "finish the commands");
    }
}

const struct signature *player_signature(struct player *player, const struct launch *launch)
{
    struct binding *kernel = player_binding(player, launch->kernel);
    if (kernel->signature)
        return kernel->signature;
    if (!player->signatures)
        player->signatures = signatures_new();
    struct build_spec_target target = player_build_target(player, launch->kernel);
    return kernel->signature =
               signatures_get(player->signatures, &target, launch->code.spec,
                              launch->code.source_spec, kernel->handle, launch->name);
}
