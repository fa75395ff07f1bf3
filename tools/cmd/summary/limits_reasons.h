/* Why a kernel is slow, in interned words. */
#pragma once

#include "cmd/summary/next_step.h"
#include "model/limits.h"

/* Sentences on why the kernel is slow and what to try; "" if nothing is known. */
const char *limits_reason(const struct limits_row *row);
void limits_offer(const struct limits *limits, struct next_step *best);
