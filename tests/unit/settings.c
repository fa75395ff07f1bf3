/* Settings as people type them. */
#include "support/harness.h"

#include "common/settings/settings.h"
#include "common/settings/trace_path.h"
#include "ocltrace/vocabulary.h"

#include <unistd.h>

static struct settings accepted(const char *assignment)
{
    struct settings settings = {0};
    struct value_problem problem = {""};
    ck_assert_msg(settings_assign(&settings, test_keep(g_strdup(assignment)), &problem), "%s",
                  problem.text);
    return settings;
}

TEST(sizes_and_times_take_units_in_any_case)
{
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE=512M").max_size, 512 << 20);
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE= 1.5 gib\r").max_size, 3ULL << 29);
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE=1000000").max_size, 1000000);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=2").delay, 2000000000);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=.25S").delay, 250000000);
    ck_assert_uint_eq(accepted("OCLTRACE_DURATION=2min").duration, 120000000000);
    ck_assert_uint_eq(accepted("OCLTRACE_DURATION=").duration, 0);
}

TEST(units_may_be_spelt_in_the_usual_ways)
{
    const uint64_t second = 1000000000;
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE=512Mi").max_size, 512 << 20);
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE=2 gigabytes").max_size, 2ULL << 30);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=30secs").delay, 30 * second);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=1hr").delay, 3600 * second);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=1d").delay, 86400 * second);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=1h30m").delay, 5400 * second);
    ck_assert_uint_eq(accepted("OCLTRACE_DELAY=2 minutes 5 s").delay, 125 * second);
}

TEST(what_surrounds_a_value_is_no_part_of_it)
{
    ck_assert_str_eq(accepted("OCLTRACE_OUTPUT=a b.oclt\r").output, "a b.oclt");
    ck_assert_str_eq(accepted("OCLTRACE_OUTPUT= \"it's.oclt\"\r").output, "it's.oclt");
    ck_assert_str_eq(accepted("OCLTRACE_DEVICE=\u201cgpu\u201d").device, "gpu");
    ck_assert_uint_eq(accepted("OCLTRACE_MAX_SIZE='1M'").max_size, 1 << 20);
    ck_assert_ptr_null(accepted("OCLTRACE_OUTPUT=\"\"\r").output);
    ck_assert_str_eq(accepted("OCLTRACE_BUILD_OPTIONS=\"-DA\" \"-DB\"").build_options,
                     "\"-DA\" \"-DB\"");
}

TEST(a_path_may_start_from_home)
{
    scratch_write("50%/edits/keep", "");
    g_setenv("HOME", scratch_path("50%"), TRUE);
    ck_assert_str_eq(accepted("OCLTRACE_OUTPUT=~/%p.oclt").output, scratch_path("50%%/%p.oclt"));
    ck_assert_str_eq(accepted("OCLTRACE_REPLACE=~/edits").replace, scratch_path("50%/edits"));
    ck_assert_str_eq(accepted("OCLTRACE_OUTPUT=~t.oclt").output, "~t.oclt");
}

TEST(keywords_lists_and_ranges)
{
    ck_assert(accepted("OCLTRACE_QUIET=Yes ").quiet);
    ck_assert(!accepted("OCLTRACE_QUIET=0").quiet);
    ck_assert_int_eq(accepted("OCLTRACE_TIMING=SAMPLED").timing, TIMING_SAMPLED);
    ck_assert_uint_eq(accepted("OCLTRACE_CLASSES=launch, Sync").classes,
                      1U << CLASS_LAUNCH | 1U << CLASS_SYNC);
    ck_assert_uint_eq(accepted("OCLTRACE_LAUNCHES=5 - 9").launches.first, 5);
    ck_assert_uint_eq(accepted("OCLTRACE_LAUNCHES=-9").launches.first, 1);
    ck_assert_uint_eq(accepted("OCLTRACE_LAUNCHES=5-").launches.last, UINT64_MAX);
    ck_assert_uint_eq(accepted("OCLTRACE_LAUNCHES=7").launches.last, 7);
}

TEST(a_mistake_is_named_and_changes_nothing)
{
    static const char *const mistakes[][2] = {
        {"OCLTRACE_TIMMING=off", "the nearest is OCLTRACE_TIMING"},
        {"OCLTRACE_TIMING=samp", "the nearest is 'sampled'"},
        {"OCLTRACE_CLASSES=launch,transfers", "the nearest is 'transfer'"},
        {"OCLTRACE_MAX_SIZE=1,5G", "expected a size"},
        {"OCLTRACE_MAX_SIZE=-1M", "expected a size"},
        {"OCLTRACE_MAX_SIZE=99999999999T", "expected a size"},
        {"OCLTRACE_MAX_SIZE=512", "the smallest size is 256K"},
        {"OCLTRACE_MAX_SIZE=1G 5M", "expected a size"},
        {"OCLTRACE_DELAY=1h30", "expected a time"},
        {"OCLTRACE_DELAY=1 000s", "expected a time"},
        {"OCLTRACE_DELAY=1.2.3", "expected a time"},
        {"OCLTRACE_DELAY=5 parsecs", "expected a time"},
        {"OCLTRACE_LAUNCHES=9-5", "expected numbers"},
        {"OCLTRACE_LAUNCHES=0-5", "expected numbers"},
        {"OCLTRACE_OUTPUT=a%q.oclt", "%q is not one of"},
        {"OCLTRACE_QUIET=maybe", "expected 1 or 0"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        struct settings settings = {.max_size = 1, .timing = TIMING_OFF};
        struct value_problem problem;
        ck_assert_msg(!settings_assign(&settings, test_keep(g_strdup(mistakes[i][0])), &problem),
                      "%s", mistakes[i][0]);
        assert_contains(problem.text, mistakes[i][1]);
        ck_assert(settings.max_size == 1 && settings.timing == TIMING_OFF && !settings.classes);
    }
}

TEST(a_programs_name_cannot_steer_the_path)
{
    char path[64];
    g_setenv("PMI_RANK", "3", TRUE);
    ck_assert(trace_path_expand(path, sizeof path, "%n.%r.%%.%p", "../a\nb"));
    ck_assert_str_eq(path, test_format("_._a_b.3.%%.%d", getpid()));
    ck_assert(!trace_path_expand(path, 4, "%n", "long"));
}
