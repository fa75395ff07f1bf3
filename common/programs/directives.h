/* What tells the preprocessor where to look: a source's directives, and a build's options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A source without the byte order mark that some editors put before it. */
const char *directives_skip_mark(const char *source);

struct text_part {
    const char *text;
    size_t length;
};

/* To start, set `end` to the source and the rest to zeros. */
struct directive {
    const char *start, *end;  /* from its '#' to the end of its operand */
    size_t line;              /* from 1 */
    struct text_part name;    /* such as include */
    struct text_part operand; /* up to a comment or the end of the line, without blanks around */
};

/* Moves on to the next one that is not inside a comment. */
bool directives_next(struct directive *directive);
bool directives_is(const struct directive *directive, const char *name);

/* Of the identifier or number that the text starts with. */
size_t directives_word_length(struct text_part part);

struct build_option {
    struct text_part whole;
    char letter;            /* 'I' or 'D', or 0 for any other */
    struct text_part value; /* of those two, without quotes around it */
};

bool directives_next_option(const char **options, struct build_option *option);
