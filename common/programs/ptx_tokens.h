/* The words, strings and marks of PTX text, without its comments. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* At the end of the text, or after a comment or string that never closes, `length` is 0. */
struct ptx_token {
    const char *text;
    size_t length;
};

/* The first token from `text` on, which ends in a NUL. */
struct ptx_token ptx_token_at(const char *text);

static inline struct ptx_token ptx_token_after(struct ptx_token token)
{
    return ptx_token_at(token.text + token.length);
}

bool ptx_token_is(struct ptx_token token, const char *text);
bool ptx_token_starts(struct ptx_token token, const char *prefix);

/* From an opening bracket of any kind to the one that closes it. */
struct ptx_token ptx_token_closing(struct ptx_token open);

/* The first of the marks that is outside all brackets, unless the statement is broken before it. */
struct ptx_token ptx_token_find(struct ptx_token at, const char *marks);

/* From the brace that opens a body, or a declaration's semicolon, to the statement's last token. */
struct ptx_token ptx_token_body_end(struct ptx_token body);

/* From a statement's first token to the one that says what it is, such as `.entry`. */
struct ptx_token ptx_token_past_linkage(struct ptx_token first);
