/* The processes that are writing a trace. Each holds a lock on a byte of its own. */
#pragma once

#include "trace/source.h"

bool writers_exist(struct source *source);
bool writers_has_one(struct source *source, uint64_t process);

/* Whether it has one, and that is in another PID namespace than ours. */
bool writers_has_distant_one(struct source *source, uint64_t process);

/* Asks a process's writer to store all that it has. False if it is out of our reach. */
bool writers_prod(struct source *source, uint64_t process);
