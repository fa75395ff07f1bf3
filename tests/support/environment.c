#include "support/environment.h"

#include "support/paths.h"
#include "support/scratch.h"
#include "support/spawn.h"
#include "support/suite.h"

#include <stdlib.h>
#include <unistd.h>

/* Programs that die by a signal on purpose must do so as they would with no sanitizer. */
#define LEAVE_SIGNALS "handle_segv=0:handle_sigbus=0:handle_abort=0"

char **environment_change(char **environment, const char *const *changes)
{
    for (; changes && *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
                               : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

static char **add_sanitizer_options(char **environment)
{
    return environment_change(
        environment,
        ARGS("ASAN_OPTIONS=verify_asan_link_order=0:allocator_may_return_null=1:handle_sigill="
             "1:" LEAVE_SIGNALS,
             test_format("LSAN_OPTIONS=print_suppressions=0:suppressions='%s'",
                         test_source_path("tests/support/driver_leaks.txt")),
             "UBSAN_OPTIONS=print_stacktrace=1", "TSAN_OPTIONS=die_after_fork=0:" LEAVE_SIGNALS));
}

static char **add_user_variables(char **environment)
{
    g_auto(GStrv) words = NULL;
    const char *text = g_getenv("TEST_ENV");
    if (text && *text && !g_shell_parse_argv(text, NULL, &words, NULL))
        ck_abort_msg("cannot split TEST_ENV into words: %s", text);
    return environment_change(environment, (const char *const *)words);
}

void environment_reset(void)
{
    /* NVIDIA's loader needs the slash at the end of the vendors' directory. */
    char **clean = environment_change(
        NULL, ARGS(test_format("PATH=%s", g_getenv("PATH")), "LANG=C.UTF-8",
                   test_format("HOME=%s", scratch_aside("home")),
                   test_format("OCL_ICD_VENDORS=%s", test_build_path("tests/vendors/")),
                   test_format("POCL_CACHE_DIR=%s", test_build_path("tests/pocl-cache"))));
    if (*test_sanitizer_runtime())
        clean = add_sanitizer_options(clean);
    clean = test_keep(add_user_variables(clean));
    clearenv();
    for (; *clean; clean++)
        putenv(*clean);

    /* PoCL keeps a program's headers in its cache, and splits the -I that names them at spaces. */
    const char *cache = g_getenv("POCL_CACHE_DIR");
    if (cache && strchr(cache, ' '))
        g_setenv("POCL_CACHE_DIR", test_preloadable(cache), TRUE);
}
