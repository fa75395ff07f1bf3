#include "common/programs/directives.h"

#include <string.h>

#define BLANKS " \t\r\f\v"

const char *directives_skip_mark(const char *source)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(source, mark, strlen(mark)) == 0 ? source + strlen(mark) : source;
}

size_t directives_word_length(struct text_part part)
{
    size_t length = 0;
    for (char c; length < part.length; length++) {
        c = part.text[length];
        if (c != '_' && !(c >= '0' && c <= '9') && !((c | ' ') >= 'a' && (c | ' ') <= 'z'))
            break;
    }
    return length;
}

static bool opens_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '*' || at[1] == '/');
}

/* Steps over a comment, a quoted text, a line's continuation or else one character. */
static const char *step(const char *at)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (opens_comment(at))
        return at + strcspn(at, "\n");
    if (*at == '\\' && at[1] == '\r' && at[2] == '\n')
        return at + 3;
    if (*at != '"' && *at != '\'')
        return at + (*at == '\\' && at[1] ? 2 : 1);
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static void take(struct directive *directive, const char *hash)
{
    const char *name = hash + 1 + strspn(hash + 1, BLANKS);
    directive->name = (struct text_part){
        name, directives_word_length((struct text_part){name, strcspn(name, "\n")})};
    const char *operand = name + directive->name.length, *end;
    operand += strspn(operand, BLANKS);
    for (end = operand; *end && *end != '\n' && !opens_comment(end);)
        end = step(end);
    while (end > operand && strchr(BLANKS, end[-1]))
        end--;
    directive->operand = (struct text_part){operand, (size_t)(end - operand)};
    directive->start = hash;
    directive->end = end;
}

bool directives_next(struct directive *directive)
{
    const char *counted = directive->start ? directive->start : directive->end,
               *at = directive->end;
    for (bool opens_line = !directive->start; *at && !(opens_line && *at == '#'); at = step(at))
        opens_line = *at == '\n' || (opens_line && (strchr(BLANKS, *at) || opens_comment(at)));
    if (!*at)
        return false;
    for (directive->line += !directive->start; counted < at; counted++)
        directive->line += *counted == '\n';
    take(directive, at);
    return true;
}

bool directives_is(const struct directive *directive, const char *name)
{
    return directive->name.length == strlen(name) &&
           memcmp(directive->name.text, name, directive->name.length) == 0;
}

static struct text_part take_word(const char **options)
{
    const char *start = *options + strspn(*options, BLANKS "\n"), *end = start;
    for (bool is_quoted = false; *end && (is_quoted || !strchr(BLANKS "\n", *end)); end++)
        is_quoted ^= *end == '"';
    *options = end;
    return (struct text_part){start, (size_t)(end - start)};
}

bool directives_next_option(const char **options, struct build_option *option)
{
    struct text_part word = take_word(options);
    *option = (struct build_option){word, 0, {"", 0}};
    if (word.length < 2 || word.text[0] != '-' || !strchr("ID", word.text[1]))
        return word.length;
    struct text_part value =
        word.length > 2 ? (struct text_part){word.text + 2, word.length - 2} : take_word(options);
    if (value.length >= 2 && value.text[0] == '"' && value.text[value.length - 1] == '"')
        value = (struct text_part){value.text + 1, value.length - 2};
    *option =
        (struct build_option){{word.text, (size_t)(*options - word.text)}, word.text[1], value};
    return true;
}
