/* Compilers' logs. */
#include "model/diagnostics.h"
#include "support/harness.h"

static const char SOURCE[] = "#include \"h.h\"\n\nint a;\n#line 70 \"mine.cl\"\nint b;\nint c;\n"
                             "# 71\nint d;\nint e;";

static const struct {
    const char *text;
    enum diagnostic_kind kind;
    unsigned source_line;
} lines[] = {
    {"error: /c/pocl/kcache/tempfile_i4POyI.cl:3:7: oops", DIAGNOSTIC_ERROR, 3},
    {"error: /c/tempfile_x.cl:3:7 <Spelling=/c/tempfile_x.cl:2:17>: oops", DIAGNOSTIC_ERROR, 3},
    {"1:3:7: error: oops", DIAGNOSTIC_ERROR, 3},
    {"input.cl:2:17: note: oops", DIAGNOSTIC_NOTE, 2},
    {"<kernel>:1:10: fatal error: oops", DIAGNOSTIC_ERROR, 1},
    {"/tmp/comgr-1f/input/CompileSource:3:1: warning: oops", DIAGNOSTIC_WARNING, 3},
    {"\"/tmp/OCL81T1.cl\", line 3: error: oops", DIAGNOSTIC_ERROR, 3},
    {"./h.h:2:20: error: oops", DIAGNOSTIC_ERROR, 0},
    {"mine.cl:70:7: error: oops", DIAGNOSTIC_ERROR, 5},
    {"mine.cl:71:7: error: oops", DIAGNOSTIC_ERROR, 0}, /* two lines have this name */
    {"mine.cl:72:7: error: oops", DIAGNOSTIC_ERROR, 9},
    {"input.cl:5:7: error: oops", DIAGNOSTIC_ERROR, 0},
    {"In file included from input.cl:1: oops", DIAGNOSTIC_NONE, 0},
};

TEST_EACH(each_drivers_way_leads_to_the_line, G_N_ELEMENTS(lines))
{
    g_autoptr(GArray) renamings = diagnostics_renamings(SOURCE);
    struct diagnostic said = diagnostics_parse(lines[_i].text, strlen(lines[_i].text));
    ck_assert_int_eq(said.kind, lines[_i].kind);
    ck_assert_uint_eq(diagnostics_source_line(renamings, &said), lines[_i].source_line);
    if (said.kind)
        ck_assert_str_eq(said.message, "oops");
}

TEST(an_excerpt_keeps_the_programs_own_errors_first)
{
    g_autoptr(GString) log = g_string_new(NULL);
    for (int i = 1; i <= 1000; i++)
        g_string_append_printf(log, "h.h:%d:1: %s: old\n  code\n", i,
                               i > 900 ? "error" : "warning");
    g_string_append(log, "input.cl:4:7: error: mine\n  p[0] = missing;\n");
    const char *excerpt = test_keep(diagnostics_excerpt(log->str, 500));
    ck_assert_uint_lt(strlen(excerpt), 600);
    assert_matches(excerpt, "(?s)^\\[1800 lines left out\\]\nh.h:901:1: error.*\\[\\d+ lines left "
                            "out\\]\ninput.cl:4:7: error: mine\n  p\\[0\\] = missing;\n$");
    ck_assert_str_eq(test_keep(diagnostics_excerpt(log->str, log->len)), log->str);
}
