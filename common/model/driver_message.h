/* What a driver told a context's callback. */
#pragma once

#include <stdint.h>

/* Equal for two messages that differ only in numbers. */
uint64_t driver_message_likeness(const char *text);
