/* Hashes for text that a trace chooses. Names that collide under g_str_hash(), which
 * g_intern_string() uses too, are easy to make. */
#pragma once

#include <glib.h>

guint string_hash(gconstpointer text);

/* A copy that is never freed, and is the same pointer for equal text. NULL stays NULL. */
const char *string_intern(const char *text);
