/* JSON reports, built with Jansson. */
#pragma once

#include "trace/containers.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Use these, with json_pack()'s "o", for all that comes from a trace: Jansson's own functions
 * refuse bad UTF-8 and know no unsigned numbers. NULL becomes null. */
json_t *output_json_text(const char *text);
json_t *output_json_number(uint64_t number); /* stops at the largest signed value */

/* An array of what `element` gives for each `item` of a GPtrArray. */
#define JSON_LIST(type, item, list, element)              \
    ({                                                    \
        json_t *item##_array = json_array();              \
        EACH_PTR(const type, item, list)                  \
            json_array_append_new(item##_array, element); \
        item##_array;                                     \
    })

/* The list may be NULL. */
json_t *output_json_texts(const GPtrArray *texts);

void output_json_set_text(json_t *object, const char *key, const char *text);

/* A member of an object, or else "" and 0. */
const char *output_json_text_at(const json_t *object, const char *key);
uint64_t output_json_number_at(const json_t *object, const char *key);

/* Objects, member by member. A value's C type decides its form; a plain int, which may as well be a
 * condition, needs a cast. A json_t is taken over, and a NULL one is left out.
 *
 *     return JSON_NEW(MEMBER("kernel", row->name), FIELD(row, total_ns));
 */
#define JSON_NEW(...) JSON_ADD(json_object(), __VA_ARGS__)
#define JSON_ADD(object, ...) output_json_add(object, (struct json_member[]){__VA_ARGS__, {0}})
#define FIELD(row, name) MEMBER(#name, (row)->name)
#define MEMBER(key, value) ((struct json_member){key, JSON_CONVERTER(value)(value)})
/* clang-format off */
#define JSON_CONVERTER(value)                                                    \
    _Generic(value, json_t *: output_json_same, bool: output_json_flag,          \
             char *: output_json_text, const char *: output_json_text,           \
             double: json_real, int64_t: json_integer,                           \
             unsigned: output_json_number, unsigned long: output_json_number,    \
             unsigned long long: output_json_number)
/* clang-format on */

struct json_member {
    const char *key;
    json_t *value;
};

json_t *output_json_add(json_t *object, const struct json_member *members);
json_t *output_json_same(json_t *value);
json_t *output_json_flag(bool flag);

/* An object that so far holds the schema's version. */
json_t *output_json_report(void);

/* Takes over the reference. */
void output_json_print(FILE *out, json_t *report);

/* The same for a report that ends with long lists. Their elements are printed and freed one by one,
 * since in memory they would take many times the room of their text. */
struct json_stream {
    FILE *out;
    bool is_in_list, has_element;
};
struct json_stream output_json_begin(FILE *out, json_t *report); /* which has a member */
void output_json_open_list(struct json_stream *stream, const char *key);
void output_json_put(struct json_stream *stream, json_t *element);
void output_json_end(struct json_stream *stream);
