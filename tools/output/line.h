/* Appends to a GString without printf, which would take most of a dump's time. */
#pragma once

#include "output/append.h"
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Pads with zeros to `least_digits`. */
void line_digits(GString *line, uint64_t number, unsigned least_digits);

static inline void line_unsigned(GString *line, uint64_t number)
{
    if (number < 10)
        line_char(line, (char)('0' + number));
    else
        line_digits(line, number, 1);
}

void line_signed(GString *line, int64_t number);
void line_hex(GString *line, uint64_t number); /* with 0x */
void line_hex_bytes(GString *line, const unsigned char *bytes, size_t count);

/* To seven digits, with a point and no exponent. The size must lie between 1e-9 and 1e12. */
void line_real(GString *line, double number);

void line_duration(GString *line, uint64_t ns); /* 870 ns, 4.1 us, 12.3 s */
void line_seconds(GString *line, int64_t ns);   /* 0.001234 */

void line_size(GString *line, const uint64_t *sizes, unsigned dimensions); /* 1024x768 */

/* Text from a trace, in double quotes and with its special characters escaped. */
void line_quoted(GString *line, const char *text, size_t length);
void line_json_string(GString *line, const char *text, size_t length);

/* "key": and a space, for a key that needs no escapes. */
static inline void line_json_key(GString *line, const char *key, size_t length)
{
    char *text = line_extend(line, length + strlen("\"\": "));
    *text++ = '"';
    text[length] = '"';
    text[length + 1] = ':';
    text[length + 2] = ' ';
    memcpy(text, key, length);
}

/* The same, but it adds nothing and returns false if the text would need an escape. */
bool line_json_plain(GString *line, const char *text, size_t length);

/* For json_dump_callback(), whose pieces are too small for stdio to take quickly. */
int line_json_piece(const char *piece, size_t length, void *line);

/* A number past the largest signed one is a string, since many JSON parsers refuse it. */
void line_json_number(GString *line, uint64_t number);
