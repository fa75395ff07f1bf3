#include "output/demangle.h"

#include "trace/string_hash.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

/* A name can refer to its own parts, and so grow exponentially. */
enum { LONGEST_NAME = 2000 };

struct expansion {
    char text[LONGEST_NAME + 1];
    size_t length;
    jmp_buf too_long;
};

static void add_piece(const char *piece, size_t length, void *context)
{
    struct expansion *expansion = context;
    if (length > LONGEST_NAME - expansion->length)
        longjmp(expansion->too_long, 1);
    memcpy(expansion->text + expansion->length, piece, length);
    expansion->length += length;
    expansion->text[expansion->length] = '\0';
}

/* This form of the demangler allocates nothing, so it can be left at any point. */
static bool expand(struct expansion *expansion, const char *name, int options)
{
    expansion->length = 0;
    if (setjmp(expansion->too_long))
        return false;
    return cplus_demangle_v3_callback(name, options, add_piece, expansion) && expansion->length;
}

const char *demangle_function(const char *name)
{
    struct expansion expansion;
    return string_intern(expand(&expansion, name, DMGL_NO_OPTS) ? expansion.text : name);
}

/* SYCL names a kernel after a type, which is mostly declared in the lambda that submits it. Its
 * number tells that lambda from others, and its signature is always the same. */
static const char *shorten(const char *name)
{
    static const char type_name[] = "typeinfo name for ";
    static GRegex *submitter;
    if (!submitter)
        submitter = g_regex_new("\\([\\w:]*handler&\\)(#\\d+})::operator\\(\\)\\([\\w:]*handler&\\)"
                                "(?: const)?",
                                G_REGEX_RAW, 0, NULL);
    name += g_str_has_prefix(name, type_name) ? strlen(type_name) : 0;
    g_autofree char *shorter = g_regex_replace(submitter, name, -1, 0, "\\1", 0, NULL);
    return string_intern(shorter ? shorter : name);
}

const char *demangle_mangled(const char *name)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(string_hash, g_str_equal);
    const char *readable = g_hash_table_lookup(known, name);
    if (!readable) {
        struct expansion expansion;
        name = string_intern(name);
        readable = expand(&expansion, name, DMGL_PARAMS) ? shorten(expansion.text) : name;
        g_hash_table_insert(known, (void *)name, (void *)readable);
    }
    return readable;
}

static bool is_in_name(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static bool stands_alone(const char *text, const char *start, const char *end)
{
    bool is_selector = *end == '=' || (*end == ':' && g_ascii_isdigit(end[1]));
    return !is_selector && (start == text || strchr(" \n`'(", start[-1]));
}

char *demangle_words(char *text)
{
    const char *rest = text, *start = strstr(text, "_Z");
    if (!start)
        return text;
    GString *out = g_string_new(NULL);
    for (; start; start = strstr(rest, "_Z")) {
        const char *end = start;
        while (is_in_name(*end))
            end++;
        g_autofree char *word = g_strndup(start, (gsize)(end - start));
        g_string_append_len(out, rest, start - rest);
        g_string_append(out, stands_alone(text, start, end) ? demangle(word) : word);
        rest = end;
    }
    g_string_append(out, rest);
    g_free(text);
    return g_string_free(out, FALSE);
}
