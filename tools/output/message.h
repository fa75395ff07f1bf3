/* Single lines on stderr, each opening with "ocltrace: ". They are made safe, and never wrapped. */
#pragma once

#include <glib.h>

G_GNUC_PRINTF(1, 2) void message_note(const char *format, ...);
G_GNUC_PRINTF(1, 2) void message_warning(const char *format, ...);
G_GNUC_PRINTF(1, 2) void message_error(const char *format, ...);

/* Call often, with a share from 0 to 1. It shows on a terminal once a second has passed. */
void message_progress(double done);
void message_progress_end(void);
