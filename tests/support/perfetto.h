/* Reading a Perfetto export. */
#pragma once

#include <jansson.h>

/* The file's packets. Each message is an object such as {"f8": [1200], "f11": [{...}]}, which has
 * the list of values of each field, by the field's number. */
json_t *perfetto_packets(const char *path);
