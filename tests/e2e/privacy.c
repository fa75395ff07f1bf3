/* What the report and a redacted pack leave out. */
#include "support/harness.h"

#define PASSWORD "--password=hunter2"
#define KEY_IN_HEX "4b45592d3031"
#define KEY_AS_POINTER "333231302d59454b"
#define IDLE_GPU "platform P\ndevice Slow\ntype cpu\ndevice Fast\n"

static void record(const char *script, const char *const *env)
{
    if (script)
        use_fake_driver(script);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = env,
                      .argv = ARGS(test_program("secrets"), PASSWORD)),
                  0);
}

static void assert_no_secret(const char *text)
{
    assert_lacks(text, "hunter2");
    assert_lacks(text, KEY_IN_HEX);
    assert_lacks(text, KEY_AS_POINTER);
    assert_lacks(text, "KEY-01");
}

TEST_EACH(the_page_has_no_secret_unless_asked, 2)
{
    record(_i ? IDLE_GPU : NULL, NULL);
    const char *page = spawn_output(OCLTRACE("report", "-o-", "t.oclt"));
    assert_no_secret(page);
    assert_contains(page, "clSetKernelArg(kernel#1(seal), 99, 32, &lt;left out&gt;)");
    assert_contains(page, "87654321");
    assert_matches(page, "<pre class='command'>\\S+/secrets \\.\\.\\.</pre>");
    if (_i)
        assert_matches(page, "ocltrace run --device gpu -- \\S+/secrets \\.\\.\\.</pre>");

    page = spawn_output(OCLTRACE("report", "--with-arguments", "-o-", "t.oclt"));
    assert_contains(page, "/secrets " PASSWORD "</pre>");
    assert_contains(page, KEY_IN_HEX);
    assert_contains(page, KEY_AS_POINTER);
}

TEST(arguments_in_the_title_of_a_process_are_left_out_too)
{
    record("", ARGS("TITLE=1"));
    assert_contains(OCLTRACE("summary", "t.oclt")->out, "secrets " PASSWORD);
    assert_no_secret(spawn_output(OCLTRACE("report", "-o-", "t.oclt")));
}
