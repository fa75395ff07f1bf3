/* Reading a Perfetto export. */
#ifndef TESTS_SUPPORT_PERFETTO_H
#define TESTS_SUPPORT_PERFETTO_H

#include <jansson.h>

/* The file's packets. Each message is an object such as {"f8": [1200], "f11": [{...}]}, which has
 * the list of values of each field, by the field's number. */
json_t *perfetto_packets(const char *path);

#endif
