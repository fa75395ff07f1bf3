/* Single lines on stderr, each opening with "ocltrace: ". They are made safe, and never wrapped. */
#pragma once

#include "output/text.h"

#define message_note(...) message_print(TEXT_PLAIN, "", __VA_ARGS__)
#define message_warning(...) message_print(TEXT_WARNING, "warning: ", __VA_ARGS__)
#define message_error(...) message_print(TEXT_BAD, "", __VA_ARGS__)
G_GNUC_PRINTF(3, 4)
void message_print(enum text_style style, const char *label, const char *format, ...);

/* Call often, with a share from 0 to 1. It shows on a terminal once a second has passed. */
void message_progress(double done);
void message_progress_end(void);
