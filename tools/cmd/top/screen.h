/* The view on a terminal, redrawn until the user quits. */
#pragma once

#include "cmd/top/activity.h"

/* False, after saying why, if the terminal cannot do it. */
bool screen_show(struct activity *activity, int interval_ms);
