/* A program that turns a device down, and the suggested command that wins it back. */
#include "support/harness.h"

#define GPU "platform P\ndevice Card\n"

static const char *advice(size_t index)
{
    return jq_text(OCLTRACE_JSON("audit", "t.oclt"), "advice/%zu/command", index);
}

/* The first command that `run` printed, as a terminal shows it. */
static struct outcome *paste(const char *shell, const struct outcome *run)
{
    return RUN(.env = ARGS(test_format("PATH=%s:%s", test_build_path("."), g_getenv("PATH"))),
               .argv = ARGS(shell, "-c", match_group(run->err, "^  (ocltrace run .*)$")));
}

static const char *verdict(void)
{
    return jq_text(OCLTRACE_JSON("audit", "t.oclt"), "verdict");
}

static struct outcome *run_picky(const char *check)
{
    return OCLTRACE("run", "-o", "t.oclt", "--", test_program("picky"), check);
}

TEST(the_last_answers_are_shown_and_the_first_advice_works)
{
    static const char *const cases[][4] = {
        {"minor", NULL, "first: CL_DEVICE_VERSION = \"OpenCL 3.0",
         "'CL_DEVICE_VERSION=OpenCL 1.2'"},
        {"vendor", NULL, "CL_DEVICE_VENDOR = \"", "CL_DEVICE_VENDOR=NVIDIA"},
        {"gpu", NULL, "CL_DEVICE_TYPE = CL_DEVICE_TYPE_CPU", "--device-as gpu"},
        {"platform", NULL, "CL_PLATFORM_VERSION = \"OpenCL 3.0", "CL_PLATFORM_VERSION=OpenCL 1.2"},
        {"numeric", GPU "version \"OpenCL 1.2\"\n", "CL_DEVICE_VERSION = \"OpenCL 1.2\"",
         "CL_DEVICE_VERSION=OpenCL 3.0"},
        {"doubles", GPU "extensions all\n", "extensions, without cl_khr_fp64", "+=cl_khr_fp64"},
        {"probe", GPU, "first: CL_DEVICE_MAX_WORK_GROUP_SIZE = ", "CL_DEVICE_VENDOR=NVIDIA"},
        {"late", GPU, "CL_DEVICE_DOUBLE_FP_CONFIG = the error", "+=cl_khr_fp64;"},
        {"memory", GPU, "CL_DEVICE_GLOBAL_MEM_SIZE = 1073741824", "CL_DEVICE_GLOBAL_MEM_SIZE=8G"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (cases[i][1])
            use_fake_driver(cases[i][1]);
        struct outcome *run = run_picky(cases[i][0]);
        ck_assert_int_ne(run->status, 0);
        assert_contains(run->err, "The last answer");
        assert_contains(verdict(), cases[i][2]);
        assert_contains(advice(0), cases[i][3]);
        assert_status(paste("sh", run), 0);
        assert_contains(verdict(), "ran kernels on");
    }
}

TEST(a_program_that_only_lists_devices_has_refused_none)
{
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS("clinfo", "-l"));
    assert_contains(run->err, "clinfo ran no kernel.");
    assert_lacks(run->err, "--override");
}

TEST(a_second_refusal_keeps_the_first_override)
{
    use_fake_driver(GPU);
    struct outcome *second = paste("sh", run_picky("two"));
    assert_status(second, 1);
    assert_contains(advice(0), "'CL_DEVICE_VERSION=OpenCL 1.2;CL_DEVICE_GLOBAL_MEM_SIZE=8G'");
    assert_status(paste("sh", second), 0);
}

TEST(a_gpu_that_was_passed_over_for_the_cpu_gets_its_answers)
{
    use_fake_driver(GPU "device Core\ntype cpu\nversion \"OpenCL 1.2\"\n");
    assert_status(run_picky("minor"), 0);
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    assert_matches(jq_text(audit, "verdict"), "was idle.*\"Card\".*VERSION = \"OpenCL 3.0\"");
    ck_assert_str_eq(jq_text(audit, "processes/0/last_answers/0/answer"), "\"OpenCL 3.0\"");
    assert_contains(advice(1), "CL_DEVICE_VERSION=OpenCL 1.2");
}

TEST_EACH(the_suggested_command_is_the_users_own, 2)
{
    use_fake_driver(GPU);
    const char *script =
        scratch_write_script("./my wrapper", test_format("echo \"$VAR\"; exec '%s' minor \"$@\"",
                                                         test_program("picky")));
    struct outcome *run =
        OCLTRACE("run", "--stacks", "-o", "t.oclt", "--timing=off", "--", "env", "VAR=it's $HOME",
                 script, "", "--", "-a\n\033%s\\n\xff'", _i ? "line\n" : "*");
    assert_contains(advice(0), "ocltrace run -o t.oclt --timing off --stacks --override "
                               "'CL_DEVICE_VERSION=OpenCL 1.2' -- env 'VAR=it'");
    struct outcome *again = paste(_i ? "bash" : "sh", run);
    assert_status(again, 0);
    ck_assert(g_str_has_prefix(again->out, run->out));
}

TEST(a_setting_that_a_wrapper_makes_is_changed_there)
{
    use_fake_driver(GPU);
    struct outcome *run =
        OCLTRACE("run", "-o", "t.oclt", "--", "env", "OCLTRACE_OVERRIDE=CL_DEVICE_NAME=X",
                 test_program("picky"), "minor");
    assert_status(paste("sh", run), 0);
}

TEST(the_page_leaves_out_the_arguments_of_a_wrapper_too)
{
    use_fake_driver(GPU);
    OCLTRACE("run", "-o", "t.oclt", "--", "env", "KEY=hunter2", test_program("picky"), "minor");
    const char *page = spawn_output(OCLTRACE("report", "-o-", "t.oclt"));
    assert_lacks(page, "hunter2");
    assert_contains(page, " -- env ...</pre>");
    assert_contains(OCLTRACE("report", "--with-arguments", "-o-", "t.oclt")->out,
                    " -- env KEY=hunter2 ");
}

TEST(a_command_too_long_to_store_is_marked_as_cut)
{
    use_fake_driver(GPU);
    OCLTRACE("run", "-o", "t.oclt", "--", test_program("picky"), "minor",
             test_keep(g_strnfill(100000, 'x')));
    assert_matches(advice(0), "picky'? minor \\.\\.\\.$");
}

TEST(seven_files_for_one_driver_are_named)
{
    const char *vendors = use_fake_driver(GPU);
    for (int i = 0; i < 6; i++)
        scratch_write(test_format("%s/copy%d.icd", vendors, i),
                      test_format("%s/libfake_icd.so", vendors));
    struct outcome *run = run_picky("any");
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    if (run->status == 0) { /* this loader notices a library that it has already */
        ck_assert_ptr_null(jq_find(audit, "findings/id=duplicate-driver"));
        return;
    }
    assert_contains(verdict(), "It found 7 platforms, all from one driver");
    assert_matches(run->err, "Keep\\s+one\\s+of\\s+those\\s+files");
    assert_match_count(jq_text(audit, "findings/id=duplicate-driver/evidence"), "\\.icd$", 7);
    ck_assert_uint_eq(jq_length(audit, "findings"), 2);
}
