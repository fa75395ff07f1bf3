/* Things that the page's data holds once each, and refers to by number. Number 0 is the empty one.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

struct numbering {
    GHashTable *numbers;
    GStringChunk *keys;
    GString *json; /* the elements of an array */
};

struct numbering numbering_new(const char *empty_json);
void numbering_clear(struct numbering *numbering);

/* The number of a string, or of an array of numbers. Both may be new. */
guint numbering_text(struct numbering *numbering, const char *text);
guint numbering_array(struct numbering *numbering, const guint *numbers, size_t count);

/* A string that is safe within a script element. */
void numbering_append_string(GString *out, const char *text);
