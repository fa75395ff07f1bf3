#ifndef OBSERVE_TIMING_TIMING_H
#define OBSERVE_TIMING_TIMING_H

#include <stdbool.h>

/* Whether queues and events are to be touched at all. */
bool timing_is_on(void);

#endif
