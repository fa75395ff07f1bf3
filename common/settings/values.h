/* Values as people type them: in any letter case, and with blanks around them. The parsers do not
 * depend on the locale, which belongs to the traced program. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define VALUE_BLANKS " \t\r\n"

struct value_problem {
    char text[320];
};

typedef bool value_flag;
typedef const char *value_text;
typedef const char *value_path_pattern;
typedef const char *value_directory; /* absolute, so that it survives a chdir */
typedef uint64_t value_size;         /* bytes; K, M, G and T are powers of 1,024 */
typedef uint64_t value_duration;     /* nanoseconds; a bare number is seconds */
typedef uint32_t value_classes;      /* a bit for each enum api_class */
typedef uint64_t value_device_type;  /* a CL_DEVICE_TYPE_* */
typedef enum { TIMING_AUTO, TIMING_ALL, TIMING_SAMPLED, TIMING_OFF, TIMING_INSIDE } value_timing;
typedef struct {
    uint64_t first, last; /* from 1, inclusive; `last` is UINT64_MAX when open */
} value_range;

enum { VALUE_SMALLEST_SIZE = 256 << 10 };
#define VALUE_UNLIMITED UINT64_MAX

bool value_parse_flag(const char *text, value_flag *value, struct value_problem *problem);
bool value_parse_text(const char *text, value_text *value, struct value_problem *problem);
bool value_parse_path_pattern(const char *text, value_path_pattern *value,
                              struct value_problem *problem);
bool value_parse_directory(const char *text, value_directory *value, struct value_problem *problem);
bool value_parse_size(const char *text, value_size *value, struct value_problem *problem);
bool value_parse_duration(const char *text, value_duration *value, struct value_problem *problem);
bool value_parse_classes(const char *text, value_classes *value, struct value_problem *problem);
bool value_parse_device_type(const char *text, value_device_type *value,
                             struct value_problem *problem);
bool value_parse_timing(const char *text, value_timing *value, struct value_problem *problem);
bool value_parse_range(const char *text, value_range *value, struct value_problem *problem);

/* Finds the first `length` bytes of `text` among `words`, or names the nearest. */
bool value_parse_keyword(const char *text, size_t length, const char *const *words, size_t count,
                         size_t *index, struct value_problem *problem);

/* Takes away, in place, the blanks and quotes around a value. A file of variables leaves them there
 * when no shell reads it. */
void value_strip(char *text);

/* The home directory if the path opens with ~ as a shell would expand it, or else NULL. A shell
 * leaves the one in --output=~/t.oclt alone. */
const char *value_home_of(const char *path);

/* Returns what follows the digits, which is `text` itself if there are none or too many. */
const char *value_read_integer(const char *text, uint64_t *value);
const char *value_skip_blanks(const char *text);

/* The whole text as a number of bytes, however few. */
bool value_read_size(const char *text, uint64_t *value);

/* Fills in the problem, and returns false. */
__attribute__((format(printf, 2, 3))) bool value_refuse(struct value_problem *problem,
                                                        const char *format, ...);
