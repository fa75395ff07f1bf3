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
