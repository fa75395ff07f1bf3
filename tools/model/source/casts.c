#include "model/source/casts.h"

enum { MOST_TYPE_TOKENS = 8, MOST_STEPS = 16 };

static bool is_writable_pointer(const struct token *open)
{
    if (*open->text != '(' || open->span < 3 || open->span > MOST_TYPE_TOKENS ||
        tokens_is(open - 1, "sizeof"))
        return false;
    bool is_pointer = false;
    for (const struct token *at = open + 1; at < open + open->span; at++) {
        if (tokens_is(at, "*"))
            is_pointer = true;
        else if (is_pointer ? !tokens_is(at, "const restrict volatile")
                            : !tokens_is_name(at) ||
                                  tokens_is(at, "const constant __constant local __local"))
            return false;
    }
    return is_pointer && !tokens_is(open + open->span + 1, "; { , )"); /* as after a prototype */
}

static bool is_any_cast(const struct token *open)
{
    const struct token *next = open + open->span + 1;
    return tokens_is(open, "(") && (tokens_is_name(next) || tokens_is(next, "(") ||
                                    (tokens_is(next, "&") && tokens_is(next - 2, "*")));
}

struct cast casts_at(const struct token *open)
{
    if (!is_writable_pointer(open))
        return (struct cast){0};
    const struct token *first = open + open->span + 1, *last = first;
    for (int i = 0; i < MOST_STEPS && (tokens_is(last, "&") || is_any_cast(last)); i++)
        last += last->span + 1;
    last += last->span;
    for (int i = 0; i < MOST_STEPS && tokens_is(last + 1, "( ["); i++)
        last += last[1].span + 1;
    return (struct cast){first, last};
}

/* A directive becomes a statement of its own. */
static char *with_macros_as_code(const char *source)
{
    GString *text = g_string_new(NULL);
    for (const char *at = source, *end; *at; at = end + (*end != 0)) {
        end = tokens_past_line(at);
        const char *start = at + strspn(at, " \t");
        bool is_directive = *start == '#';
        if (is_directive && !g_str_has_prefix(start + 1 + strspn(start + 1, " \t"), "define"))
            continue;
        for (; at < end; at++)
            g_string_append_c(text, *at == '#' ? ' ' : *at);
        g_string_append(text, is_directive ? "\n;\n" : "\n");
    }
    return g_string_free(text, FALSE);
}

bool casts_are_outside_kernels(const char *source)
{
    g_autofree char *text = with_macros_as_code(source);
    g_autoptr(GArray) tokens = tokens_of(text);
    bool is_in_kernel = false;
    for (const struct token *at = &g_array_index(tokens, struct token, TOKENS_PADDING); at->length;
         at++) {
        if (is_writable_pointer(at))
            return true;
        is_in_kernel = tokens_is(at, "kernel __kernel") || (is_in_kernel && !tokens_is(at, ";"));
        if (is_in_kernel && tokens_is(at, "{")) {
            at += at->span;
            is_in_kernel = false;
        }
    }
    return false;
}
