/* The traces of every release must keep opening whole, and keep their meaning. Never record these
 * files again: a new release gets new ones. tests/data/README.md says what each holds. */
#include "support/harness.h"

#include <stdlib.h>

static const struct {
    const char *trace, *summary;
} stored[] = {
    {"tests/data/version1.oclt", "tests/data/version1.json"},
    {"tests/data/version1_pack.oclt", "tests/data/version1.json"},
    {"tests/data/version2.oclt", "tests/data/version2.json"},
};

static char *read_source(const char *path)
{
    return scratch_read(test_source_path(path), NULL);
}

static bool covers(json_t *found, json_t *expected, const char *key);

static bool has_row(json_t *rows, json_t *expected, const char *key)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (covers(json_array_get(rows, i), expected, key))
            return true;
    return false;
}

/* A later answer may have more keys, rows in another order, and host times that are rounded in
 * another way. "..." stands for any value. */
static bool covers(json_t *found, json_t *expected, const char *key)
{
    if (!found)
        return false;
    if (json_is_object(expected)) {
        json_t *value;
        json_object_foreach(expected, key, value) if (!covers(json_object_get(found, key), value,
                                                              key)) return false;
        return json_is_object(found);
    }
    if (json_is_array(expected)) {
        for (size_t i = 0; i < json_array_size(expected); i++)
            if (!has_row(found, json_array_get(expected, i), key))
                return false;
        return json_is_array(found) && json_array_size(found) == json_array_size(expected);
    }
    json_int_t number = json_integer_value(expected);
    if (number && g_str_has_suffix(key, "_ns"))
        return llabs(json_integer_value(found) - number) <= MIN(1 + number / 1000000, 100);
    return json_equal(found, expected) || g_strcmp0(json_string_value(expected), "...") == 0;
}

static void assert_covers(json_t *found, json_t *expected)
{
    const char *key;
    json_t *value;
    json_object_foreach(expected, key, value)
        ck_assert_msg(covers(json_object_get(found, key), value, key), "%s was %.1500s\nis %.1500s",
                      key, jq_show(value), jq_show(json_object_get(found, key)));
    ck_assert(covers(found, expected, ""));
}

TEST_EACH(a_stored_trace_gives_its_stored_summary, G_N_ELEMENTS(stored))
{
    assert_covers(OCLTRACE_JSON("summary", test_source_path(stored[_i].trace)),
                  jq_parse(read_source(stored[_i].summary)));
}

TEST(every_call_that_the_first_release_recorded_reads_as_it_did)
{
    const char *dump = spawn_output(
        OCLTRACE("dump", "--no-times", test_source_path("tests/data/0.1.0/calls.oclt")));
    const char *expected = read_source("tests/data/0.1.0/calls.txt");
    ck_assert_int_gt(match_count(expected, "^cl"), 300);
    ck_assert_msg(strstr(dump, expected), "the calls differ from tests/data/0.1.0/calls.txt");
}

static struct outcome *ask(const char *arguments)
{
    char **words = test_keep(g_strsplit(test_format("%s\n%s", test_tool(), arguments), "\n", -1));
    return RUN(.argv = (const char *const *)words);
}

TEST(each_command_answers_as_the_first_release_did_or_the_changelog_says_how)
{
    json_t *cases = jq_parse_lines(read_source("tests/data/0.1.0/answers.jsonl")), *old;
    size_t index;
    ck_assert_uint_ge(json_array_size(cases), 11);
    json_array_foreach(cases, index, old)
    {
        scratch_copy(test_source_path(test_format("tests/data/%s", jq_text(old, "trace"))),
                     "t.oclt");
        char *arguments = test_format("%s", jq_text(old, "arguments"));
        if (jq_find(old, "upgrade")) {
            assert_contains(read_source("CHANGELOG.md"), jq_text(old, "upgrade"));
            arguments = test_format("%s %s", arguments, jq_text(old, "upgrade"));
        }
        struct outcome *run = ask(g_strdelimit(arguments, " ", '\n'));
        assert_status(run, (int)jq_int(old, "status"));
        json_t *answer = jq_get(old, "answer");
        assert_covers(json_is_array(answer) ? jq_parse_lines(run->out) : jq_parse(run->out),
                      answer);
    }
}

TEST(the_changelog_opens_with_this_version)
{
    ck_assert_str_eq(match_group(read_source("CHANGELOG.md"), "^## (.*)"),
                     match_group(spawn_output(OCLTRACE("--version")), "^ocltrace (.*)"));
}
