/* What `summary` says of why a kernel is slow, by what each kind of driver tells. */
#include "support/harness.h"

#include <unistd.h>

#define H100                                                                        \
    "kernel_time 2ms\ncompute_units 132\nextensions cl_nv_device_attribute_query\n" \
    "answer 0x4000 9\nanswer 0x4001 0\n"
#define LOCAL_MEMORY "answer 0x11b2 "
#define PRIVATE_MEMORY "answer 0x11b4 "
#define VERBOSE(registers, stack, spills)                                \
    "build_log \"Compiling entry function 'shaped' for 'sm_90a' " #stack \
    " bytes stack frame, " #spills " bytes spill stores Used " #registers " registers\"\n"

static void record(const char *script, const char *const *sizes)
{
    use_fake_driver(script);
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
            .argv = ARGS(test_program("shaped"), sizes[0], sizes[1], sizes[2], sizes[3], sizes[4])),
        0);
}

#define RECORD(script, ...) record(script, (const char *[5]){__VA_ARGS__})

static json_t *limits(const char *option)
{
    return jq_get(OCLTRACE_JSON("summary", "t.oclt", option), "limits/name=shaped");
}

static const struct {
    const char *script, *global, *local, *limiter;
    int percent; /* of occupancy, or -1 */
    const char *reason;
} cases[] = {
    {H100 VERBOSE(32, 0, 0), "1048576", "256", NULL, 100, "^$"},
    {H100 VERBOSE(128, 0, 0), "1048576", "256", "registers", 25,
     "128 a work-item, its occupancy is 25%"},
    {H100 VERBOSE(64, 0, 0), "1048576", "256", "registers", 50, "^$"},
    {H100 VERBOSE(255, 456, 908), "1048576", "256", "registers", 12, "spills 908 B"},
    {H100 LOCAL_MEMORY "45K", "1048576", "64", "local-memory", 12, "45.0 KiB .* at most 12%"},
    {H100, "1048576", "32", "work-group-size", 50, "larger work-groups .*shaped=256"},
    {H100, "1048576", "2", "work-group-size", 50, "2 items each, it fills only 2 of a warp's 32"},
    {H100 "answer 0x11b1 32", "1048576", "0", "work-group-size", 50, "larger work-groups: "},
    {H100, "1000003", "0", "work-group-size", 50,
     "1,000,003, the driver chooses work-groups of 1\\."},
    {H100, "352141", "0", NULL, 100, "^$"},
    {H100, "8192", "0", "launch-size", 3, "more work-items: with 32 work-groups, 100 of 132"},
    {H100, "8192", "1024", "launch-size", 3, "smaller .*shaped=32.* 8 work-groups, 124 of 132"},
    {H100 LOCAL_MEMORY "1K", "8192", "1024", "launch-size", 3,
     "more work-items: with 8 work-groups"},
    {H100, "33792", "128", "launch-size", 12,
     "^If it waits .* has 33,792, and the device holds 270,336"},
    {H100, "4", "4", "launch-size", 0, "1 work-group, 131 of"},
    {"kernel_time 2ms\ntype cpu", "64", "64", "launch-size", -1, "1 work-group, 7 of 8"},
    {"kernel_time 2ms\nvendor_id 0x8086\nextensions cl_intel_required_subgroup_size\nanswer 0x4109 "
     "2K",
     "256", "256", NULL, -1, "spills 2.00 KiB"},
    {"kernel_time 2ms\namd_board RX 03:00.0\nanswer 0x4047 64K\nanswer 0x4040 4\n" LOCAL_MEMORY
     "32K",
     "65536", "64", "local-memory", -1, "32.0 KiB .* only 2 work-groups"},
};

TEST_EACH(a_kernel_is_judged_by_what_its_driver_tells, G_N_ELEMENTS(cases))
{
    RECORD(cases[_i].script, cases[_i].global, cases[_i].local);
    json_t *row = limits(NULL), *occupancy = jq_find(row, "occupancy");
    ck_assert_pstr_eq(json_string_value(jq_get(row, "limiter")), cases[_i].limiter);
    ck_assert_int_eq(occupancy ? (int)(100 * json_number_value(occupancy)) : -1, cases[_i].percent);
    assert_matches(test_format("%s\n", jq_text(row, "reason")), cases[_i].reason);
}

static const char *const sharers[][3] = {
    {"compute_units 2", "8(aaf)", "^Give a more .* 1 of 2 compute units is idle"},
    {"compute_units 2", "8(a/a/f)", "^a shares the device .* kernels run at once"},
    {"compute_units 8", "8(a/a/f)", "^Give a more .* uses 1 of 8 compute units"},
};

TEST_EACH(compute_units_that_another_queue_fills_are_not_idle, G_N_ELEMENTS(sharers))
{
    use_fake_driver(test_format("kernel_time 30ms\n%s", sharers[_i][0]));
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .argv = ARGS(test_program("scripted"), sharers[_i][1])),
                  0);
    assert_matches(jq_text(OCLTRACE_JSON("summary", "t.oclt"), "limits/name=a/reason"),
                   sharers[_i][2]);
}

TEST(a_reason_is_the_next_step)
{
    RECORD(H100, "8192", "256");
    ck_assert_str_eq(jq_text(OCLTRACE_JSON("summary", "t.oclt"), "next_step/id"), "small-launch");
    const char *text = spawn_output(OCLTRACE("summary", "t.oclt"));
    assert_match_count(text, "more work-items", 1);
    assert_matches(text, "^  shaped +32 x 256 +3.0% +launch$");
    assert_contains(text, "`ocltrace measure`");
}

TEST(nothing_is_said_where_the_driver_tells_nothing)
{
    RECORD("type cpu\n" PRIVATE_MEMORY "1K", "65536", "64");
    assert_lacks(spawn_output(OCLTRACE("summary", "t.oclt")), "What limits");
    json_t *row = limits(NULL);
    ck_assert(!jq_find(row, "registers") && !jq_find(row, "spill_bytes") &&
              !jq_find(row, "occupancy"));
}

TEST(an_unknown_architecture_has_no_occupancy)
{
    RECORD("answer 0x4000 99\n" H100 VERBOSE(128, 0, 0), "1048576", "256");
    ck_assert_int_eq(jq_int(limits(NULL), "registers"), 128);
    ck_assert_ptr_null(jq_find(limits(NULL), "occupancy"));
}

TEST_EACH(local_memory_is_not_carried_over_to_another_size_of_work_group_or_argument, 2)
{
    RECORD(H100 LOCAL_MEMORY "45K", "1048576", "64", "4096", _i ? "64" : "256",
           _i ? "32768" : NULL);
    json_t *row = limits(NULL);
    ck_assert_int_eq(jq_int(row, "work_group"), 64);
    ck_assert(json_is_null(jq_get(row, "limiter")) && jq_bool(row, "occupancy_is_bound"));
}

TEST(each_buffer_counts_once_in_the_bandwidth)
{
    RECORD("kernel_time 1ms", "65536", "64", "2000000");
    json_t *row = limits("--bandwidth");
    ck_assert_int_eq(jq_int(row, "argument_bytes"), 3000000);
    ck_assert_int_eq(jq_int(row, "implied_bytes_per_second"), 3000000000);
    ck_assert_ptr_null(jq_find(row, "peak_bytes_per_second"));
    assert_matches(spawn_output(OCLTRACE("summary", "--bandwidth", "t.oclt")),
                   "only\\s+a\\s+bound");
}

TEST(following_arguments_changes_no_count_of_calls)
{
    RECORD("kernel_time 1ms", "65536", "64");
    json_t *calls = jq_get(OCLTRACE_JSON("summary", "--bandwidth", "t.oclt"), "calls");
    ck_assert_int_eq(jq_int(jq_get(calls, "name=clSetKernelArg"), "count"), 6);
    ck_assert(json_equal(calls, jq_get(OCLTRACE_JSON("summary", "t.oclt"), "calls")));
}

static void measure(const char *script, int status)
{
    use_fake_driver(script);
    assert_status(OCLTRACE("measure", "t.oclt"), status);
}

TEST(registers_are_measured_on_request_and_found_again)
{
    RECORD(H100 "memory 8M\nlog calls", "1048576", "256");
    int builds = fake_calls("clBuildProgram"), kernels = fake_calls("clCreateKernel$");
    ck_assert_ptr_null(jq_find(limits(NULL), "registers"));
    ck_assert_int_eq(fake_calls("clBuildProgram"), builds);

    measure(H100 VERBOSE(128, 0, 0) "memory 8M\nlog calls", 0);
    ck_assert_int_eq(fake_calls("clCreateKernel$"), kernels + 3); /* to fill, and two to copy */
    unlink("t.oclt");
    RECORD(H100, "1048576", "128");
    ck_assert_int_eq(jq_int(limits(NULL), "registers"), 128);
    ck_assert_str_eq(jq_text(limits(NULL), "limiter"), "registers");

    unlink("t.oclt");
    RECORD(H100 "driver_version 2.0", "1048576", "128");
    ck_assert(!jq_find(limits(NULL), "registers") &&
              !jq_find(limits(NULL), "peak_bytes_per_second"));
}

TEST(code_that_builds_differently_now_gives_no_registers)
{
    RECORD(H100 "memory 8M", "1048576", "256");
    use_fake_driver(H100 VERBOSE(255, 456, 908));
    assert_contains(OCLTRACE("measure", "t.oclt")->err, "no longer builds to the same code");
    ck_assert_ptr_null(jq_find(limits(NULL), "registers"));
}

static const char *const unmeasurable[] = {"driver_version 2.0", "compute_units 4",
                                           "crash clFinish", "fail clCreateBuffer -4",
                                           "no_platforms"};

TEST_EACH(only_the_recorded_device_is_measured, G_N_ELEMENTS(unmeasurable))
{
    RECORD("memory 8M", "65536", "64");
    measure(unmeasurable[_i], 2);
    ck_assert_ptr_null(jq_find(limits(NULL), "peak_bytes_per_second"));
}

static const char *const peaks[][2] = {
    {"{\"copies\": [{\"bytes\": 1000, \"bytes_per_second\": 9000000000},"
     "{\"bytes\": 4000000, \"bytes_per_second\": 3750000000}]}",
     "runs at 80% of the memory's peak"},
    {"{\"copies\": [{\"bytes\": 4000000, \"bytes_per_second\": 1000000000}]}", "^$"},
    {"{\"copies\": [{\"bytes\": 4000000, \"bytes_per_second\": 9000000000}]}", "^$"},
    {"{\"copies\": [7, {\"bytes_per_second\": -1}], \"kernels\": []}", "^$"},
    {"{\"cop", "^$"},
};

TEST_EACH(a_kernel_is_set_beside_the_peak_for_its_size, G_N_ELEMENTS(peaks))
{
    RECORD("kernel_time 1ms\nmemory 8M", "65536", "64", "2000000");
    const char *path = match_group(spawn_output(OCLTRACE("measure", "t.oclt")), " (/.+\\.json)");
    ck_assert(g_file_set_contents(path, peaks[_i][0], -1, NULL));
    assert_matches(test_format("%s\n", jq_text(limits(NULL), "reason")), peaks[_i][1]);
}

TEST(a_real_device_has_a_peak)
{
    g_setenv("POCL_MEMORY_LIMIT", "1", TRUE);
    assert_status(
        RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program("launches"))), 0);
    assert_matches(spawn_output(OCLTRACE("measure", "t.oclt")),
                   "A large copy reached [0-9.]+ [MGT]B/s");
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "limits/0");
    ck_assert_int_gt(jq_int(row, "peak_bytes_per_second"), 0);
    ck_assert_int_eq(jq_int(row, "argument_bytes"), 4);
}
