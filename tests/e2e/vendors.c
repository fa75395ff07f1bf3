/* AMD's and Intel's GPUs, as their drivers' sources describe them, and programs under Wine. */
#include "support/harness.h"

#define ROCM "platform ROCm\n device gfx1030\n vendor_id 0x1002\n"
#define MESA "platform rusticl\n device Radeon\n vendor_id 0x1002\n pci 0000:03:00.0\n"

static json_t *audit_of_first(const char *const *options)
{
    g_setenv("OCL_ICD_PLATFORM_SORT", "none", TRUE);
    assert_status(RUN(.way = WAY_RUN, .trace = "t.oclt", .run_options = options,
                      .argv = ARGS(test_program("chooser"), "first")),
                  0);
    return OCLTRACE_JSON("audit", "t.oclt");
}

TEST(a_radeon_under_two_drivers_is_one_card_with_its_name)
{
    use_fake_machine("radeon");
    json_t *audit = audit_of_first(NULL);
    ck_assert_str_eq(jq_text(audit, "verdict"),
                     "chooser ran kernels on the GPU \"AMD Radeon RX 6800 (gfx1030)\" (0.0).");
    ck_assert_str_eq(jq_text(audit, "devices/name=gfx1030/board_name"), "AMD Radeon RX 6800");
    ck_assert_str_eq(jq_text(audit, "devices/name=gfx1030/pci"), "83:00.0");
    ck_assert_str_eq(jq_text(audit, "devices/name=gfx1030/same_hardware_as/0"), "1.0");
    assert_contains(OCLTRACE("summary", "t.oclt")->out, "AMD Radeon RX 6800 (gfx1030)");
    assert_contains(OCLTRACE("devices")->out, "2 devices come to 1 physical processor");
    assert_status(OCLTRACE("audit", "--expect", "radeon", "t.oclt"), 0);

    ck_assert_int_eq(jq_int(audit_of_first(ARGS("--device", "radeon")), "devices/0/launches"), 3);
    audit = audit_of_first(ARGS("--device", "AMD Radeon RX 6800 (gfx1030)"));
    ck_assert(jq_bool(audit, "devices/1/hidden"));
}

TEST(an_address_without_a_domain_proves_nothing_where_two_cards_fit_it)
{
    use_fake_driver(ROCM
                    " amd_board MI300 03:00.0\n device gfx1030\n amd_board MI300 03:00.0\n" MESA
                    " device Radeon\n pci 0001:03:00.0\n");
    json_t *audit = audit_of_first(NULL);
    ck_assert_uint_eq(jq_length(audit, "devices"), 4);
    ck_assert_ptr_null(jq_find(audit, "findings/id=same-hardware"));
}

TEST(a_card_is_idle_only_if_it_cannot_be_the_one_that_worked)
{
    use_fake_driver(ROCM MESA);
    assert_lacks(jq_text(audit_of_first(NULL), "verdict"), "idle");
    use_fake_driver(ROCM " amd_board Other 04:00.0\n" MESA);
    assert_contains(jq_text(audit_of_first(NULL), "verdict"), "\"Radeon\" (1.0) was idle");
}

TEST(intels_platforms_of_one_name_stay_apart)
{
    use_fake_machine("intel_arc");
    json_t *audit = audit_of_first(NULL);
    ck_assert_uint_eq(jq_length(audit, "devices"), 3);
    ck_assert_str_eq(jq_text(audit, "devices/id=0.0/same_hardware_as/0"), "2.0");
    assert_contains(jq_text(audit, "verdict"),
                    "The GPU \"Intel(R) UHD Graphics 770\" (1.0) was idle");
}

static const char *record(const char *way)
{
    return spawn_output(RUN(.way = WAY_PRELOAD, .trace = test_format("%s.oclt", way),
                            .env = ARGS("OCLTRACE_TIMING=off"),
                            .argv = ARGS(test_program("vendor_calls"), way)));
}

TEST(what_a_vendors_function_makes_is_not_taken_for_released)
{
    use_fake_driver("reuses_events\n");
    for (const char *const *way = ARGS("variable", "unknown"); *way; way++) {
        ck_assert_int_gt(match_int(record(*way), "reused (\\d+)"), 0);
        json_t *check = OCLTRACE_JSON("check", test_format("%s.oclt", *way));
        ck_assert_ptr_null(jq_find(check, "findings/id=use-after-release"));
    }
    assert_match_count(OCLTRACE("dump", "variable.oclt")->out,
                       "clEnqueueReadGlobalVariableINTEL\\(", 50);

    /* An enqueue makes no buffer. */
    record("misuse");
    struct outcome *check = OCLTRACE("check", "misuse.oclt");
    assert_status(check, 1);
    assert_match_count(check->out, "was given a released", 1);
    assert_contains(check->out, "released buffer");
}

TEST(a_launch_by_count_of_groups_has_its_true_size)
{
    use_fake_machine("intel_arc");
    g_setenv("OCL_ICD_PLATFORM_SORT", "none", TRUE);
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
        .argv = ARGS(test_program("vendor_calls"), "groups"));
    ck_assert_int_eq(jq_int(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/launches"), 100);
    assert_matches(OCLTRACE("summary", "--by-size", "t.oclt")->out, "^ +48 +16 +50 ");
}

TEST_EACH(a_windows_program_has_its_own_name, 2)
{
    use_fake_driver("");
    const char *wine = scratch_path(scratch_copy(test_program("like_wine"), "bin/wine64"));
    assert_status(RUN(.way = _i ? WAY_RUN : WAY_PRELOAD,
                      .argv = ARGS(wine, "C:\\Games\\My Miner.exe", "--key=hunter2")),
                  0);
    const char *trace = scratch_find("My Miner.exe.*.oclt");
    assert_contains(jq_text(OCLTRACE_JSON("audit", trace), "verdict"), "My Miner.exe ran kernels");
    assert_contains(OCLTRACE("report", "--with-arguments", "-o-", trace)->out,
                    "--key=hunter2</pre>");
    const char *page = spawn_output(OCLTRACE("report", "-o-", trace));
    assert_contains(page, "My Miner.exe ran kernels");
    assert_lacks(page, "hunter2");
}
