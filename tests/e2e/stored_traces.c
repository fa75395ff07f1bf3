/* Traces of every format version must keep opening, and keep their meaning. Never record these
 * files again: a new version gets new ones. */
#include "support/harness.h"

static const struct {
    const char *trace, *summary;
} stored[] = {
    {"tests/data/version1.oclt", "tests/data/version1.json"},
    {"tests/data/version1_pack.oclt", "tests/data/version1.json"},
    {"tests/data/version2.oclt", "tests/data/version2.json"},
};

/* A later summary may have more keys, and another order. */
static bool has_row(json_t *rows, json_t *expected)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *merged = test_keep(json_copy(json_array_get(rows, i)));
        json_object_update(merged, expected);
        if (json_equal(merged, json_array_get(rows, i)))
            return true;
    }
    return false;
}

TEST_EACH(a_stored_trace_gives_its_stored_summary, G_N_ELEMENTS(stored))
{
    json_t *summary = OCLTRACE_JSON("summary", test_source_path(stored[_i].trace));
    json_t *expected = jq_parse(scratch_read(test_source_path(stored[_i].summary), NULL));
    for (const char *const *key = ARGS("processes", "calls", "kernels", "builds"); *key; key++) {
        size_t count = jq_length(expected, "%s", *key);
        ck_assert_uint_eq(jq_length(summary, "%s", *key), count);
        for (size_t i = 0; i < count; i++) {
            json_t *row = jq_get(expected, "%s/%zu", *key, i);
            ck_assert_msg(has_row(jq_get(summary, "%s", *key), row), "no %s", jq_show(row));
        }
    }
}

TEST(a_stored_capture_replays_exactly)
{
    json_t *report = OCLTRACE_JSON("replay", test_source_path("tests/data/version1_capture.oclt"));
    ck_assert_int_eq(jq_int(report, "replays/0/launch"), 2);
    ck_assert_uint_eq(jq_length(report, "replays/0/outputs"), 4);
    ck_assert(jq_bool(report, "replays/0/matches"));
    ck_assert(jq_bool(report, "replays/0/has_effect"));
}
