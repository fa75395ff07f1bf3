#include "model/source/tokens.h"

const char *tokens_past_line(const char *at)
{
    for (; *at && *at != '\n'; at++)
        if (*at == '\\')
            at += at[1] == '\n' ? 1 : at[1] == '\r' && at[2] == '\n' ? 2 : 0;
    return at;
}

/* Returns `at` itself if a token or a directive starts there. */
static const char *past_filler(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return tokens_past_line(at);
    if (at[0] == '/' && at[1] == '*') {
        for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
            at++;
        return *at ? at + 2 : at;
    }
    if (*at != '"' && *at != '\'')
        return at + (g_ascii_isspace(*at) || *at == '\\');
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == quote);
}

static unsigned length_at(const char *at)
{
    unsigned length = 0;
    while (g_ascii_isalnum(at[length]) || at[length] == '_')
        length++;
    if (length)
        return length;
    bool is_doubled = at[1] == at[0] && strchr("+-&|<>", at[0]);
    if (is_doubled)
        return strchr("<>", at[0]) && at[2] == '=' ? 3 : 2;
    return (at[1] == '=' && strchr("+-*/%&|^<>=!", at[0])) || (at[0] == '-' && at[1] == '>') ? 2
                                                                                             : 1;
}

/* `branches` has those that are open, innermost last. */
static void take_directive(const char *at, GArray *branches, unsigned *count)
{
    at += 1 + strspn(at + 1, " \t");
    bool closes = strncmp(at, "endif", 5) == 0, turns = strncmp(at, "el", 2) == 0;
    if ((closes || turns) && branches->len > 1)
        g_array_set_size(branches, branches->len - 1);
    if (turns || strncmp(at, "if", 2) == 0) {
        ++*count;
        g_array_append_val(branches, *count);
    }
}

static void match_brackets(GArray *tokens)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (struct token *at = &g_array_index(tokens, struct token, TOKENS_PADDING); at->length;
         at++) {
        if (strchr("([{", *at->text)) {
            g_ptr_array_add(open, at);
        } else if (strchr(")]}", *at->text) && open->len) {
            struct token *opener = g_ptr_array_steal_index(open, open->len - 1);
            opener->span = (unsigned)(at - opener);
        }
    }
}

GArray *tokens_of(const char *source)
{
    static const struct token padding = {.text = ""};
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(struct token));
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(unsigned));
    unsigned count = 0;
    g_array_append_val(branches, count);
    for (int i = 0; i < TOKENS_PADDING; i++)
        g_array_append_val(tokens, padding);
    for (const char *at = source, *next; *at; at = next) {
        if (*at == '#') {
            take_directive(at, branches, &count);
            next = tokens_past_line(at);
        } else if ((next = past_filler(at)) == at) {
            struct token token = {at, length_at(at),
                                  .branch = g_array_index(branches, unsigned, branches->len - 1)};
            g_array_append_val(tokens, token);
            next = at + token.length;
        }
    }
    for (int i = 0; i < TOKENS_PADDING; i++)
        g_array_append_val(tokens, padding);
    match_brackets(tokens);
    return tokens;
}

static struct token next_word(const char **words)
{
    struct token word = {*words, .length = (unsigned)strcspn(*words, " ")};
    *words += word.length + ((*words)[word.length] == ' ');
    return word;
}

bool tokens_is(const struct token *token, const char *words)
{
    while (*words) {
        struct token word = next_word(&words);
        if (tokens_equal(token, &word))
            return true;
    }
    return false;
}

bool tokens_spell(const struct token *token, const char *words)
{
    while (*words) {
        struct token word = next_word(&words);
        if (!tokens_equal(token++, &word))
            return false;
    }
    return true;
}
