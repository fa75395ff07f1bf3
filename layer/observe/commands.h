#ifndef OBSERVE_COMMANDS_H
#define OBSERVE_COMMANDS_H

#include "common/api/api.h"

/* Whether the function enqueues a command that can have an event. */
bool commands_is_one(enum call_id id);

#endif
