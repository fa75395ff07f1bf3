/* Declaring tests. Each registers itself with the shared main(). */
#pragma once

#include <check.h>
#include <glib.h>

#define TEST(name) DECLARE_TEST(name, 1, NULL)

/* Runs `count` times, each a test of its own, with `_i` counting from 0. */
#define TEST_EACH(name, count) DECLARE_TEST(name, count, NULL)

/* The same, and also run under ThreadSanitizer. */
#define THREADED_TEST(name) DECLARE_TEST(name, 1, "threaded")
#define THREADED_TEST_EACH(name, count) DECLARE_TEST(name, count, "threaded")

#define DECLARE_TEST(name, count, tags)                                       \
    static void test__##name(int _i);                                         \
    static void start__##name(int index)                                      \
    {                                                                         \
        suite_run_test(#name, index, test__##name);                           \
    }                                                                         \
    __attribute__((constructor)) static void register__##name(void)           \
    {                                                                         \
        static const TTest test = {#name, start__##name, __FILE__, __LINE__}; \
        suite_register_test(&test, (int)(count), tags);                       \
    }                                                                         \
    static void test__##name(int _i G_GNUC_UNUSED)

void suite_register_test(const TTest *test, int count, const char *tags);
void suite_run_test(const char *name, int index, void (*body)(int));

/* Ends a test that this machine cannot run, saying why. */
G_GNUC_NORETURN G_GNUC_PRINTF(1, 2) void test_skip(const char *format, ...);

/* Returns `memory`, which then counts as in use until the test ends. */
void *test_keep(void *memory);

/* printf to a string that lives until the test ends. */
G_GNUC_PRINTF(1, 2) char *test_format(const char *format, ...);
