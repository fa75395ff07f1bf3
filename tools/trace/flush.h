/* A writer is a moment behind its process. A reader waits for that moment, so that it sees every
 * call that was made before it began, and all of a process that has ended. */
#pragma once

#include "trace/source.h"

/* After a scan. Returns whether the source should be scanned again. */
bool flush_await(struct source *source);
