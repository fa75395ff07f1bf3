#include "common/programs/ptx_tokens.h"

#include <string.h>

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '%' || c == '.';
}

struct ptx_token ptx_token_at(const char *text)
{
    for (const char *end;; text = end) {
        text += strspn(text, " \t\r\n");
        if (text[0] == '/' && text[1] == '/')
            end = strchrnul(text, '\n');
        else if (text[0] == '/' && text[1] == '*' && (end = strstr(text + 2, "*/")))
            end += 2;
        else
            break;
    }
    size_t length = 0;
    while (is_in_word(text[length]))
        length++;
    if (*text == '"') {
        const char *end = strchr(text + 1, '"');
        length = end ? (size_t)(end + 1 - text) : 0;
    } else if (!length && *text && strncmp(text, "/*", 2) != 0) {
        length = 1;
    }
    return (struct ptx_token){text, length};
}

bool ptx_token_starts(struct ptx_token token, const char *prefix)
{
    return token.length >= strlen(prefix) && memcmp(token.text, prefix, strlen(prefix)) == 0;
}

bool ptx_token_is(struct ptx_token token, const char *text)
{
    return token.length == strlen(text) && ptx_token_starts(token, text);
}

struct ptx_token ptx_token_closing(struct ptx_token open)
{
    struct ptx_token at = open;
    for (long depth = 0; at.length; at = ptx_token_after(at))
        if ((depth += !!strchr("({[", *at.text) - !!strchr(")}]", *at.text)) <= 0)
            break;
    return at;
}

struct ptx_token ptx_token_find(struct ptx_token at, const char *marks)
{
    while (at.length && !strchr(marks, *at.text)) {
        if (strchr(")}]", *at.text) || ptx_token_is(at, ".entry") || ptx_token_is(at, ".global"))
            return (struct ptx_token){at.text, 0};
        at = ptx_token_after(strchr("({[", *at.text) ? ptx_token_closing(at) : at);
    }
    return at;
}

struct ptx_token ptx_token_body_end(struct ptx_token body)
{
    return ptx_token_is(body, "{") ? ptx_token_closing(body) : body;
}

struct ptx_token ptx_token_past_linkage(struct ptx_token first)
{
    bool is_linkage = ptx_token_is(first, ".visible") || ptx_token_is(first, ".weak") ||
                      ptx_token_is(first, ".extern");
    return is_linkage ? ptx_token_after(first) : first;
}
