/* One thread that hangs while others work. Threads of a healthy program often wait for each other,
 * so this asks for more than a hang of the whole process does. */
#pragma once

#include "model/ending/inquiry.h"

/* From the calls that the threads are in, which any walk tells. */
bool straggler_may_be_in_call(const struct inquiry *self, const struct walk *walk);

/* If there is one, the ending tells of it. */
void straggler_find(struct inquiry *self);
