/* --override: the answers that a program gets. */
#include "support/harness.h"

#define VERSION "t0x102f"
#define NUMERIC_VERSION "n0x105e"
#define EXTENSIONS "t0x1030"
#define VERSIONED_EXTENSIONS "v0x1060"

#define ANSWERS(rules, ...)                                                   \
    spawn_output(RUN(.way = WAY_PRELOAD + _i, .trace = "t.oclt",              \
                     .env = ARGS(test_format("OCLTRACE_OVERRIDE=%s", rules)), \
                     .argv = ARGS(test_program("picky"), "ask", __VA_ARGS__)))

TEST_EACH(a_version_changes_in_all_its_forms, 4)
{
    ck_assert_str_eq(ANSWERS("CL_DEVICE_VERSION=OpenCL 2.1 mine; platform_numeric_version = 1.2",
                             VERSION, NUMERIC_VERSION, "t0x901", "n0x906"),
                     "OpenCL 2.1 mine\n4 bytes: 0x801000\nOpenCL 1.2\n4 bytes: 0x402000\n");
    assert_contains(OCLTRACE("dump", "t.oclt")->out, "\"OpenCL 2.1 mine\"");
    json_t *audit = OCLTRACE_JSON("audit", "--no-probe", "t.oclt");
    assert_lacks(jq_text(audit, "devices/0/version"), "mine");
    assert_contains(jq_text(OCLTRACE_JSON("summary", "t.oclt"), "warnings/id=altered/message"),
                    "OCLTRACE_OVERRIDE");
    ck_assert_str_eq(ANSWERS("CL_DEVICE_OPENCL_C_VERSION=OpenCL C 1.1", "t0x103d", "v0x1066"),
                     "OpenCL C 1.1\nOpenCL C@400000\nOpenCL C@401000\n");
}

TEST_EACH(a_list_is_edited_in_both_forms, 1)
{
    use_fake_driver("platform P\ndevice D\nextensions cl_a@2.0.0 cl_ab cl_b\n");
    ck_assert_str_eq(ANSWERS("CL_DEVICE_EXTENSIONS-=cl_ab cl_khr_icd;"
                             "CL_DEVICE_EXTENSIONS_WITH_VERSION+=cl_new,cl_a",
                             EXTENSIONS, VERSIONED_EXTENSIONS),
                     "cl_a cl_b cl_new\ncl_a@800000\ncl_b@400000\ncl_new@400000\n");
    ck_assert_str_eq(ANSWERS("CL_DEVICE_EXTENSIONS=", EXTENSIONS, VERSIONED_EXTENSIONS), "\n");
    ck_assert_str_eq(ANSWERS("CL_DEVICE_IL_VERSION+=SPIR-V_1.2;CL_DEVICE_BUILT_IN_KERNELS=a b;"
                             "CL_DEVICE_OPENCL_C_FEATURES+=__opencl_c_fp64",
                             "v0x1061", "t0x103f", "v0x106f"),
                     "SPIR-V@402000\na;b\n__opencl_c_fp64@400000\n");
}

TEST_EACH(an_old_driver_gains_the_versioned_forms_only_with_version_3, 1)
{
    use_fake_driver("platform P\nversion \"OpenCL 1.2\"\ndevice D\n");
    ck_assert_str_eq(ANSWERS("CL_DEVICE_VERSION=OpenCL 2.0;CL_DEVICE_EXTENSIONS+=cl_x",
                             NUMERIC_VERSION, VERSIONED_EXTENSIONS),
                     "error -30\nerror -30\n");
    ck_assert_str_eq(
        ANSWERS("CL_DEVICE_VERSION=OpenCL 3.0", NUMERIC_VERSION, VERSIONED_EXTENSIONS, "v0x1066"),
        "4 bytes: 0xc00000\ncl_khr_icd@400000\nOpenCL C@402000\n");
}

TEST_EACH(numbers_have_the_width_of_their_query, 1)
{
    use_fake_driver("");
    ck_assert_str_eq(
        ANSWERS("CL_DEVICE_GLOBAL_MEM_SIZE=8G;CL_DEVICE_VENDOR_ID=0x10de;"
                "CL_DEVICE_IMAGE_SUPPORT=CL_FALSE;CL_DEVICE_DOUBLE_FP_CONFIG=CL_FP_FMA | fp_denorm;"
                "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES-=CL_QUEUE_PROFILING_ENABLE;"
                "CL_DEVICE_LOCAL_MEM_TYPE=CL_GLOBAL;CL_DEVICE_NAME=\"A, B=C\"",
                "n0x101f", "n0x1001", "n0x1016", "n0x1032", "n0x102a", "n0x1022", "t0x102b",
                "n0x1002"),
        "8 bytes: 0x200000000\n4 bytes: 0x10de\n4 bytes: 0x0\n8 bytes: 0x21\n8 bytes: 0x1\n"
        "4 bytes: 0x2\nA, B=C\n4 bytes: 0x8\n");
    assert_contains(ANSWERS("CL_DEVICE_MAX_WORK_ITEM_SIZES=8, 8, 8", "n0x1005"),
                    test_format("%zu bytes", 3 * sizeof(size_t)));
}

TEST(options_add_up_and_bad_ones_are_refused)
{
    static const char *const cases[][2] = {
        {"CL_DEVICE_VERSON=OpenCL 3.0", "the nearest is CL_DEVICE_VERSION"},
        {"CL_DEVICE_VERSION=3.0", "must open as in 'OpenCL 3.0'"},
        {"CL_DEVICE_VERSION", "expected QUERY=VALUE"},
        {"CL_DEVICE_NUMERIC_VERSION=3", "a version such as 3.0"},
        {"CL_DEVICE_NAME+=x", "takes only ="},
        {"CL_DEVICE_EXTENSIONS+=", "needs a name"},
        {"CL_DEVICE_EXTENSIONS+=cl_a,CL_DEVICE_NAME=x", "separate rules with semicolons"},
        {"CL_DEVICE_GLOBAL_MEM_SIZE=lots", "takes a number"},
        {"CL_DEVICE_GLOBAL_MEM_SIZE=-1", "takes a number"},
        {"CL_DEVICE_GLOBAL_MEM_SIZE=", "needs a value"},
        {"CL_DEVICE_GLOBAL_MEM_SIZE=1,000", "at most 1 value"},
        {"CL_DEVICE_MAX_COMPUTE_UNITS=4G", "too large"},
        {"CL_DEVICE_AVAILABLE=maybe", "true or false"},
        {"CL_DEVICE_DOUBLE_FP_CONFIG=CL_FP_FMB", "the nearest is CL_FP_FMA"},
        {"CL_DEVICE_PLATFORM=1", "cannot be overridden"},
    };
    use_fake_driver("");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct outcome *run = OCLTRACE("run", "--override", cases[i][0], "--", "true");
        assert_status(run, 2);
        assert_contains(run->err, cases[i][1]);
    }
    ck_assert_str_eq(spawn_output(OCLTRACE("run", "--override", "CL_DEVICE_NAME=N", "--override",
                                           "CL_DEVICE_VENDOR=V", "--", test_program("picky"), "ask",
                                           "t0x102b", "t0x102c")),
                     "N\nV\n");
}
