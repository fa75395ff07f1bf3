/* Adds bytes to a GString in line, since GLib's own calls cost more than a short word does. */
#pragma once

#include <glib.h>
#include <string.h>

/* Where up to `most` more bytes can go. line_end_at() must follow. */
static inline char *line_room(GString *line, size_t most)
{
    size_t start = line->len;
    if (G_UNLIKELY(start + most >= line->allocated_len))
        g_string_set_size(line, start + most);
    return line->str + start;
}

static inline void line_end_at(GString *line, char *end)
{
    line->len = (size_t)(end - line->str);
    *end = '\0';
}

/* Lengthens the line by `length` bytes, and returns where they go. */
static inline char *line_extend(GString *line, size_t length)
{
    size_t end = line->len + length;
    char *start = line_room(line, length);
    line->len = end;
    start[length] = '\0';
    return start;
}

static inline void line_bytes(GString *line, const char *bytes, size_t length)
{
    memcpy(line_extend(line, length), bytes, length);
}

static inline void line_text(GString *line, const char *text)
{
    line_bytes(line, text, strlen(text));
}

static inline void line_char(GString *line, char character)
{
    *line_extend(line, 1) = character;
}
