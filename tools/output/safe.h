/* The one way by which text from a trace reaches a terminal or a file. The functions in text.h,
 * table.h, message.h and json.h call it themselves. */
#pragma once

#include <glib.h>

enum safe_for {
    SAFE_LINE,  /* a terminal: control and direction characters become escapes such as \x1b */
    SAFE_LINES, /* the same, but newlines and tabs stay, and CRLF becomes a newline */
    SAFE_DATA,  /* a format with escapes of its own, such as JSON: only valid UTF-8 is ensured */
};

/* Appends `length` bytes, or for -1 a string. Bytes that are not UTF-8, and NUL, become \xNN. */
void safe_append(GString *out, const char *text, gssize length, enum safe_for use);

/* The same as a new string. */
char *safe_copy(const char *text, enum safe_for use);

/* In a variadic function, declares `text` as its formatted arguments; the second, made safe. */
#define RAW_FORMAT(text, format)                              \
    va_list values;                                           \
    va_start(values, format);                                 \
    g_autofree char *text = g_strdup_vprintf(format, values); \
    va_end(values)
#define SAFE_FORMAT(text, format)   \
    RAW_FORMAT(raw_##text, format); \
    g_autofree char *text = safe_copy(raw_##text, SAFE_LINE)
