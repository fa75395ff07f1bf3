#include "common/model/work.h"

#include <stdlib.h>
#include <string.h>

size_t work_launch_count(const struct work *work)
{
    return work->replayed ? work->replayed->list.count : work->kind == WORK_KERNEL;
}

struct work_launch work_launch(const struct work *work, size_t index)
{
    if (work->replayed)
        return ARRAY_AT(&work->replayed->list, struct work_launch, index);
    return (struct work_launch){work->kernel, 1, work->kernel_id};
}

void work_launches_unref(struct work_launches *launches)
{
    if (launches && --launches->references == 0) {
        array_clear(&launches->list);
        free(launches);
    }
}

bool work_is_enqueue(const struct ocltrace_function *function)
{
    return strncmp(function->name, WORK_FUNCTION_PREFIX, strlen(WORK_FUNCTION_PREFIX)) == 0;
}

const char *work_direction_word(enum work_direction direction)
{
    static const char *const words[DIRECTION_COUNT] = {
        [DIRECTION_NONE] = "",
        [DIRECTION_TO_DEVICE] = "host-to-device",
        [DIRECTION_TO_HOST] = "device-to-host",
        [DIRECTION_ON_DEVICE] = "device-to-device",
        [DIRECTION_ON_HOST] = "host-to-host",
        [DIRECTION_FILL] = "fill",
        [DIRECTION_MAP] = "map",
        [DIRECTION_UNMAP] = "unmap",
        [DIRECTION_MIGRATE] = "migrate",
    };
    return words[direction];
}

const char *work_outcome_word(enum work_outcome outcome)
{
    static const char *const words[WORK_OUTCOME_COUNT] = {
        [WORK_PENDING] = "pending",     [WORK_TIMED] = "timed",   [WORK_UNTIMED] = "untimed",
        [WORK_UNWATCHED] = "unwatched", [WORK_FAILED] = "failed", [WORK_UNFINISHED] = "unfinished",
    };
    return words[outcome];
}
