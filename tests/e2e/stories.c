/* Three machines of tests/fake_icd/machines, as their owners met them. */
#include "support/fake_driver.h"
#include "support/harness.h"

#define XEON "Intel(R) Xeon(R) CPU E5-2620 v2 @ 2.10GHz"
#define PHI "Intel(R) Many Integrated Core Acceleration Card"

TEST(the_sample_takes_the_cpu_and_the_advice_moves_it_to_the_accelerator)
{
    use_fake_machine("xeon_phi");
    struct outcome *run = RUN(.way = WAY_RUN, .trace = "cpu.oclt",
                              .argv = ARGS(test_build_path("examples/montecarlo"), "--no-check"));
    assert_status(run, 0);
    assert_contains(run->err, "ocltrace run -o cpu.oclt --device accelerator -- ");

    json_t *audit = OCLTRACE_JSON("audit", "cpu.oclt");
    ck_assert_str_eq(jq_text(audit, "verdict"),
                     "montecarlo ran kernels on the CPU \"" XEON "\" (0.0). "
                     "The accelerator \"" PHI "\" (0.1) was idle.");
    ck_assert_int_eq(jq_int(audit, "devices/type=cpu/launches"), 4);
    ck_assert_int_eq(jq_int(audit, "devices/type=accelerator/launches"), 0);
    jq_get(audit, "findings/id=idle-accelerator");
    const char *text = OCLTRACE("audit", "cpu.oclt")->out;
    assert_contains(text, "It took the first of the 2 devices that it was given.");
    assert_contains(text, "it read only CL_DEVICE_NAME, from 2 devices.");
    assert_contains(text, "-cl-fast-relaxed-math");
    assert_status(OCLTRACE("audit", "--expect", "accelerator", "cpu.oclt"), 1);

    const char *path = test_format("PATH=%s:%s", test_build_path("."), g_getenv("PATH"));
    assert_status(
        RUN(.env = ARGS(path), .argv = ARGS("sh", "-c", jq_text(audit, "advice/0/command"))), 0);
    const char *moved = "cpu.oclt";
    assert_status(OCLTRACE("audit", "--expect", "accelerator", moved), 0);
    ck_assert_ptr_null(jq_find(OCLTRACE_JSON("audit", moved), "findings/id=idle-accelerator"));
}

TEST(the_laptops_three_devices_are_two_processors)
{
    const char *vendors = use_fake_machine("laptop");
    const char *text = spawn_output(OCLTRACE("devices"));
    assert_matches(text, "\\A3 devices come to 2 physical processors: 1 GPU and 1 CPU\\.$");
    assert_matches(text, "(?s)Platform 0: AMD.*Device 0.0: ATI RV710.*OpenCL 1.0.*CAL "
                         "1.4.1734.*256 MiB.*Platform 1: Intel");
    assert_lacks(text, "cl_khr_icd");
    assert_contains(OCLTRACE("devices", "-v")->out, "cl_khr_icd");

    json_t *list = OCLTRACE_JSON("devices");
    ck_assert_int_eq(jq_int(list, "processors"), 2);
    ck_assert_uint_eq(jq_length(list, "devices/id=0.0/same_hardware_as"), 0);
    ck_assert_str_eq(jq_text(list, "devices/id=0.1/same_hardware_as/0"), "1.0");
    ck_assert_str_eq(jq_text(list, "devices/id=1.0/same_hardware_as/0"), "0.1");
    ck_assert_str_eq(jq_text(list, "platforms/1/icd_file"), test_format("%s/intel.icd", vendors));
    ck_assert_str_eq(jq_text(list, "platforms/1/library"),
                     test_format("%s/libfake_intel.so", vendors));

    assert_status(
        RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(test_program("chooser"), "devices")),
        0);
    assert_contains(jq_text(OCLTRACE_JSON("audit", "t.oclt"), "findings/id=same-hardware/message"),
                    "are one CPU");
}

static json_t *audit_first_program(void)
{
    RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(test_program("chooser"), "platforms"));
    return OCLTRACE_JSON("audit", "t.oclt");
}

TEST(the_newcomer_learns_what_is_installed_and_why_the_start_is_slow)
{
    use_fake_machine("new_sdk");
    json_t *audit = audit_first_program();
    ck_assert_str_eq(jq_text(audit, "findings/id=no-kernels/message"),
                     "chooser ran no kernel. It found 2 platforms, and never asked for a device.");
    ck_assert_str_eq(jq_text(audit, "platforms/1/name"),
                     "Experimental OpenCL 2.1 CPU Only Platform");
    ck_assert_uint_eq(jq_length(audit, "devices"), 3);
    ck_assert_str_eq(jq_text(audit, "devices/type=gpu/source"), "inventory");
    ck_assert_int_ge(jq_int(audit, "processes/0/driver_load_ns"), 230 * 1000 * 1000);
    assert_contains(jq_text(audit, "findings/id=slow-driver-load/message"), "2 registered drivers");
}

TEST(a_library_of_the_wrong_width_is_named)
{
    const char *library = test_format("%s/libfake_intel.so", use_fake_machine("new_sdk"));
    size_t size;
    char *image = scratch_read(library, &size);
    image[4] ^= 3; /* the ELF class: 1 for 32 bits, 2 for 64 */
    scratch_write_bytes(library, image, size);

    json_t *audit = audit_first_program();
    assert_contains(jq_text(audit, "findings/id=driver-not-loaded/message"),
                    "intel.icd, did not load in chooser");
    assert_contains(jq_text(audit, "findings/id=driver-not-loaded/evidence"), "wrong ELF class");
    assert_contains(jq_text(audit, "advice/0/command"), "ocltrace doctor -- ");

    struct outcome *doctor = OCLTRACE("doctor", "--json", "--root", ".");
    assert_status(doctor, 1);
    assert_matches(jq_text(jq_parse(doctor->out), "findings/id=driver-not-loaded/fix"),
                   "libfake_intel.so is a (32|64)-bit library");
}
