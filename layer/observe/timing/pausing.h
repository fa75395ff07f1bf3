/* Where the driver allows it, a queue has profiling only for the commands that get our event. */
#pragma once

#include "state/queues.h"

/* Before a command that gets none. Profiling stays on while another thread needs it. */
void pausing_pause(struct queue *queue);

/* Around the enqueue of a command that gets one. */
void pausing_hold_off(struct queue *queue);
void pausing_allow(struct queue *queue);
