#include "model/source/definitions.h"

#include "common/programs/directives.h"
#include "trace/containers.h"
#include "trace/string_hash.h"

static const struct token *add_text(struct definitions *self, char *text)
{
    GArray *tokens = tokens_of(text);
    g_ptr_array_add(self->texts, text);
    g_ptr_array_add(self->tokens, tokens);
    return &g_array_index(tokens, struct token, TOKENS_PADDING);
}

static void define(struct definitions *self, const struct token *name, struct definition meaning)
{
    char *key = g_strndup(name->text, name->length);
    meaning.next = g_hash_table_lookup(self->by_name, key);
    struct definition *definition = g_memdup2(&meaning, sizeof meaning);
    g_ptr_array_add(self->all, definition);
    g_hash_table_insert(self->by_name, key, definition);
}

/* The text starts with the macro's name. */
static void add_macro(struct definitions *self, char *text)
{
    bool pastes = strstr(text, "##") != NULL;
    const struct token *name = add_text(self, g_strdelimit(text, "#", ' ')), *end = name;
    while (end->length)
        end++;
    if (name->length)
        define(self, name, (struct definition){DEFINITION_MACRO, name + 1, end, .pastes = pastes});
}

static void add_macros(struct definitions *self, const char *source)
{
    for (const char *at = source; (at = strchr(at, '#'));) {
        at += 1 + strspn(at + 1, " \t");
        if (strncmp(at, "define", strlen("define")) != 0)
            continue;
        const char *name = at + strlen("define");
        at = tokens_past_line(name);
        add_macro(self, g_strndup(name, (size_t)(at - name)));
    }
}

static void add_options(struct definitions *self, const char *options)
{
    for (struct build_option option; directives_next_option(&options, &option);) {
        g_autofree char *whole = g_strndup(option.whole.text, option.whole.length);
        self->has_fast_math |= g_str_equal(whole, "-cl-fast-relaxed-math") ||
                               g_str_equal(whole, "-cl-unsafe-math-optimizations");
        self->is_newer |=
            g_str_has_prefix(whole, "-cl-std=") && !g_str_has_prefix(whole, "-cl-std=CL1");
        if (option.letter == 'D')
            add_macro(self,
                      g_strdelimit(g_strndup(option.value.text, option.value.length), "=\"", ' '));
    }
}

static bool is_plain_name(const struct token *token)
{
    return tokens_is_name(token) && !tokens_is(token, "__attribute__");
}

static void add_typedef(struct definitions *self, const struct token *begin,
                        const struct token *end)
{
    const struct token *name = NULL;
    for (const struct token *at = begin; at < end; at += at->span + 1)
        if (is_plain_name(at))
            name = at;
    if (name)
        define(self, name, (struct definition){DEFINITION_TYPE, begin, .end = name});
}

/* Any name before a parenthesis may be the function's, since the others may be macros. */
static void add_function(struct definitions *self, const struct token *begin,
                         const struct token *body)
{
    for (const struct token *at = begin; at < body; at += at->span + 1)
        if (is_plain_name(at) && tokens_is(at + 1, "("))
            define(self, at,
                   (struct definition){DEFINITION_FUNCTION, begin, .end = body + body->span});
}

static void add_source(struct definitions *self, const char *source)
{
    const struct token *begin = add_text(self, g_strdup(source)), *type = NULL;
    for (const struct token *at = begin; at->length; at += at->span + 1) {
        self->is_unclear |= !at->span && tokens_is(at, "( { } )");
        if (tokens_is(at, "typedef"))
            type = at + 1;
        if (tokens_is(at, "{") && tokens_is(at - 2, "struct union"))
            define(self, at - 1, (struct definition){DEFINITION_TYPE, at, .end = at + at->span});
        if (tokens_is(at, "{") && !type) {
            add_function(self, begin, at);
            begin = at + at->span + 1;
        } else if (tokens_is(at, ";")) {
            if (type)
                add_typedef(self, type, at);
            type = NULL;
            begin = at + 1;
        }
    }
    add_macros(self, source);
}

static void add_spec(struct definitions *self, const struct build_spec *spec)
{
    if (spec->origin == BUILD_SPEC_SOURCE)
        add_source(self, spec->code);
    else if (spec->origin != BUILD_SPEC_LINK)
        self->is_whole = false;
    if (spec->options)
        add_options(self, spec->options);
    for (size_t i = 0; i < spec->part_count; i++)
        add_spec(self, spec->parts[i]);
}

struct definitions *definitions_of(const struct build_spec *spec)
{
    struct definitions *self =
        NEW(definitions, g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL),
            g_ptr_array_new_with_free_func(g_free),
            g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
            g_ptr_array_new_with_free_func(g_free), .is_whole = true);
    add_spec(self, spec);
    return self;
}

void definitions_free(struct definitions *self)
{
    if (!self)
        return;
    g_hash_table_unref(self->by_name);
    g_ptr_array_unref(self->texts);
    g_ptr_array_unref(self->tokens);
    g_ptr_array_unref(self->all);
    g_free(self);
}

const struct definition *definitions_find(const struct definitions *self, const char *name,
                                          size_t length)
{
    g_autofree char *key = g_strndup(name, length);
    return g_hash_table_lookup(self->by_name, key);
}
