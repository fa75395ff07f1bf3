/* OpenCL C as it was written, cut into tokens. No macro is expanded and no header is read. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <string.h>

struct token {
    const char *text; /* in the source; not terminated */
    unsigned length;  /* 0 for the padding */
    unsigned branch;  /* equal for tokens that the same #if, #elif or #else governs */
    unsigned span;    /* from an opening bracket to its closing one; 0 if there is none */
};

/* So many empty tokens stand before the first and after the last. */
enum { TOKENS_PADDING = 8 };

/* A new array of struct token, without comments, strings and directives. */
GArray *tokens_of(const char *source);

/* The end of a line, with those that backslashes join to it. */
const char *tokens_past_line(const char *at);

/* Whether it is one of the words, which blanks separate. */
bool tokens_is(const struct token *token, const char *words);

/* Whether these words, which blanks separate, stand in order from here on. */
bool tokens_spell(const struct token *token, const char *words);

static inline bool tokens_equal(const struct token *a, const struct token *b)
{
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static inline bool tokens_starts_with(const struct token *token, const char *prefix)
{
    return token->length >= strlen(prefix) && memcmp(token->text, prefix, strlen(prefix)) == 0;
}

static inline bool tokens_is_name(const struct token *token)
{
    return g_ascii_isalpha(*token->text) || *token->text == '_';
}
