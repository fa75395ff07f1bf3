/* Kernels with the names that SYCL and HIP give them. */
#include "support/harness.h"

static const char *const names[][2] = {
    {"_ZTSZZ4mainENKUlRN4sycl3_V17handlerEE_clES2_E6VecAdd", "main::{lambda#1}::VecAdd"},
    {"_Z4vaddIfEvPT_i", "void vadd<float>(float*, int)"},
};

static void record(const char *name, const char *setting)
{
    use_fake_driver("");
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS(setting),
                      .argv = ARGS(test_program("launches"), "3", name)),
                  0);
}

TEST_EACH(people_read_the_demangled_name_and_programs_the_mangled_one, 2)
{
    const char *mangled = names[_i][0], *title = names[_i][1];
    record(mangled, "OCLTRACE_STACKS=1");
    const char *text = OCLTRACE("summary", "--by-size", "--stacks", "t.oclt")->out;
    assert_contains(text, test_format("\n  %s  ", title));
    ck_assert_msg(!strstr(text, mangled), "%s", text);
    assert_contains(OCLTRACE("summary", "--folded", "t.oclt")->out, test_format(";%s ", title));
    text = OCLTRACE("dump", "t.oclt")->out;
    assert_contains(text, test_format("kernel#1(%s)", title));
    assert_contains(text, test_format("--- %s on", title));
    assert_contains(OCLTRACE("export", "--format", "chrome", "-o", "-", "t.oclt")->out,
                    test_format("\"name\":\"%s\"", title));
    assert_contains(OCLTRACE("report", "-o", "-", "t.oclt")->out,
                    test_keep(g_markup_escape_text(title, -1)));

    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_str_eq(jq_text(summary, "kernels/name=%s/title", mangled), title);
    assert_contains(OCLTRACE("export", "--format", "csv", "-o", "-", "t.oclt")->out,
                    test_format("\"kernel\",\"%s\"", mangled));
}

TEST(a_selector_takes_the_mangled_name)
{
    record(names[0][0], test_format("OCLTRACE_CAPTURE=%s:2", names[0][0]));
    assert_contains(spawn_output(OCLTRACE("replay", "t.oclt")), names[0][1]);
}
