/* A word that the kernel changes at each of its ticks, a few milliseconds apart. One load tells
 * whether that long can have passed, where even the coarse clock takes forty instructions. */
#pragma once

#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* It never changes if it has not been found. */
extern INTERNAL const volatile uint32_t *jiffy;

void jiffy_find(void);
bool jiffy_is_found(void);
