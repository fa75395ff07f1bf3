#include "support/paths.h"

#include "host/preloadable.h"
#include "support/suite.h"

/* Found from the running test, BUILD/tests/NAME, so that a build tree may be moved. */
const char *test_build_path(const char *relative)
{
    static const char *build;
    if (!build) {
        g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
        build = g_canonicalize_filename("../..", self);
    }
    return test_format("%s/%s", build, relative);
}

const char *test_source_path(const char *relative)
{
    return test_format("%s/%s", SOURCE_DIRECTORY, relative);
}

const char *test_preloadable(const char *path)
{
    char *fitting = preloadable_path(path);
    ck_assert_msg(fitting, "no link to %s can be made", path);
    return test_keep(fitting);
}

const char *test_as_shown(const char *path)
{
    return g_regex_match_simple("^[\\w/.+-]+$", path, G_REGEX_RAW, 0)
               ? path
               : test_keep(g_shell_quote(path));
}

const char *test_library(void)
{
    return test_preloadable(test_build_path("libocltrace.so"));
}

const char *test_tool(void)
{
    return test_build_path("ocltrace");
}

const char *test_program(const char *name)
{
    return test_build_path(test_format("tests/bin/%s", name));
}

const char *test_sanitizer_runtime(void)
{
    return SANITIZER_RUNTIME;
}
