/* Each fault that doctor explains, brought about. */
#include "support/fake_driver.h"
#include "support/harness.h"

#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define NVIDIA_GPU "platform \"NVIDIA CUDA\"\n device H100\n vendor_id 0x10de\n"

/* So that file modes bind root too. */
static void give_up_privileges(void)
{
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
    prctl(PR_CAPBSET_DROP, CAP_DAC_READ_SEARCH, 0, 0, 0);
}

/* The working directory stands for the root of /dev, /proc and /sys. */
#define DOCTOR(status, ...)                                                                     \
    report_of(RUN(.before_exec = give_up_privileges,                                            \
                  .argv = ARGS(test_tool(), "doctor", "--json", "--root", ".", ##__VA_ARGS__)), \
              status)

static json_t *report_of(const struct outcome *run, int status)
{
    assert_status(run, status);
    return jq_parse(run->out);
}

#define assert_finding(report, id, key, part) \
    assert_contains(jq_text(report, "findings/id=" id "/" key), part)

static const char *sick(const char *name)
{
    return test_build_path(test_format("tests/sick/%s", name));
}

static void deny(const char *path)
{
    chmod(path, 0);
    if (RUN(.before_exec = give_up_privileges, .argv = ARGS("cat", path))->status == 0)
        test_skip("file modes do not bind this user");
}

/* Registers two libraries, such that a loader opens them in this order. */
static void register_in_order(const char *first, const char *second)
{
    scratch_write("vendors/a.icd", "");
    scratch_write("vendors/b.icd", "");
    GDir *files = g_dir_open("vendors", 0, NULL);
    const char *one = test_format("vendors/%s", g_dir_read_name(files));
    const char *other = test_format("vendors/%s", g_dir_read_name(files));
    g_dir_close(files);
    scratch_write(one, first);
    scratch_write(other, second);
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", scratch_path("vendors")), TRUE);
}

static void put_first_in_path(const char *directory)
{
    g_setenv("LD_LIBRARY_PATH", directory, TRUE);
}

TEST(a_healthy_machine_has_no_fault)
{
    json_t *report = DOCTOR(0, "--", test_program("chooser"), "first");
    assert_contains(jq_text(report, "verdict"), "No fault");
    ck_assert_uint_eq(jq_length(report, "devices"), 1);
    ck_assert_uint_eq(jq_length(report, "platforms"), 1);
    for (size_t i = 0; i < jq_length(report, "findings"); i++)
        ck_assert_str_eq(jq_text(report, "findings/%zu/severity", i), "note");
    assert_matches(spawn_output(OCLTRACE("doctor", "--root", ".")), "pocl.* 1 platform, 1 device$");
    ck_assert_uint_eq(scratch_count("*"), 0);
}

TEST_EACH(icd_files_are_judged_as_the_loader_judges_them, 2)
{
    static const char *const cases[][3] = {
        {"", "", NULL},
        {"", "\n", NULL},
        {"", "\r\n", "carriage return"},
        {"\xef\xbb\xbf", "\n", "byte-order mark"},
        {"", " \t\n", "blanks after"},
        {" ", "\n", "blanks before"},
        {"\n", "\n", "blank first line"},
        {"# mine\n", "\n", "a comment"},
        {"", "\n\n", "more than one line"},
    };
    const char *vendors = use_fake_driver("");
    const char *library = test_format("%s/libfake_icd.so", vendors),
               *file = test_format("%s/icd.icd", vendors);
    if (_i)
        put_first_in_path(sick("loader"));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_write(file, test_format("%s%s%s", cases[i][0], library, cases[i][1]));
        bool loads = jq_length(OCLTRACE_JSON("devices"), "devices") == 1;
        json_t *report = DOCTOR(!loads);
        if (loads)
            continue;
        assert_finding(report, "driver-not-loaded", "message", cases[i][2]);
        ck_assert_str_eq(
            jq_text(report, "findings/id=driver-not-loaded/command"),
            test_format("echo %s | sudo tee %s", test_as_shown(library), test_as_shown(file)));
    }
}

TEST(unusable_icd_files_are_named)
{
    const char *file = test_format("%s/extra.icd", use_fake_driver(""));
    scratch_write(file, " \n");
    assert_finding(DOCTOR(1), "driver-not-loaded", "message", "extra.icd names no library");
    scratch_write_bytes(file, "\xff\xfex\0.\0s\0o\0\r\0\n\0", 14);
    assert_finding(DOCTOR(1), "driver-not-loaded", "command", "echo x.so |");
    scratch_write(file, "libgone.so.1\n");
    assert_finding(DOCTOR(1), "driver-not-loaded", "evidence",
                   "libgone.so.1: cannot open shared object");
    scratch_write(file, "libm.so.6\n");
    assert_finding(DOCTOR(1), "driver-not-loaded", "fix", "not an OpenCL driver");
    deny(file);
    assert_finding(DOCTOR(1), "driver-not-loaded", "command", "chmod a+r");
}

TEST(a_build_of_the_other_width_beside_a_working_one_is_no_fault)
{
    const char *library =
        test_format("%s/libfake_acme32.so", use_fake_driver("driver acme32\ndriver acme64\n"));
    size_t size;
    char *image = scratch_read(library, &size);
    image[4] ^= 3;
    scratch_write_bytes(library, image, size);
    assert_contains(jq_text(DOCTOR(0), "drivers/0/outcome"), "other width");
}

TEST(a_driver_that_crashes_or_hangs_is_a_finding)
{
    use_fake_driver("driver good\ndriver bad\ncrash clGetDeviceIDs\n");
    json_t *report = DOCTOR(1);
    assert_finding(report, "driver-crashes", "message", "libfake_bad.so");
    assert_finding(report, "driver-crashes", "message", "signal 11");
    ck_assert_str_eq(jq_text(report, "drivers/1/outcome"), "1 platform, 1 device");
    assert_contains(jq_text(report, "verdict"), "there would be 1 device");
    assert_status(OCLTRACE("devices"), 1);

    use_fake_driver("hang load\n");
    assert_finding(DOCTOR(1, "--timeout", "300ms"), "driver-hangs", "message",
                   "did not finish in 300 ms");

    register_in_order(scratch_path(scratch_copy(sick("libjealous.so"), "one.so")),
                      sick("libjealous.so"));
    assert_finding(DOCTOR(1), "driver-crashes", "message", "all the drivers together");
}

TEST(a_driver_that_fails_only_after_another_is_told_from_a_broken_one)
{
    register_in_order(sick("old/libdriver.so"), sick("new/libdriver.so"));
    json_t *report = DOCTOR(1);
    assert_finding(report, "driver-not-loaded", "message", "works alone");
    assert_finding(report, "driver-not-loaded", "evidence", "version `SUPPORT_new' not found");
    assert_finding(report, "driver-not-loaded", "command",
                   test_format("LD_PRELOAD=%s", test_preloadable(sick("new/libsupport.so.1"))));
}

TEST(a_driver_that_fails_only_in_the_program_gets_the_linkers_message)
{
    scratch_write("vendors/new.icd", sick("new/libdriver.so"));
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", scratch_path("vendors")), TRUE);
    DOCTOR(0);
    const char *script = scratch_write_script(
        "./app",
        test_format("LD_PRELOAD=\"$LD_PRELOAD:%s\" exec '%s' platforms",
                    test_preloadable(sick("old/libsupport.so.1")), test_program("chooser")));
    json_t *report = DOCTOR(1, "--", script);
    assert_finding(report, "driver-not-loaded", "message", "does not load in chooser, although");
    assert_finding(report, "driver-not-loaded", "evidence", "version `SUPPORT_new' not found");

    RUN(.way = WAY_RUN, .trace = "t.oclt", .argv = ARGS(script));
    assert_finding(OCLTRACE_JSON("audit", "t.oclt"), "driver-not-loaded", "message",
                   "although it does in another process");
}

TEST(an_empty_platform_gets_its_cause)
{
    g_setenv("POCL_CACHE_DIR", "/dev/null/cache", TRUE);
    assert_finding(DOCTOR(1), "empty-platform", "fix", "cannot write its cache, /dev/null/cache");
    g_setenv("POCL_CACHE_DIR", scratch_aside("cache"), TRUE);
    g_setenv("POCL_DEVICES", "abacus", TRUE);
    assert_finding(DOCTOR(1), "empty-platform", "command", "unset POCL_DEVICES");

    use_fake_driver("platform Full\n device Card\n platform rusticl\n");
    assert_finding(DOCTOR(0), "empty-platform", "command", "RUSTICL_ENABLE=");
    use_fake_driver("platform Hollow\n");
    g_setenv("ROCR_VISIBLE_DEVICES", "7", TRUE);
    assert_finding(DOCTOR(1), "empty-platform", "message", "ROCR_VISIBLE_DEVICES=\"7\" is set");
    use_fake_driver("no_platforms\n");
    assert_finding(DOCTOR(1), "driver-without-platform", "message", "ROCR_VISIBLE_DEVICES");
}

TEST(ending_it_while_a_driver_hangs_leaves_no_file)
{
    use_fake_driver("hang clGetDeviceIDs\n");
    struct outcome *doctor = START(.argv = ARGS(test_tool(), "doctor", "--timeout", "1h"),
                                   .env = ARGS(test_format("TMPDIR=%s", scratch_path("."))));
    while (!scratch_count("ocltrace-*/inventory.oclt"))
        g_usleep(1000);
    kill(doctor->pid, SIGTERM);
    ck_assert_int_eq(spawn_finish(doctor)->signal, SIGTERM);
    ck_assert_uint_eq(scratch_count("*"), 0);
}

TEST(the_loaders_variables_are_checked)
{
    const char *vendors = use_fake_driver("");
    put_first_in_path(sick("loader"));
    g_setenv("OPENCL_LAYERS", "/some/layer.so", TRUE);
    json_t *report = DOCTOR(0);
    assert_finding(report, "ignored-variable", "message", "OPENCL_LAYERS is set");
    assert_finding(report, "different-loaders", "message", "Programs that open libOpenCL.so get");
    assert_finding(report, "drivers-left-out", "message", "pocl");

    g_setenv("OCL_ICD_VENDORS", vendors, TRUE);
    report = DOCTOR(1);
    assert_finding(report, "missing-slash", "command",
                   test_format("OCL_ICD_VENDORS=%s/", test_as_shown(vendors)));
    jq_get(report, "findings/id=no-platform");
    ck_assert_ptr_null(jq_find(report, "findings/id=driver-not-loaded"));

    g_setenv("OCL_ICD_VENDORS", "/no/such/vendors/", TRUE);
    assert_finding(DOCTOR(1), "no-vendors-directory", "message", "No such file");
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", scratch_aside("empty")), TRUE);
    report = DOCTOR(1);
    assert_finding(report, "no-platform", "message", "finds no .icd file");
    assert_finding(report, "no-platform", "command", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/");
}

TEST(ocl_icd_may_be_given_one_icd_file)
{
    const char *library = test_format("%s/libfake_icd.so", use_fake_driver(""));
    g_setenv("OCL_ICD_VENDORS", scratch_write("one.icd", library), TRUE);
    if (!strstr(OCLTRACE("doctor", "--root", ".")->out, "(ocl-icd)"))
        test_skip("the system's loader is not ocl-icd");
    ck_assert_uint_eq(jq_length(DOCTOR(0), "devices"), 1);
}

TEST(a_driver_that_is_registered_twice_is_noticed)
{
    const char *library = test_format("%s/libfake_icd.so", use_fake_driver(""));
    register_in_order(library, library);
    int platforms = match_count(spawn_output(RUN(.argv = ARGS(test_program("chooser"), "devices"))),
                                "^Fake Platform");
    ck_assert_int_eq(jq_find(DOCTOR(0), "findings/id=duplicate-driver") != NULL, platforms == 2);
}

TEST(a_missing_or_false_loader_is_a_fault)
{
    use_fake_driver("");
    put_first_in_path(scratch_path("lib"));
    scratch_write("lib/libOpenCL.so", "broken");
    assert_finding(DOCTOR(0), "no-unversioned-loader", "evidence", "lib/libOpenCL.so");
    assert_finding(DOCTOR(1, "--", sick("opener"), "libOpenCL.so"), "loader-not-opened", "command",
                   "ln -s");
    assert_finding(DOCTOR(0, "--", sick("opener"), "libOpenCL.so.1"), "no-opencl-call", "message",
                   "opened libOpenCL.so.1");

    scratch_write("lib/libOpenCL.so.1", "broken");
    assert_finding(DOCTOR(1), "no-loader", "evidence", "lib/libOpenCL.so.1");
    scratch_copy(sick("old/libsupport.so.1"), "lib/libOpenCL.so.1");
    assert_finding(DOCTOR(1), "not-a-loader", "message", "lib/libOpenCL.so.1");
}

TEST(a_command_is_examined_with_its_own_loader_and_variables)
{
    const char *vendors = use_fake_driver("");
    const char *loader =
        scratch_path(scratch_copy(jq_text(DOCTOR(0), "loader"), "private/libOpenCL.so.1"));
    scratch_write("theirs/x.icd", test_format("%s/libfake_icd.so\r\n", vendors));
    json_t *report =
        DOCTOR(1, "--", "env", test_format("LD_LIBRARY_PATH=%s", scratch_path("private")),
               "OCL_ICD_VENDORS=theirs/", test_program("chooser"), "platforms");
    ck_assert_str_eq(jq_text(report, "loader"), loader);
    assert_finding(report, "different-loaders", "message", loader);
    assert_finding(report, "driver-not-loaded", "message", "theirs/x.icd has a carriage return");

    use_fake_driver("crash clBuildProgram\n");
    assert_finding(DOCTOR(1, "--", test_program("chooser"), "first"), "stopped-in-call", "message",
                   "clBuildProgram");
    assert_status(OCLTRACE("doctor", "--", "./absent"), 2);
}

TEST(a_program_of_the_other_width_is_named)
{
    /* The ELF header, one segment, and exit(0), for the i386. */
    static const char program[] =
        "\177ELF\1\1\1\0\0\0\0\0\0\0\0\0\2\0\3\0\1\0\0\0\x54\x80\4\10\x34\0\0\0\0\0\0\0\0\0\0\0"
        "\x34\0\x20\0\1\0\0\0\0\0\0\0"
        "\1\0\0\0\0\0\0\0\0\x80\4\10\0\x80\4\10\x5b\0\0\0\x5b\0\0\0\5\0\0\0\0\x10\0\0"
        "\x31\xdb\x31\xc0\x40\xcd\x80";
    if (sizeof(void *) != 8)
        test_skip("the program is of this build's own width");
    use_fake_driver("");
    chmod(scratch_write_bytes("narrow", program, sizeof program - 1), 0700);
    assert_finding(DOCTOR(1, "--", "./narrow"), "program-width", "message", "is a 32-bit program");
}

static void plug_in_gpu(void)
{
    scratch_write("sys/bus/pci/devices/0000:3b:00.0/class", "0x030200\n");
    scratch_write("sys/bus/pci/devices/0000:3b:00.0/vendor", "0x10de\n");
    scratch_write("sys/bus/pci/devices/0000:00:01.0/class", "0x060400\n");
    scratch_write("sys/bus/pci/devices/0000:00:01.0/vendor", "0x8086\n");
}

TEST(a_gpu_whose_driver_is_not_registered_is_found)
{
    plug_in_gpu();
    use_fake_driver("driver cpu\n platform Soft\n device Core\n type cpu\n");
    scratch_copy(test_build_path("tests/libfake_icd.so"), "lib/libigdrcl.so");
    put_first_in_path(scratch_path("lib"));
    json_t *report = DOCTOR(1);
    assert_finding(report, "gpu-not-offered", "message", "1 GPU from NVIDIA (0000:3b:00.0)");
    if (!g_file_test("/etc/OpenCL/vendors/intel.icd", G_FILE_TEST_EXISTS))
        assert_finding(report, "unregistered-driver", "command", "echo libigdrcl.so | sudo tee");

    g_unsetenv("LD_LIBRARY_PATH");
    use_fake_driver(NVIDIA_GPU);
    DOCTOR(0);
}

static void plug_in(const char *class, const char *vendor, const char *device)
{
    scratch_write("sys/bus/pci/devices/0000:05:00.0/class", class);
    scratch_write("sys/bus/pci/devices/0000:05:00.0/vendor", vendor);
    scratch_write("sys/bus/pci/devices/0000:05:00.0/device", device);
}

TEST(an_instinct_card_without_its_node_is_found)
{
    plug_in("0x120000\n", "0x1002\n", "0x74a1\n");
    scratch_write(
        test_format("%s/icd.icd", use_fake_driver("platform ROCm\n")),
        scratch_path(scratch_copy(test_build_path("tests/libfake_icd.so"), "libamdocl64.so")));
    json_t *report = DOCTOR(1);
    assert_finding(report, "gpu-not-offered", "message", "1 GPU from AMD (0000:05:00.0)");
    assert_finding(report, "amd-kfd-missing", "message", "dev/kfd");
    assert_lacks(jq_show(report), "harmless");
    scratch_write("dev/kfd", "");
    ck_assert_ptr_null(jq_find(DOCTOR(1), "findings/id=amd-kfd-missing"));
}

TEST(an_intel_gpu_gets_the_package_for_its_generation)
{
    use_fake_driver("platform Soft\n device Core\n type cpu\n");
    plug_in("0x030000\n", "0x8086\n", "0x3e92\n");
    assert_finding(DOCTOR(1), "gpu-not-offered", "fix", "intel-opencl-icd-legacy1");
    plug_in("0x030000\n", "0x8086\n", "0x56a0\n");
    assert_lacks(jq_text(DOCTOR(1), "findings/id=gpu-not-offered/fix"), "legacy1");
    plug_in("0x120000\n", "0x8086\n", "0x7d1d\n"); /* an NPU */
    DOCTOR(0);

    if (g_file_test("/etc/OpenCL/vendors/intel_legacy1.icd", G_FILE_TEST_EXISTS))
        return;
    scratch_write("usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl_legacy1.so", "");
    assert_matches(jq_show(jq_get(DOCTOR(0), "findings")),
                   "echo /usr/lib/x86_64-linux-gnu/intel-opencl/libigdrcl_legacy1.so . sudo tee "
                   "[^\"]+/intel_legacy1.icd");
}

TEST(a_denied_device_node_is_found)
{
    use_fake_driver("");
    scratch_write("dev/dri/renderD128", "");
    DOCTOR(0);
    deny("dev/dri/renderD128");
    assert_finding(DOCTOR(1), "device-node-denied", "message",
                   "dev/dri/renderD128: Permission denied");
}

TEST(nvidias_kernel_module_is_checked)
{
    const char *vendors = use_fake_driver("no_platforms\n");
    scratch_copy(test_build_path("tests/libfake_icd.so"), "libnvidia-opencl.so.580.65.06");
    ck_assert_int_eq(symlink("libnvidia-opencl.so.580.65.06", "libnvidia-opencl.so.1"), 0);
    scratch_write(test_format("%s/icd.icd", vendors), scratch_path("libnvidia-opencl.so.1"));
    assert_finding(DOCTOR(1), "nvidia-module-missing", "command", "modprobe nvidia");

    scratch_write("proc/driver/nvidia/version",
                  "NVRM version: NVIDIA UNIX x86_64 Kernel Module  535.54.03  Tue\n");
    assert_finding(DOCTOR(1), "nvidia-version-mismatch", "message", "module is version 535.54.03");
    scratch_write("proc/driver/nvidia/version",
                  "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.65.06  Release\n");
    assert_finding(DOCTOR(1), "nvidia-uvm-missing", "message", "dev/nvidia-uvm");
    scratch_write("dev/nvidia-uvm", "");
    assert_lacks(jq_show(jq_get(DOCTOR(1), "findings")), "\"nvidia-");
}
