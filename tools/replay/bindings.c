#include "replay/bindings.h"

#include "common/api/errors.h"
#include "output/safe.h"
#include "replay/isolated.h"

struct binding *player_binding(struct player *player, const struct resource *resource)
{
    while (player->bindings->len <= resource->slot)
        g_ptr_array_add(player->bindings, g_new0(struct binding, 1));
    return player->bindings->pdata[resource->slot];
}

void *player_handle(struct player *player, const struct resource *resource)
{
    return player_binding(player, resource)->handle;
}

void *player_padded(struct player *player, const struct resource *storage)
{
    return player_binding(player, storage)->padded;
}

const struct target *player_target(struct player *player, const struct resource *resource)
{
    const struct device *recorded = resource->context->device;
    struct binding *context = player_binding(player, resource->context);
    if (context->target)
        return context->target;
    context->target = target_choose(player->options.device, recorded);
    json_t *device = target_json(context->target, recorded);
    size_t known = 0, count = json_array_size(player->devices);
    while (known < count && !json_equal(json_array_get(player->devices, known), device))
        known++;
    if (known == count)
        json_array_append(player->devices, device);
    json_decref(device);
    return context->target;
}

cl_command_queue player_queue(struct player *player, const struct resource *resource)
{
    const struct target *target = player_target(player, resource);
    struct binding *context = player_binding(player, resource->context);
    cl_int status = CL_SUCCESS;
    if (!context->queue)
        context->queue =
            TARGET_CL(target, clCreateCommandQueue)(context->handle, target->device, 0, &status);
    isolated_check(status, "create a queue");
    return context->queue;
}

struct build_spec_target player_build_target(struct player *player, const struct resource *resource)
{
    const struct target *target = player_target(player, resource);
    return (struct build_spec_target){target->functions, player_handle(player, resource->context),
                                      target->device};
}

bool player_refuse(struct player *player, const char *format, ...)
{
    RAW_FORMAT(text, format);
    if (!player->options.keeps_going)
        isolated_fail("%s", text);
    g_free(player->problem);
    player->problem = g_steal_pointer(&text);
    return false;
}

bool player_check(struct player *player, cl_int status, const char *what, ...)
{
    if (status == CL_SUCCESS)
        return true;
    RAW_FORMAT(text, what);
    return player_refuse(player, "cannot %s: %s (%d)", text,
                         error_name(status) ? error_name(status) : "error", status);
}
