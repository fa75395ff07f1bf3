#include "support/fake_driver.h"

#include "support/assertions.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/suite.h"

/* A copy, since the dynamic linker loads a file only once, whatever links lead to it. */
static void install_copy(const char *directory, const char *name)
{
    const char *library = scratch_copy(test_build_path("tests/libfake_icd.so"),
                                       test_format("%s/libfake_%s.so", directory, name));
    scratch_write(test_format("%s/%s.icd", directory, name), test_format("%s\n", library));
}

const char *use_fake_driver(const char *script)
{
    static int uses;
    const char *directory = scratch_aside(test_format("vendors%d", ++uses));
    g_autoptr(GRegex) line =
        g_regex_new("^\\s*driver\\s+(\\w+)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(line, script, 0, &match))
        install_copy(directory, "icd");
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        install_copy(directory, test_keep(g_match_info_fetch(match, 1)));

    g_setenv("FAKE_ICD_SCRIPT", scratch_write(test_format("%s/script", directory), script), TRUE);
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", directory), TRUE);
    return directory;
}

const char *use_fake_machine(const char *name)
{
    const char *path = test_source_path(test_format("tests/fake_icd/machines/%s.txt", name));
    return use_fake_driver(scratch_read(path, NULL));
}

int fake_calls(const char *pattern)
{
    return match_count(scratch_read("calls", NULL), test_format(" %s$", pattern));
}

void use_rusticl(void)
{
    scratch_copy("/etc/OpenCL/vendors/rusticl.icd", "vendors/rusticl.icd");
    g_setenv("OCL_ICD_VENDORS", test_format("%s/", scratch_path("vendors")), TRUE);
    g_setenv("RUSTICL_ENABLE", "llvmpipe", TRUE);
}

void use_fake_nvidia(const char *more)
{
    const char *machine =
        scratch_read(test_source_path("tests/fake_icd/machines/nvidia.txt"), NULL);
    use_fake_driver(test_format("%s%s\n", machine, more));
}
