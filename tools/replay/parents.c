#include "replay/parents.h"

#include "common/api/vendors.h"

#define SIDE(call, buffer, place) CALL_##call, call##_##buffer, call##_##place

static const struct {
    enum call_id id;
    unsigned buffer, place;
} sides[] = {
    {SIDE(clEnqueueCopyImageToBuffer, dst_buffer, dst_offset)},
    {SIDE(clEnqueueCopyBufferToImage, src_buffer, src_offset)},
    {SIDE(clEnqueueCopyBufferRect, src_buffer, src_origin)},
    {SIDE(clEnqueueCopyBufferRect, dst_buffer, dst_origin)},
};

void parents_redirect(struct player *player, const struct step *step, uint64_t *words,
                      size_t origins[2][3])
{
    for (size_t i = 0; player->options.guard_bytes && i < G_N_ELEMENTS(sides); i++) {
        const struct resource *buffer =
            sides[i].id == step->id ? step->operands[sides[i].buffer].resource : NULL;
        if (!buffer || !buffer->storage || buffer->storage->type != OBJECT_BUFFER ||
            !player_padded(player, buffer->storage) ||
            !g_str_equal(player_target(player, buffer)->platform_name, VENDORS_POCL))
            continue;
        const struct operand *place = &step->operands[sides[i].place];
        size_t shift = player->options.guard_bytes + buffer->offset, *origin = origins[i % 2];
        words[sides[i].buffer] = (uintptr_t)player_padded(player, buffer->storage);
        if (step->id != CALL_clEnqueueCopyBufferRect) {
            words[sides[i].place] += shift;
        } else if (place->kind == OPERAND_BYTES && place->size >= sizeof origins[0]) {
            memcpy(origin, place->bytes, sizeof origins[0]);
            origin[0] += shift;
            words[sides[i].place] = (uintptr_t)origin;
        }
    }
}
