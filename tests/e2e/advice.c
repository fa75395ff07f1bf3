/* A real driver refuses each call of tests/programs/mistakes.c, and `check` must say why. */
#include "support/harness.h"

static json_t *finding_of(const char *mode, int status)
{
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("mistakes"), mode));
    struct outcome *check = OCLTRACE("check", "--json", "t.oclt");
    assert_status(check, status);
    return jq_get(jq_parse(check->out), "findings/id=failed-call");
}

static const char *const causes[][2] = {
    {"unset_argument", "arguments 1 \\(`float factor`\\) and 2 \\(`local float \\*scratch`\\) of"},
    {"required_group", "reqd_work_group_size is 4x2x1"},
    {"huge_group", "1,?048,?576 (items )?is more than the [0-9,]+ that this"},
    {"argument_index", "has 3 parameters"},
    {"argument_size", "`float factor`, which takes 4 bytes, not 8"},
    {"local_argument", "`local float \\*scratch`, which takes NULL"},
    {"misspelt_kernel", "names scale, tiled and extra"},
    {"plain_function", "without the `kernel` keyword"},
    {"hidden_kernel", "inside an #if"},
    {"unbuilt_program", "has not been built\\."},
    {"huge_buffer", "asks for 64.0 TiB .* can have is [0-9.]+ [MG]iB"},
    {"rival_flags", "CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY exclude"},
    {"no_host_pointer", "host pointer, and it is NULL"},
    {"long_part", "8,192 bytes from offset 4,096 reach outside buffer#2, which has 8,192"},
    {"misaligned_part", "origin 4 is not a multiple of the \\d+ bytes"},
    {"huge_image", "16777216x2x1, and the most for a 2D image is \\d+x\\d+"},
    {"past_a_part", "64 bytes from offset 32 reach outside buffer#3, which has 64"},
    {"null_target", "`ptr` is NULL"},
    {"null_buffer", "`buffer` is NULL"},
    {"buffer_for_image", "`image` is buffer#1, which is of the wrong type"},
    {"host_flags", "buffer#2 has the flag CL_MEM_HOST_NO_ACCESS"},
    {"other_context", "queue#1 belongs to context#1, and buffer#2 to context#2"},
    {"past_a_copy", "64 bytes from offset 0 reach outside buffer#1, which has 4"},
    {"past_a_rectangle", "56 bytes from offset 16 reach outside buffer#2, which has 64"},
    {"past_an_image", "dimension 0, a region of 8 from 4 reaches outside image#1, which is 8x4x1"},
    {"flat_region", "`region\\[2\\]` is 0"},
    {"odd_pattern", "12 bytes, which is no power of two"},
    {"null_wait_list", "NULL, but its count is 2"},
    {"null_event", "`wait_list\\[0\\]` is NULL"},
};

TEST_EACH(the_cause_comes_from_the_trace, G_N_ELEMENTS(causes))
{
    assert_matches(jq_text(finding_of(causes[_i][0], 1), "fix"), causes[_i][1]);
}

TEST(a_release_of_null_is_no_fault)
{
    ck_assert_str_eq(jq_text(finding_of("null_release", 0), "severity"), "note");
}

TEST(an_error_that_the_specification_does_not_give_gets_no_advice)
{
    use_fake_driver("fail clEnqueueMarkerWithWaitList -59");
    ck_assert(json_is_null(jq_get(finding_of("null_event", 1), "fix")));
}
