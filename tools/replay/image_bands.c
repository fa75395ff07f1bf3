#include "replay/image_bands.h"

#include "trace/containers.h"

#include <sys/mman.h>

/* An overrun goes by whole rows, so there is room for it beyond the bands. It takes no memory until
 * it is written. */
enum { SLACK_BYTES = 4 << 20 };

struct room {
    char *start;
    size_t size; /* of the rows in its middle, with the gaps between them */
};

static void CL_CALLBACK free_room(G_GNUC_UNUSED cl_mem image, void *context)
{
    g_autofree struct room *room = context;
    munmap(room->start, room->size + 2 * SLACK_BYTES);
}

void image_bands_prepare(struct player *player, const struct step *step, uint64_t *words)
{
    unsigned host = api_functions[step->id].arg_count - 2; /* before the status */
    const struct resource *content = step->operands[host].resource;
    size_t size = content ? content->size : step->made->size;
    if (!target_is_cpu(player_target(player, step->made)) ||
        (content && resource_is_shared(content)) || size > SIZE_MAX / 2)
        return;
    char *start = mmap(NULL, size + 2 * SLACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return;
    madvise(start, size + 2 * SLACK_BYTES, MADV_NOHUGEPAGE);
    if (content)
        memcpy(start + SLACK_BYTES, player_handle(player, content), size);
    words[host] = (uintptr_t)(start + SLACK_BYTES);
    words[clCreateImage_flags] &= ~(uint64_t)(CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
    words[clCreateImage_flags] |= CL_MEM_USE_HOST_PTR;
    player_binding(player, step->made)->padded = NEW(room, start, .size = size);
}

void image_bands_attach(struct player *player, const struct resource *image, cl_mem handle)
{
    struct binding *binding = player_binding(player, image);
    void *room = binding->padded;
    if (room && !handle)
        free_room(NULL, g_steal_pointer(&binding->padded));
    else if (room)
        PLAYER_CL(player, image, clSetMemObjectDestructorCallback)(handle, free_room, room);
}

char *image_bands_at(struct player *player, const struct resource *image, int64_t offset)
{
    const struct room *room = player_padded(player, image);
    return room->start + SLACK_BYTES + offset + (offset < 0 ? 0 : room->size - image->size);
}
