/* One picture of the activity, as text or JSON. */
#pragma once

#include "cmd/top/activity.h"

#include <jansson.h>

#define VIEW_ALERT "! " /* opens a line that should stand out */

/* A blank line comes before each table's titles, and nowhere else. */
void view_print(const struct activity *activity, FILE *out, int indent, size_t most_kernels);

json_t *view_json(const struct activity *activity);

/* Redraws it until the user quits. False, after saying why, if the terminal cannot do that. */
bool screen_show(struct activity *activity, int interval_ms);
