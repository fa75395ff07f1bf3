#include "host/injection.h"

#include "host/library.h"

#include <glib.h>
#include <unistd.h>

/* Another copy of the library would record every call a second time. */
static GPtrArray *entries_of_others(char **environment, const char *name, const char *separators)
{
    const char *value = g_environ_getenv(environment, name);
    g_auto(GStrv) entries = g_strsplit_set(value ? value : "", separators, -1);
    GPtrArray *kept = g_ptr_array_new_with_free_func(g_free);
    for (char **entry = entries; *entry; entry++)
        if (**entry && !g_str_equal(basename(*entry), LIBRARY_NAME))
            g_ptr_array_add(kept, g_strdup(*entry));
    return kept;
}

static char **set_list(char **environment, const char *name, GPtrArray *entries)
{
    g_ptr_array_add(entries, NULL);
    g_autofree char *value = g_strjoinv(":", (char **)entries->pdata);
    return g_environ_setenv(environment, name, value, TRUE);
}

/* AddressSanitizer refuses to start behind any preloaded library, although it works behind one
 * that replaces none of its functions. The user's own options follow, and so win. */
static char **allow_sanitizer(char **environment)
{
    const char *own = g_environ_getenv(environment, "ASAN_OPTIONS");
    g_autofree char *options =
        g_strconcat("verify_asan_link_order=0", own && *own ? ":" : NULL, own, NULL);
    return g_environ_setenv(environment, "ASAN_OPTIONS", options, TRUE);
}

/* Where there is a 32-bit library, the dynamic linker chooses one that fits each program. */
static char *for_every_width(const char *library)
{
    g_autofree char *directory = g_path_get_dirname(library);
    if (!library_has_32_bit(library))
        return g_strdup(library);
    return g_strconcat(directory, "/ocltrace-arch/$PLATFORM/" LIBRARY_NAME, NULL);
}

/* Last, so that the user's own libraries keep their precedence; but a loader would hide us. */
static gint place_among(const GPtrArray *preloads)
{
    guint place = 0;
    while (place < preloads->len &&
           !g_str_has_prefix(basename(preloads->pdata[place]), "libOpenCL"))
        place++;
    return (gint)place;
}

char **injection_add(char **environment, const char *library)
{
    g_autofree char *entry = for_every_width(library);

    g_autoptr(GPtrArray) preloads = entries_of_others(environment, "LD_PRELOAD", " :");
    g_ptr_array_insert(preloads, place_among(preloads), g_strdup(entry));
    environment = set_list(environment, "LD_PRELOAD", preloads);

    /* First, because most loaders cut this variable at its first colon for child processes. */
    g_autoptr(GPtrArray) layers = entries_of_others(environment, "OPENCL_LAYERS", ":");
    g_ptr_array_insert(layers, 0, g_strdup(entry));
    return allow_sanitizer(set_list(environment, "OPENCL_LAYERS", layers));
}
