#include "output/line.h"

#include "output/safe.h"

#include <jansson.h>
#include <math.h>
#include <stdbool.h>

static const char hex_digits[] = "0123456789abcdef";

#define TEN_PAIRS(tens) \
    tens "0" tens "1" tens "2" tens "3" tens "4" tens "5" tens "6" tens "7" tens "8" tens "9"

static unsigned count_digits(uint64_t number)
{
    static const uint64_t powers[] = {1,
                                      10,
                                      100,
                                      1000,
                                      10000,
                                      100000,
                                      1000000,
                                      10000000,
                                      100000000,
                                      1000000000,
                                      10000000000,
                                      100000000000,
                                      1000000000000,
                                      10000000000000,
                                      100000000000000,
                                      1000000000000000,
                                      10000000000000000,
                                      100000000000000000,
                                      1000000000000000000,
                                      10000000000000000000U};
    unsigned least = (unsigned)(64 - __builtin_clzll(number | 1)) * 1233 >> 12; /* log10(2) */
    return least + ((number | 1) >= powers[least]);
}

void line_digits(GString *line, uint64_t number, unsigned least_digits)
{

    static const char pairs[] = TEN_PAIRS("0") TEN_PAIRS("1") TEN_PAIRS("2") TEN_PAIRS("3")
        TEN_PAIRS("4") TEN_PAIRS("5") TEN_PAIRS("6") TEN_PAIRS("7") TEN_PAIRS("8") TEN_PAIRS("9");
    unsigned count = MAX(count_digits(number), least_digits);
    char *digits = line_extend(line, count);
    for (; count >= 2; number /= 100)
        memcpy(digits + (count -= 2), pairs + 2 * (number % 100), 2);
    if (count)
        *digits = (char)('0' + number);
}

/* Writes the sign, if there is one, and returns what is left. */
static uint64_t take_sign(GString *line, int64_t number)
{
    if (number >= 0)
        return (uint64_t)number;
    line_char(line, '-');
    return -(uint64_t)number;
}

void line_signed(GString *line, int64_t number)
{
    line_unsigned(line, take_sign(line, number));
}

void line_hex(GString *line, uint64_t number)
{
    unsigned count = (g_bit_storage(number) + 3) / 4;
    line_text(line, "0x");
    for (char *digits = line_extend(line, count); count; number >>= 4)
        digits[--count] = hex_digits[number & 0xf];
}

void line_hex_bytes(GString *line, const unsigned char *bytes, size_t count)
{
    char *digits = line_extend(line, 2 * count);
    for (size_t i = 0; i < count; i++) {
        *digits++ = hex_digits[bytes[i] >> 4];
        *digits++ = hex_digits[bytes[i] & 0xf];
    }
}

void line_real(GString *line, double number)
{
    if (number < 0)
        line_char(line, '-');
    double size = fabs(number);
    uint64_t scale = 10;
    unsigned decimals = 1;
    for (; size * (double)scale < 1e6; scale *= 10)
        decimals++;
    uint64_t digits = (uint64_t)llround(size * (double)scale);
    for (; decimals > 1 && digits % 10 == 0; digits /= 10, scale /= 10)
        decimals--;
    line_unsigned(line, digits / scale);
    line_char(line, '.');
    line_digits(line, digits % scale, decimals);
}

void line_duration(GString *line, uint64_t ns)
{
    static const char *const units[] = {" us", " ms", " s"};
    if (ns < 1000) {
        line_unsigned(line, ns);
        line_text(line, " ns");
        return;
    }
    size_t unit = 0;
    uint64_t hundredths = ns / 10;
    for (; hundredths >= 99995 && unit + 1 < G_N_ELEMENTS(units); unit++)
        hundredths /= 1000;
    uint64_t tenths = (hundredths + 5) / 10;
    line_unsigned(line, tenths / 10);
    line_char(line, '.');
    line_unsigned(line, tenths % 10);
    line_text(line, units[unit]);
}

void line_seconds(GString *line, int64_t ns)
{
    uint64_t us = take_sign(line, ns / 1000);
    line_unsigned(line, us / 1000000);
    line_char(line, '.');
    line_digits(line, us % 1000000, 6);
}

static bool needs_backslash(char character)
{
    return character == '"' || character == '\\';
}

void line_quoted(GString *line, const char *text, size_t length)
{
    line_char(line, '"');
    size_t start = 0;
    for (size_t i = 0; i < length; i++) {
        if (needs_backslash(text[i])) {
            safe_append(line, text + start, (gssize)(i - start), SAFE_LINE);
            line_char(line, '\\');
            start = i;
        }
    }
    safe_append(line, text + start, (gssize)(length - start), SAFE_LINE);
    line_char(line, '"');
}

int line_json_piece(const char *piece, size_t length, void *line)
{
    if (length == 1)
        line_char(line, *piece);
    else
        line_bytes(line, piece, length);
    return 0;
}

bool line_json_plain(GString *line, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] < ' ' || text[i] > '~' || needs_backslash(text[i]))
            return false;
    char *quoted = line_extend(line, length + 2);
    quoted[0] = quoted[length + 1] = '"';
    memcpy(quoted + 1, text, length);
    return true;
}

void line_json_string(GString *line, const char *text, size_t length)
{
    if (line_json_plain(line, text, length))
        return;
    /* JSON lets DEL through as it is, and a terminal should not get it. */
    g_autoptr(GString) valid = g_string_new(NULL);
    safe_append(valid, text, (gssize)length, SAFE_DATA);
    g_auto(GStrv) pieces = g_strsplit(valid->str, "\x7f", -1);
    g_autofree char *printable = g_strjoinv("\\x7f", pieces);
    json_t *string = json_string(printable);
    json_dump_callback(string, line_json_piece, line, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(string);
}

void line_json_number(GString *line, uint64_t number)
{
    if (number > INT64_MAX)
        line_char(line, '"');
    line_unsigned(line, number);
    if (number > INT64_MAX)
        line_char(line, '"');
}

void line_size(GString *line, const uint64_t *sizes, unsigned dimensions)
{
    for (unsigned i = 0; i < dimensions; i++) {
        if (i)
            line_char(line, 'x');
        line_unsigned(line, sizes[i]);
    }
}
