/* Looking things up in JSON. A path is a printf format whose steps are separated by slashes: a key,
 * an index, or KEY=VALUE for an array's first element that has that value.
 *
 *     jq_int(summary, "kernels/name=%s/launches", name)
 *     jq_bool(summary, "processes/0/complete")
 *     jq_find(audit, "findings/id=no-kernels")
 *
 * All but jq_find() fail the test if there is no such value, or it has another type. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

json_t *jq_parse(const char *text);
json_t *jq_parse_lines(const char *text); /* JSON Lines, as an array */

G_GNUC_PRINTF(2, 3) json_t *jq_find(json_t *root, const char *path, ...); /* or NULL */
G_GNUC_PRINTF(2, 3) json_t *jq_get(json_t *root, const char *path, ...);
G_GNUC_PRINTF(2, 3) json_int_t jq_int(json_t *root, const char *path, ...);
G_GNUC_PRINTF(2, 3) double jq_number(json_t *root, const char *path, ...);
G_GNUC_PRINTF(2, 3) bool jq_bool(json_t *root, const char *path, ...);
G_GNUC_PRINTF(2, 3) const char *jq_text(json_t *root, const char *path, ...);
G_GNUC_PRINTF(2, 3) size_t jq_length(json_t *root, const char *path, ...); /* of an array */

/* Adds up one integer of each element: jq_sum(summary, "kernels", "launches"). */
json_int_t jq_sum(json_t *root, const char *array_path, const char *key);

/* For a failure's message. */
const char *jq_show(const json_t *value);
