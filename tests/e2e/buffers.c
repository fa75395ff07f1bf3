/* Transfers by buffer, and those that need not happen. */
#include "support/harness.h"

enum { MIB = 1 << 20, MS = 1000000 };

static void record(const char *mode, bool with_data)
{
    remove("t.oclt");
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .env = ARGS(with_data ? "OCLTRACE_DATA=1" : "OCLTRACE_DATA"),
                      .argv = ARGS(test_program("uploads"), mode, "5000")),
                  0);
}

/* The rule's findings, however little they cost. */
static json_t *findings(void)
{
    json_t *all = jq_get(OCLTRACE_JSON("check", "--all", "t.oclt"), "findings");
    for (size_t i = json_array_size(all); i-- > 0;)
        if (!g_str_equal(jq_text(all, "%zu/id", i), "redundant-transfer"))
            json_array_remove(all, i);
    return all;
}

static void assert_findings(size_t count)
{
    json_t *found = findings();
    ck_assert_msg(json_array_size(found) == count, "%s", jq_show(found));
}

TEST(data_proves_needless_uploads_and_round_trips)
{
    record("reupload", true);
    assert_findings(2);
    const char *text = jq_show(findings());
    assert_contains(text, "buffer#2 was sent exactly what it already held 10 times (10.0 MiB");
    assert_contains(text, "buffer#3 was read and then sent back unchanged 9 times");
    record("fixed", true);
    assert_findings(0);
}

TEST(without_data_they_are_suspects)
{
    use_fake_driver("transfer_time 2ms");
    record("reupload", false);
    assert_findings(2);
    json_t *found = findings();
    for (int i = 0; i < 2; i++) {
        assert_matches(jq_text(found, "%d/message", i), "^Suspect: ");
        ck_assert_str_eq(jq_text(found, "%d/severity", i), "note");
        assert_matches(jq_text(found, "%d/command", i), "--data -- .*uploads'? reupload");
    }
    record("fixed", false);
    assert_findings(0);
}

TEST_EACH(the_summary_proposes_what_they_cost, 2)
{
    use_fake_driver("transfer_time 30ms");
    record("reupload", _i);
    json_t *step = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "next_step");
    ck_assert_str_eq(jq_text(step, "id"), "redundant-transfer");
    assert_contains(jq_text(step, "message"), _i ? "Stop uploading" : "may be needless");
    ck_assert_int_ge(jq_sum(OCLTRACE_JSON("check", "t.oclt"), "findings", "cost_ns"), 28 * 29 * MS);
    ck_assert_int_ge(jq_int(step, "worth_ns"), 28 * 29 * MS / (_i ? 1 : 2));
}

static json_int_t cost_with(const char *driver, const char *mode)
{
    use_fake_driver(driver);
    record(mode, false);
    return jq_int(findings(), "0/cost_ns");
}

TEST(an_upload_costs_what_the_driver_does_before_its_start)
{
    ck_assert_int_ge(cost_with("delay clEnqueueWriteBuffer 2ms", "reupload"), 10 * 2 * MS * 9 / 10);
}

/* Ten uploads of 20 ms, and then ten waits of 40 ms. */
TEST(an_upload_costs_neither_what_a_kernel_hides_nor_its_wait_for_one)
{
    ck_assert_int_lt(cost_with("kernel_time 50ms\ntransfer_time 20ms", "hidden"), 100 * MS);
    assert_findings(1);
    ck_assert_int_lt(cost_with("kernel_time 40ms", "queued"), 300 * MS);
    assert_findings(1);
}

TEST_EACH(other_needless_transfers_are_found, 4)
{
    static const char *const cases[][3] = {
        {"recreated", "same host memory as one just released 9",
         "contents of one already released 9"},
        {"unawaited", "read and then uploaded .* 10 times", "sent back unchanged 10 times"}};
    use_fake_driver("");
    record(cases[_i / 2][0], _i % 2);
    assert_findings(1);
    assert_matches(jq_text(findings(), "0/message"), cases[_i / 2][1 + _i % 2]);
}

TEST_EACH(what_a_command_may_have_overwritten_is_needed, 14)
{
    use_fake_driver("");
    record(ARGS("reset", "scratch", "filled", "through_a_part", "mapped", "staged",
                "cast_away")[_i / 2],
           _i % 2);
    assert_findings(0);
}

TEST_EACH(data_clears_a_suspect_that_changed, 2)
{
    use_fake_driver("");
    record(_i ? "gated" : "changed", true);
    assert_findings(0);
}

TEST(each_buffer_has_its_bytes_and_time_each_way)
{
    use_fake_driver("transfer_time 1ms");
    record("reupload", false);
    json_t *rows = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "buffers");
    ck_assert_str_eq(jq_text(rows, "0/name"), "buffer#3");
    ck_assert_int_eq(jq_int(rows, "0/to_device/bytes"), 11 * MIB);
    ck_assert_int_eq(jq_int(rows, "0/to_host/total_ns"), 11 * MS);
    ck_assert_int_eq(jq_int(rows, "name=buffer#2/to_device/total_ns"), 11 * MS);
    ck_assert(!jq_find(rows, "name=buffer#2/to_host"));
    g_setenv("OCLTRACE_STACKS", "1", TRUE);
    record("mapped", false);
    assert_matches(OCLTRACE("summary", "t.oclt")->out,
                   "buffer#2 +1.00 MiB +11.0 MiB +11.0 ms +10.0 MiB +20.0 ms +in new_buffer");
}

TEST(buffers_that_are_made_in_turn_share_a_row)
{
    use_fake_driver("");
    record("recreated", false);
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "buffers/name=buffer#4");
    ck_assert_int_eq(jq_int(row, "objects"), 10);
    ck_assert_int_eq(jq_int(row, "to_device/bytes"), 10 * MIB);
}

TEST(past_the_most_rows_no_byte_is_lost)
{
    use_fake_driver("");
    record("many", false);
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_lt(jq_length(summary, "buffers"), 5000);
    ck_assert_int_eq(jq_sum(summary, "buffers", "to_device/bytes"), 3 * MIB + 4 + 5000 * 5001);
    ck_assert_int_eq(jq_int(summary, "buffers/size=%d/to_device/bytes", 4 * MIB), MIB);
    ck_assert_int_eq(jq_int(summary, "buffers/size=1000/objects"), 2);
}
