#include "common/programs/directives.h"
#include "support/harness.h"

static const char *list_directives(const char *source)
{
    const char *all = "";
    for (struct directive at = {.end = source}; directives_next(&at);)
        all = test_format("%s%zu %.*s [%.*s]; ", all, at.line, (int)at.name.length, at.name.text,
                          (int)at.operand.length, at.operand.text);
    return all;
}

static const char *const sources[][2] = {
    {"#include \"a.h\"\n  #  include<b.h>  // c\r\n", "1 include [\"a.h\"]; 2 include [<b.h>]; "},
    {"/*\n#include \"a.h\"\n*/\n// #if\n#endif", "5 endif []; "},
    {"char *s = \"/*\";\n#if A /* x\n#no */\n#else", "2 if [A]; 4 else []; "},
    {"#define A \\\n#B\nx # y\n#include \"a//b.h\"",
     "1 define [A \\\n#B]; 4 include [\"a//b.h\"]; "},
    {"#error don't\n#if '\\", "1 error [don't]; 2 if ['\\]; "},
    {"#\n/* open", "1  []; "},
};

TEST_EACH(directives_are_found_outside_comments_and_strings, G_N_ELEMENTS(sources))
{
    ck_assert_str_eq(list_directives(sources[_i][0]), sources[_i][1]);
}

TEST(an_option_may_stand_apart_from_its_value)
{
    const char *all = "", *options = " -Ia -I b -D N=1 -w -I \"c d\" -I";
    for (struct build_option one; directives_next_option(&options, &one);)
        all = test_format("%s%c[%.*s]", all, one.letter ?: '-', (int)one.value.length,
                          one.value.text);
    ck_assert_str_eq(all, "I[a]I[b]D[N=1]-[]I[c d]I[]");
}
