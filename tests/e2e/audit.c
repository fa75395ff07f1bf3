/* Where kernels ran, why, and what stood idle. */
#include "support/fake_driver.h"
#include "support/harness.h"

#define CPU_THEN_GPU \
    "platform Soft\n device Core\n type cpu\n platform Hard\n device Card\n type gpu\n"
#define TWO_CARDS "platform P\n device Card\n pci 0000:01:00.0\n device Card\n pci 0000:02:00.0\n"

static void use_machine(const char *script)
{
    use_fake_driver(script);
    g_setenv("OCL_ICD_PLATFORM_SORT", "none", TRUE);
}

static json_t *audit_of(const char *way, const char *argument)
{
    RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(test_program("chooser"), way, argument));
    return OCLTRACE_JSON("audit", "t.oclt");
}

static const char *why(json_t *audit)
{
    GString *text = test_keep(g_string_new(NULL));
    for (size_t i = 0; i < jq_length(audit, "processes/0/devices/0/why"); i++)
        g_string_append_printf(text, "%s\n", jq_text(audit, "processes/0/devices/0/why/%zu", i));
    return text->str;
}

TEST(each_way_of_choosing_is_told_as_it_happened)
{
    static const char *const cases[][3] = {
        {"first", "all",
         "It made room for one platform, and so saw only the first of 2 platforms.\n"
         "It asked for devices of any type, but made room for one, and so saw only the first of 2 "
         "devices.\n"
         "This was the only device that it was given.\n"},
        {"null", "cpu",
         "It named no platform, and the loader chose \"One\".\nIt asked for a CPU.\n"
         "This was the only device that it was given.\n"},
        {"platform-context", "gpu",
         "Of 2 platforms, it asked only the first for devices.\nIt asked for a context with a "
         "GPU.\n"},
        {"index", "1",
         "It asked for devices of any type.\nIt took number 2, counting from 1, of the 3 devices "
         "that it was given.\n"
         "It read no property of any device before it chose.\n"},
        {"widest", "gpu",
         "It asked for a GPU.\nIt took number 2, counting from 1, of the 2 devices that it was "
         "given.\n"
         "Before it chose, it read only CL_DEVICE_MAX_COMPUTE_UNITS, from 2 devices.\n"},
        {"fallback", "accelerator",
         "It first asked \"One\" and \"Two\" for an accelerator, and got CL_DEVICE_NOT_FOUND.\n"
         "It asked for a CPU.\nThis was the only device that it was given.\n"},
    };
    use_machine("platform One\n device Core\n type cpu\n device Small\n compute_units 2\n"
                "platform Two\n device Large\n compute_units 80\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        ck_assert_str_eq(why(audit_of(cases[i][0], cases[i][1])), cases[i][2]);

    json_t *audit = audit_of("index", "1");
    assert_contains(jq_text(audit, "findings/id=unused-accelerator/message"),
                    "\"Large\" (1.0) was idle");
    assert_contains(jq_text(audit, "advice/0/command"), "--device Large -- ");
}

TEST(a_fallback_names_its_error_and_a_context_is_not_use)
{
    use_machine(CPU_THEN_GPU " build_error \"no doubles \033[2J here\"\n");
    json_t *audit = audit_of("fallback", "gpu");
    assert_contains(
        why(audit),
        "failed with CL_BUILD_PROGRAM_FAILURE on the GPU \"Card\" (1.0), before it turned");
    assert_contains(jq_text(audit, "findings/id=build-failed/evidence"), "no doubles");
    assert_contains(jq_text(audit, "findings/id=build-failed/message"), "-DTRY=1");
    jq_get(audit, "findings/id=idle-accelerator");
    ck_assert_uint_eq(jq_length(audit, "advice"), 0);
    const char *text = OCLTRACE("audit", "t.oclt")->out;
    assert_matches(text, "1\\.0 +gpu +Card +context only");
    assert_contains(text, "no doubles \\x1b[2J here");
}

TEST(work_on_a_sub_device_counts_for_its_root)
{
    use_machine(CPU_THEN_GPU " compute_units 2\n");
    json_t *audit = audit_of("part", "gpu");
    ck_assert_uint_eq(jq_length(audit, "devices"), 2);
    ck_assert_int_eq(jq_int(audit, "devices/id=1.0/launches"), 3);
    ck_assert(jq_bool(audit, "processes/0/devices/0/sub_devices"));
    ck_assert_uint_eq(jq_length(audit, "findings"), 0);
    assert_status(OCLTRACE("audit", "--expect", " GPU", "t.oclt"), 0);
    assert_status(OCLTRACE("audit", "--expect", "0.0", "t.oclt"), 1);
    assert_status(OCLTRACE("audit", "--expect", " ", "t.oclt"), 2);
}

TEST(run_stores_the_devices_that_the_program_never_reached)
{
    use_machine(CPU_THEN_GPU);
    audit_of("first", "all");
    use_machine("platform Later\n device Newcomer\n");
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    ck_assert_uint_eq(jq_length(audit, "devices"), 2);
    ck_assert_uint_eq(jq_length(audit, "processes"), 1);
    ck_assert_str_eq(jq_text(audit, "devices/name=Card/source"), "inventory");
    assert_contains(jq_text(audit, "advice/0/command"), "--device gpu -- ");
}

TEST_EACH(a_bare_trace_gets_what_is_found_now, 2)
{
    use_machine(CPU_THEN_GPU);
    RUN(.way = WAY_PRELOAD + _i, .trace = "t.oclt", .argv = ARGS(test_program("chooser"), "first"));
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    ck_assert_str_eq(jq_text(audit, "devices/id=1.0/source"), "now");
    assert_contains(jq_text(audit, "findings/id=idle-accelerator/message"),
                    "found on this machine now");
    ck_assert_uint_eq(jq_length(OCLTRACE_JSON("audit", "--no-probe", "t.oclt"), "devices"), 1);
}

TEST(audit_never_loads_the_loader_that_a_trace_names)
{
    use_fake_driver("");
    const char *loader =
        scratch_copy(jq_text(OCLTRACE_JSON("devices"), "loader"), "private/libOpenCL.so.1");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .env = ARGS(test_format("LD_LIBRARY_PATH=%s", scratch_path("private"))),
        .argv = ARGS(test_program("chooser"), "first"));
    /* This one would abort, and so be reported. */
    scratch_copy(test_build_path("tests/sick/libjealous.so"), loader);
    g_setenv("JEALOUS_DRIVER_IS_LOADED", "1", TRUE);
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    ck_assert_str_eq(jq_text(audit, "processes/0/loaders/0"), scratch_path(loader));
    ck_assert_uint_eq(jq_length(audit, "findings"), 0);
}

TEST(a_program_that_runs_no_kernel_gets_the_reason)
{
    use_machine("platform Soft\n device Core\n type cpu\n platform Hollow\n");
    json_t *audit = audit_of("first", "gpu");
    assert_matches(jq_text(audit, "findings/id=no-kernels/message"),
                   "Soft.*GPU.*CL_DEVICE_NOT_FOUND");
    assert_contains(jq_text(audit, "verdict"), "CL_DEVICE_NOT_FOUND");
    assert_contains(jq_text(audit, "advice/0/command"),
                    "run -o t.oclt --device cpu --device-as gpu -- ");
    assert_contains(jq_text(audit, "findings/id=empty-platform/message"), "Hollow");
    assert_status(OCLTRACE("audit", "--expect", "cpu", "t.oclt"), 1);

    use_machine("fail clCreateBuffer -4\n");
    assert_contains(jq_text(audit_of("first", "all"), "verdict"),
                    "CL_MEM_OBJECT_ALLOCATION_FAILURE, from clCreateBuffer");
    use_machine("kill clBuildProgram\n");
    assert_contains(jq_text(audit_of("first", "all"), "verdict"),
                    "never returned from clBuildProgram");
    use_machine("crash clEnqueueNDRangeKernel\n");
    assert_matches(jq_text(audit_of("first", "all"), "verdict"),
                   "^\\S+ got as far as its first launch, whose kernel may have started");
    use_machine("no_platforms\n");
    audit = audit_of("first", "all");
    jq_get(audit, "findings/id=no-platform");
    jq_get(audit, "findings/id=driver-not-loaded");
}

TEST(a_trace_that_lacks_the_launches_does_not_deny_them)
{
    use_machine(CPU_THEN_GPU);
    RUN(.way = WAY_RUN, .trace = "t.oclt", .run_options = ARGS("--classes", "memory"),
        .argv = ARGS(test_program("chooser"), "first"));
    json_t *audit = OCLTRACE_JSON("audit", "t.oclt");
    ck_assert_ptr_null(jq_find(audit, "findings/id=no-kernels"));
    assert_contains(jq_text(audit, "verdict"), "\"Core\" (0.0), as far as the trace shows.");
    assert_status(OCLTRACE("audit", "--expect", "gpu", "t.oclt"), 1);
}

TEST(the_inventory_keeps_to_the_cap)
{
    use_fake_driver("");
    RUN(.way = WAY_RUN, .trace = "t.oclt", .run_options = ARGS("--max-size", "256K"),
        .argv = ARGS(test_program("launches"), "20000"));
    ck_assert_uint_gt(scratch_size("t.oclt"), 200 << 10);
    ck_assert_uint_le(scratch_size("t.oclt"), 256 << 10);
}

TEST(hardware_is_the_same_only_on_evidence)
{
    use_machine("platform A\n device Card\n pci 0000:01:00.0\n device Card\n pci 0000:02:00.0\n"
                " device Chip\n uuid 0102030405060708090a0b0c0d0e0f10\n device Mystery\n"
                "platform B\n device Other\n pci 0000:02:00.0\n"
                " device Chip2\n uuid 0102030405060708090a0b0c0d0e0f10\n device Mystery\n");
    json_t *list = OCLTRACE_JSON("devices");
    ck_assert_uint_eq(jq_length(list, "devices/id=0.0/same_hardware_as"), 0);
    ck_assert_str_eq(jq_text(list, "devices/id=0.1/same_hardware_as/0"), "1.0");
    ck_assert_str_eq(jq_text(list, "devices/id=0.2/same_hardware_as/0"), "1.1");
    ck_assert_uint_eq(jq_length(list, "devices/id=0.3/same_hardware_as"), 0);
    assert_contains(OCLTRACE("devices")->out, "7 devices come to at most 5 physical processors");
}

static json_t *audit_of_ranks(const char *directory, const char *const *choices)
{
    scratch_write(test_format("%s/.keep", directory), "");
    for (int rank = 0; choices[rank]; rank++)
        RUN(.way = WAY_RUN, .trace = test_format("%s/%%r.oclt", directory),
            .env = ARGS(test_format("OMPI_COMM_WORLD_RANK=%d", rank)),
            .argv = ARGS(test_program("chooser"), "index", choices[rank]));
    return OCLTRACE_JSON("audit", directory);
}

TEST(ranks_crowded_onto_one_gpu_are_found)
{
    use_machine(TWO_CARDS);
    json_t *audit = audit_of_ranks("crowded", ARGS("0", "0", "0"));
    assert_matches(jq_text(audit, "findings/id=crowded-gpu/message"),
                   "0, 1 and 2 .*\\(0\\.0\\).*\\(0\\.1\\)");
    ck_assert_int_eq(jq_int(audit, "devices/id=0.0/launches"), 9);
    ck_assert_int_eq(jq_int(audit, "devices/id=0.1/launches"), 0);
    assert_matches(OCLTRACE("audit", "crowded")->out,
                   test_format("^ +2 +\\Q%.8s\\E.* chooser .* 0\\.0 Card +PCI 0000:01:00\\.0 +3$",
                               g_get_host_name()));

    const char *path = test_format("PATH=%s:%s", test_build_path("."), g_getenv("PATH"));
    struct outcome *spread =
        RUN(.env = ARGS(path, "OMPI_COMM_WORLD_LOCAL_RANK=3"),
            .argv = ARGS("sh", "-c", jq_text(audit, "findings/id=crowded-gpu/command")));
    assert_status(spread, 0);
    assert_status(OCLTRACE("audit", "--expect", "0.1", scratch_find("*.oclt")), 0);

    audit = audit_of_ranks("spread", ARGS("0", "1", "0"));
    ck_assert_uint_eq(jq_length(audit, "findings"), 0);
    ck_assert_str_eq(jq_text(audit, "processes/rank=1/devices/0/id"), "0.1");
}

TEST(ranks_that_each_see_their_own_device_0_are_told_apart)
{
    for (int rank = 0; rank < 2; rank++) {
        use_machine(test_format("platform P\n device Card\n pci 0000:0%d:00.0\n", rank + 1));
        RUN(.way = WAY_RUN, .trace = "%r.oclt", .env = ARGS(test_format("PMI_RANK=%d", rank)),
            .argv = ARGS(test_program("chooser"), "first"));
    }
    json_t *audit = OCLTRACE_JSON("audit", ".");
    ck_assert_str_eq(
        jq_text(audit, "devices/id=%s/pci", jq_text(audit, "processes/rank=1/devices/0/id")),
        "0000:02:00.0");
    ck_assert_int_eq(jq_int(audit, "devices/pci=0000:01:00.0/launches"), 3);
    ck_assert_uint_eq(jq_length(audit, "findings"), 0);
}
