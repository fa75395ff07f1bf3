#pragma once

#include "os/compiler.h"

#include <stdbool.h>

extern INTERNAL THREAD_LOCAL bool messages_are_muted;

/* While this thread is muted, what a driver tells a context's callback on it goes nowhere. */
static inline void messages_mute(bool mutes)
{
    messages_are_muted = mutes;
}
