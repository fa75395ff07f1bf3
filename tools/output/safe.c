#include "output/safe.h"
#include "output/append.h"

#include <stdbool.h>

static bool steers_terminal(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static void append_escape(GString *out, gunichar character)
{
    if (character == '\n' || character == '\t' || character == '\r')
        g_string_append(out, character == '\n' ? "\\n" : character == '\t' ? "\\t" : "\\r");
    else
        g_string_append_printf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
}

/* Returns how many bytes it used. */
static gssize append_unusual(GString *out, const char *text, gssize left, enum safe_for use)
{
    gunichar character = g_utf8_get_char_validated(text, left);
    if (character > 0x10ffff || !character) {
        g_string_append_printf(out, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    gssize length = g_utf8_next_char(text) - text;
    bool is_layout = use == SAFE_LINES && (character == '\n' || character == '\t');
    if (use == SAFE_DATA || is_layout || !steers_terminal(character))
        g_string_append_len(out, text, length);
    else if (!(use == SAFE_LINES && character == '\r' && left > 1 && text[1] == '\n'))
        append_escape(out, character);
    return length;
}

void safe_append(GString *out, const char *text, gssize length, enum safe_for use)
{
    const char *end = text + (length < 0 ? (gssize)strlen(text) : length);
    while (text < end) {
        const char *plain = text;
        while (text < end && *text >= ' ' && *text <= '~')
            text++;
        line_bytes(out, plain, (size_t)(text - plain));
        if (text < end)
            text += append_unusual(out, text, end - text, use);
    }
}

char *safe_copy(const char *text, enum safe_for use)
{
    GString *copy = g_string_new(NULL);
    safe_append(copy, text, -1, use);
    return g_string_free(copy, FALSE);
}
