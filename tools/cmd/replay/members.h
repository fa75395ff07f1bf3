/* Reading the JSON that a replay's process has sent. A member that is missing reads as nothing. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Loops over an array. `break` does not leave it. */
#define EACH_JSON(item, array)                                                           \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++) \
        for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline uint64_t number_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static inline double real_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline bool holds(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static inline bool has_cause(const json_t *mismatch, const char *cause)
{
    return strcmp(text_at(mismatch, "cause"), cause) == 0;
}
