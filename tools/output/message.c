#include "output/message.h"

#include "output/safe.h"

#include <unistd.h>

enum { PROGRESS_DELAY_US = 1000000, PROGRESS_PERIOD_US = 200000 };

static gint64 progress_due_us; /* 0 between reads */
static bool progress_showing;

static void erase_progress(void)
{
    if (progress_showing)
        fputs("\r\33[K", stderr);
    progress_showing = false;
}

void message_progress(double done)
{
    gint64 now_us = g_get_monotonic_time();
    if (!progress_due_us)
        progress_due_us = now_us + PROGRESS_DELAY_US;
    if (now_us < progress_due_us)
        return;
    progress_due_us = now_us + PROGRESS_PERIOD_US;
    progress_showing = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    if (progress_showing)
        fprintf(stderr, "\rocltrace: reading, %.0f%%", 100 * CLAMP(done, 0, 1));
}

void message_progress_end(void)
{
    erase_progress();
    progress_due_us = 0;
}

void message_print(enum text_style style, const char *label, const char *format, ...)
{
    SAFE_FORMAT(text, format);
    erase_progress();
    fflush(stdout);
    fprintf(stderr, "%socltrace: %s%s%s\n", text_colour(stderr, style), label,
            text_colour(stderr, TEXT_PLAIN), text);
}
