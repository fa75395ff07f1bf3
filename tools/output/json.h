/* JSON reports, built with Jansson. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* Use these, with json_pack()'s "o", for all that comes from a trace: Jansson's own functions
 * refuse bad UTF-8 and know no unsigned numbers. NULL becomes null. */
json_t *output_json_text(const char *text);
json_t *output_json_number(uint64_t number); /* stops at the largest signed value */

/* An array with an element for each of the list's. The list of texts may be NULL. */
json_t *output_json_list(const GPtrArray *list, json_t *(*convert)(const void *item));
json_t *output_json_texts(const GPtrArray *texts);

/* Text or a number, as a member of an object. */
void output_json_set_text(json_t *object, const char *key, const char *text);
void output_json_set_number(json_t *object, const char *key, uint64_t number);

/* An object that so far holds the schema's version. */
json_t *output_json_report(void);

/* Takes over the reference. */
void output_json_print(FILE *out, json_t *report);
