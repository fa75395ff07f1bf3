/* The frames of Python, Java and Node under --stacks. */
#include "support/harness.h"

#include <unistd.h>

/* The map is gone before the trace is read. */
static struct outcome *record(const char *const *argv, const char *variable)
{
#ifndef __x86_64__
    test_skip("the generated code is for x86-64");
#endif
    use_fake_driver("");
    struct outcome *run = RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                              .env = ARGS("OCLTRACE_STACKS=1", variable), .argv = argv);
    unlink(test_format("/tmp/perf-%d.map", run->pid));
    assert_status(run, 0);
    return run;
}

#define INTERPRETED(...) ARGS(test_program("interpreted"), __VA_ARGS__)

static const char *folded(void)
{
    return spawn_output(OCLTRACE("summary", "--folded=calls", "t.oclt"));
}

TEST(a_stack_goes_through_pythons_trampolines)
{
    record(INTERPRETED("python"), NULL);
    assert_matches(folded(), "^<module>;interpret;Solver.step;binding;clFinish 1$");
    const char *text = OCLTRACE("summary", "--stacks", "--all", "t.oclt")->out;
    assert_contains(text, "by Solver.step (solver.py)\n");
    assert_contains(text, "by <module> (app/__init__.py)\n");
    json_t *frame =
        jq_get(OCLTRACE_JSON("summary", "--stacks", "t.oclt"), "sites/name=clFinish/stack/1");
    ck_assert_str_eq(jq_text(frame, "file"), "/srv/app/solver.py");
    ck_assert(json_is_null(jq_get(frame, "line")));
}

TEST(a_function_of_node_is_named_as_it_was_at_the_call)
{
    record(INTERPRETED("node"), NULL);
    assert_matches(folded(), "^<function at line 7>;interpret;step;binding;clFinish 1$");
    assert_matches(folded(), "^<function at line 7>;interpret;later;binding;clFinish 2$");
}

TEST_EACH(javas_methods_are_named_at_exit_unless_they_have_been_replaced, 2)
{
    record(INTERPRETED("java", _i ? "1" : "0"), "JAVA_TOOL_OPTIONS=-XX:+PreserveFramePointer");
    assert_matches(folded(), test_format("^<interpreted method>;interpret;%s;binding;clFinish 1$",
                                         _i ? "0x[0-9a-f]+" : "app.Solver.step"));
}

TEST(frame_pointers_that_nobody_promised_are_not_followed)
{
    record(INTERPRETED("java"), NULL);
    assert_matches(folded(), "^0x[0-9a-f]+;binding;clFinish 1$");
}

TEST_EACH(only_the_processs_own_map_is_read, 3)
{
    if (*record(INTERPRETED(ARGS("stale", "linked", "foreign")[_i]), NULL)->out)
        test_skip("only root can give a file away");
    assert_matches(folded(), ";0x[0-9a-f]+;interpret;0x[0-9a-f]+;binding;clFinish 1$");
}

TEST(a_wild_frame_pointer_ends_the_stack)
{
    record(INTERPRETED("wild"), NULL);
    assert_matches(folded(), "^step;binding;clFinish 7$");
}

TEST(python_is_told_its_switch_and_then_named)
{
    scratch_write("app.py", "import ctypes, sys\n"
                            "def look():\n"
                            "    ctypes.CDLL('libOpenCL.so.1').clFinish(None)\n"
                            "look()\n"
                            "print(sys.version_info >= (3, 12))\n");
    if (!test_keep(g_find_program_in_path("python3")))
        test_skip("there is no python3");
    record(ARGS("python3", "app.py"), NULL);
    assert_contains(OCLTRACE("summary", "--stacks", "t.oclt")->err, "PYTHONPERFSUPPORT=1");
    ck_assert_int_eq(unlink("t.oclt"), 0);
    if (*record(ARGS("python3", "-X", "perf", "app.py"), NULL)->out == 'T')
        assert_matches(folded(), "^<module>;look;.*clFinish 1$");
}
