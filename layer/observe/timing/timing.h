#ifndef OBSERVE_TIMING_TIMING_H
#define OBSERVE_TIMING_TIMING_H

#include <stdbool.h>
#include <stdint.h>

/* Whether queues and events are to be touched at all. */
bool timing_is_on(void);

/* The newest command id. Every command up to it is with the driver already. */
uint64_t timing_last_command(void);

#endif
