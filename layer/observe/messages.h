#pragma once

#include <stdbool.h>

/* While this thread is muted, what a driver tells a context's callback on it goes nowhere. */
void messages_mute(bool mutes);
