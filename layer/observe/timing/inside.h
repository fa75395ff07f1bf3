/* Times NVIDIA's kernels from inside. There an event costs more than a short kernel, and adds
 * several microseconds to the time that it reports. So a kernel that proves short and frequent is
 * launched as a copy that stamps its own start and end. */
#pragma once

#include "record/call.h"

/* When a context is made, and a device runs PTX: starts to follow what copies need to know. */
void inside_prepare(void);

/* For a launch or a task on such a queue. Returns whether it has let the call proceed. */
bool inside_launch(struct call *call);

/* After the original was launched instead. */
void inside_consider(struct call *call);
