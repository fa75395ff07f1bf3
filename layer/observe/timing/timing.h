#pragma once

#include <stdbool.h>

/* Whether queues and events are to be touched at all. */
bool timing_is_on(void);
