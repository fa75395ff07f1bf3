/* Spreads a queue's commands over lanes, so that none in a lane overlap. They may come in any
 * order: each lane remembers its latest spans, and takes what fits between them. */
#pragma once

#include "common/model/coverage.h"

#include <glib.h>

enum { LANES_MOST = 1024 }; /* the last takes whatever fits nowhere */

GPtrArray *lanes_new(void);

/* Returns the first lane with room, from 0. */
unsigned lanes_place(GPtrArray *lanes, struct span span);
