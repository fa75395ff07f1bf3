#include "output/demangle.h"

#include "support/harness.h"

TEST(only_names_that_stand_alone_are_replaced)
{
    const char *kept = " --capture _Z1fi:3 --work-group _Z1fi=8 out/_Z1fi.cl MY_Z1fi _Zero";
    char *text = demangle_words(g_strconcat("`_Z1fi`, _Z1gv: ", kept, NULL));
    ck_assert_str_eq(test_keep(text), test_format("`f(int)`, g(): %s", kept));
}

TEST(a_name_that_grows_without_end_stays_mangled)
{
    GString *name = g_string_new("_Z1f1AIiiE");
    for (const char *part = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *part; part++) {
        g_string_append_printf(name, "S_IS%c_S%c_E", *part, *part);
        if (*part == '0')
            ck_assert_str_eq(demangle(name->str), "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    }
    ck_assert_str_eq(demangle(name->str), name->str);
    g_string_free(name, TRUE);
}
