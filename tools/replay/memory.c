#include "replay/memory.h"

#include "replay/image_bands.h"
#include "replay/invoke.h"
#include "replay/isolated.h"

#include <inttypes.h>

enum { LARGEST_REUSED_BYTES = 32 << 20 }; /* malloc() takes anything larger from the system */

static const size_t origin[3];

/* The buffer or the allocation to go through, with `offset` moved to suit it. */
static void *locate(struct player *player, const struct resource *memory, int64_t *offset)
{
    const struct binding *storage = player_binding(player, memory->storage);
    if (!storage->padded || resource_is_shared(memory->storage) != resource_is_shared(memory))
        return player_handle(player, memory);
    *offset += (int64_t)(player->options.guard_bytes + memory->offset);
    return storage->padded;
}

static void move_band(struct player *player, char *band, const struct resource *image, size_t size,
                      const void *bytes, bool writes)
{
    player_check(player, PLAYER_CL(player, image, clFinish)(player_queue(player, image)),
                 "finish the commands");
    memcpy(writes ? band : (char *)bytes, writes ? bytes : band, size);
}

static void move(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                 const void *bytes, bool writes, bool blocks)
{
    if (memory->type == OBJECT_IMAGE && offset) {
        move_band(player, image_bands_at(player, memory, offset), memory, size, bytes, writes);
        return;
    }
    uint64_t queue = (uintptr_t)player_queue(player, memory), host = (uintptr_t)bytes;
    bool is_image = memory->type == OBJECT_IMAGE;
    uint64_t handle =
        (uintptr_t)(is_image ? player_handle(player, memory) : locate(player, memory, &offset));
    uint64_t address = handle + (uint64_t)offset;
    const uint64_t for_image[API_MAX_ARGS] = {
        queue, handle, blocks, (uintptr_t)origin, (uintptr_t)memory->picture.extent, 0, 0, host};
    const uint64_t for_buffer[API_MAX_ARGS] = {queue, handle, blocks, (uint64_t)offset, size, host};
    const uint64_t for_shared[API_MAX_ARGS] = {queue, blocks, writes ? address : host,
                                               writes ? host : address, size};
    enum call_id id = step_transfer_call(memory, writes);
    if (!handle || !size)
        return;
    isolated_at_call(id);
    uint64_t status = invoke(id, player_target(player, memory)->functions[id],
                             resource_is_shared(memory) ? for_shared
                             : is_image                 ? for_image
                                                        : for_buffer);
    player_check(player, (cl_int)status, "%s %s#%" PRIu64, writes ? "write" : "read",
                 object_type_words[memory->type], memory->number);
}

void player_read(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                 void *bytes)
{
    move(player, memory, offset, size, bytes, false, true);
}

void player_read_later(struct player *player, const struct resource *memory, int64_t offset,
                       size_t size, void *bytes)
{
    move(player, memory, offset, size, bytes, false, false);
}

bool player_look(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                 player_looker *look, void *context)
{
    const struct target *target = player_target(player, memory);
    if (memory->type != OBJECT_BUFFER || !target_is_cpu(target) ||
        memory->storage->type != OBJECT_BUFFER)
        return false;
    cl_command_queue queue = player_queue(player, memory);
    cl_mem buffer = locate(player, memory, &offset);
    isolated_at_call(CALL_clEnqueueMapBuffer);
    void *bytes = TARGET_CL(target, clEnqueueMapBuffer)(queue, buffer, CL_TRUE, CL_MAP_READ,
                                                        (size_t)offset, size, 0, NULL, NULL, NULL);
    if (!bytes)
        return false;
    look(context, bytes, 0, size);
    return player_check(
        player, TARGET_CL(target, clEnqueueUnmapMemObject)(queue, buffer, bytes, 0, NULL, NULL),
        "unmap a buffer");
}

void player_write(struct player *player, const struct resource *memory, int64_t offset, size_t size,
                  const void *bytes)
{
    move(player, memory, offset, size, bytes, true, true);
    /* A blocking write may return as soon as the driver has a copy, as Intel's does. */
    player_check(player, PLAYER_CL(player, memory, clFinish)(player_queue(player, memory)),
                 "finish a write");
}

bool player_finds_zeros(struct player *player, const struct resource *storage)
{
    return storage->size > LARGEST_REUSED_BYTES && target_is_cpu(player_target(player, storage));
}

/* So that the bytes need not cross a bus. */
static bool fills_itself(struct player *player, const struct resource *memory, uint8_t byte)
{
    const struct target *target = player_target(player, memory);
    if (memory->type != OBJECT_BUFFER || target_is_cpu(target) || !target->knows_arguments)
        return false;
    cl_command_queue queue = player_queue(player, memory);
    return !TARGET_CL(target, clEnqueueFillBuffer)(queue, player_handle(player, memory), &byte, 1,
                                                   0, memory->size, 0, NULL, NULL) &&
           !TARGET_CL(target, clFinish)(queue);
}

void player_fill(struct player *player, const struct resource *memory, uint8_t byte)
{
    if (memory->size > CONTENT_PIECE_BYTES && fills_itself(player, memory, byte))
        return;
    size_t piece =
        memory->type == OBJECT_IMAGE ? memory->size : MIN(memory->size, CONTENT_PIECE_BYTES);
    void *bytes = g_try_malloc(piece);
    if (piece && !bytes)
        isolated_fail("there is no room for %zu bytes in the host's memory", piece);
    if (piece)
        memset(bytes, byte, piece);
    for (size_t at = 0; at < memory->size; at += piece)
        player_write(player, memory, (int64_t)at, MIN(piece, memory->size - at), bytes);
    g_free(bytes);
}
