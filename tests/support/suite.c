#include "support/suite.h"

#include "support/environment.h"
#include "support/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* A backstop: each spawned program has a shorter limit of its own. */
enum { TEST_TIMEOUT_SECONDS = 300 };

/* Check moves twice this many bytes for each assertion that passes. */
enum { LONGEST_MESSAGE = 32 << 10 };

static Suite *suite;
static const char *current_test;
static GPtrArray *kept;

void suite_register_test(const TTest *test, int count, const char *tags)
{
    if (!suite)
        suite = suite_create(program_invocation_short_name);
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TEST_TIMEOUT_SECONDS);
    tcase_set_tags(test_case, tags);
    tcase_add_loop_test(test_case, test, 0, count);
    suite_add_tcase(suite, test_case);
}

void suite_run_test(const char *name, int index, void (*body)(int))
{
    current_test = test_format("%s.%s.%d", program_invocation_short_name, name, index);
    scratch_enter(current_test);
    environment_reset();
    body(index);
    scratch_leave();
}

void test_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "SKIPPED %s: %s\n", current_test,
            (char *)test_keep(g_strdup_vprintf(format, arguments)));
    va_end(arguments);
    scratch_leave();
    exit(EXIT_SUCCESS);
}

void *test_keep(void *memory)
{
    if (!kept)
        kept = g_ptr_array_new();
    g_ptr_array_add(kept, memory);
    return memory;
}

char *test_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return test_keep(text);
}

int main(int argc, char **argv)
{
    check_set_max_msg_size(LONGEST_MESSAGE);
    SRunner *runner = srunner_create(suite);
    srunner_run(runner, NULL, argc > 1 ? argv[1] : NULL, CK_ENV);
    gboolean passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
