/* The report, as a file. tests/browser has what needs a browser. */
#include "support/harness.h"

enum { PIECE_LENGTH = 1, PIECE_MINUS_COUNT = 2, PIECE_TOTAL = 3 };

static const char *report_of(const char *script, const char *program, const char *argument)
{
    use_fake_driver(script);
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .argv = ARGS(test_program(program), argument));
    assert_status(OCLTRACE("report", "-o", "r.html", "t.oclt"), 0);
    return scratch_read("r.html", NULL);
}

static json_t *timeline_of(const char *page)
{
    const char *start = strstr(page, "id='timeline-data'>") + strlen("id='timeline-data'>");
    return jq_parse(test_keep(g_strndup(start, strcspn(start, "<"))));
}

static json_int_t count_slices(json_t *timeline, const char *kind, json_int_t *total_ns)
{
    json_int_t count = 0;
    for (size_t i = 0; i < jq_length(timeline, "rows"); i++) {
        json_t *pieces = jq_get(timeline, "rows/%zu/pieces", i);
        if (!g_str_equal(jq_text(timeline, "rows/%zu/kind", i), kind) ||
            g_str_equal(jq_text(timeline, "rows/%zu/name", i), "ocltrace's own work"))
            continue;
        for (size_t j = 0; j < json_array_size(pieces); j++) {
            json_t *piece = json_array_get(pieces, j);
            json_int_t slices =
                MAX(-json_integer_value(json_array_get(piece, PIECE_MINUS_COUNT)), 1);
            count += slices;
            *total_ns +=
                json_integer_value(json_array_get(piece, slices > 1 ? PIECE_TOTAL : PIECE_LENGTH));
        }
    }
    return count;
}

TEST(the_page_has_each_commands_answer)
{
    const char *page = report_of("kernel_time 2ms\nbuild_log \"all is well\"", "launches", "10");
    assert_contains(page, "launches ran kernels on the GPU &quot;Fake GPU&quot;");
    assert_contains(page, test_keep(g_markup_escape_text(
                              jq_text(OCLTRACE_JSON("summary", "t.oclt"), "verdict/message"), -1)));
    assert_matches(page, "sc_add<td[^>]*>0.0<td data-value='10'>10<td data-value='10'>10<td "
                         "data-value='20000000'>20.0 ms");
    assert_contains(page, "<title>2.00 ms to 2.00 ms: 10</title>");
    assert_contains(page, "all is well");
    assert_contains(page, "atomic_inc(p)");
    assert_lacks(spawn_output(OCLTRACE("report", "--no-sources", "-o-", "t.oclt")), "atomic_inc");
    ck_assert_int_eq(jq_int(timeline_of(page), "rows/kind=memory/pieces/0/2"), 4);
}

TEST(findings_of_audit_and_check_are_there)
{
    const char *page = report_of("platform P\ndevice Slow\ntype cpu\ndevice Fast\nfail clFinish -5",
                                 "launches", "1");
    assert_contains(page, "[idle-accelerator]");
    assert_contains(page, "[failed-call]");
}

TEST(a_failed_build_is_open_and_is_one_finding)
{
    const char *page = report_of("build_error \"no such type\"", "launches", "1");
    assert_match_count(page, "\\[build-failed\\]", 1);
    assert_matches(page, "<details class='build' open>.*no such type.*atomic_inc");
}

TEST(text_from_the_trace_stays_text)
{
    const char *page =
        report_of("platform <u>P\ndevice \"</script><u id='x'>\"\nbuild_log \"</pre>`<u>`\"",
                  "scenarios", "build_options");
    assert_contains(page, "-DE=&lt;/script&gt;&lt;!--");
    assert_match_count(page, "</script", 2);
    assert_lacks(page, "<!--");
    assert_match_count(page, "<u[ >]", 0);
    ck_assert(g_utf8_validate(page, -1, NULL));
    assert_contains(jq_text(timeline_of(page), "rows/kind=queue/name"), "</script><u id='x'>");
    assert_contains(page, "content=\"default-src 'none'; style-src 'sha256-");
}

TEST(the_policy_has_the_digests_of_the_style_and_the_script)
{
    const char *page = report_of("", "launches", "1");
    for (const char *const *tag = (const char *[]){"style", "script", NULL}; *tag; tag++) {
        const char *text = strstr(page, test_format("<%s>", *tag)) + strlen(*tag) + strlen("<>");
        gsize size;
        const guchar *digest = test_keep(g_base64_decode(
            match_group(page, test_format("%s-src 'sha256-([^']+)'", *tag)), &size));
        guchar expected[32];
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
        g_checksum_update(sum, (const guchar *)text,
                          strstr(text, test_format("</%s>", *tag)) - text);
        g_checksum_get_digest(sum, expected, &(gsize){sizeof expected});
        ck_assert(size == sizeof expected && !memcmp(digest, expected, size));
    }
}

TEST(a_large_run_is_merged_and_nothing_is_lost)
{
    const char *page = report_of("kernel_time 100ns\nneeds_flush", "launches", "80000");
    json_t *timeline = timeline_of(page), *summary = OCLTRACE_JSON("summary", "t.oclt");
    json_int_t call_ns = 0, device_ns = 0;
    ck_assert_int_eq(count_slices(timeline, "thread", &call_ns), jq_sum(summary, "calls", "count"));
    ck_assert_int_eq(count_slices(timeline, "queue", &device_ns), 80001);
    ck_assert_double_eq_tol((double)device_ns, 80000 * 100 + 1000, 160000);
    ck_assert_uint_le(jq_length(timeline, "rows/0/pieces") + jq_length(timeline, "rows/1/pieces"),
                      60000);
    ck_assert_uint_lt(strlen(page), 2 << 20);
    assert_contains(page,
                    ",2147483647]"); /* too many were in flight to keep what each waited for */
    assert_contains(page, "are drawn together");
}

TEST(a_stretch_limits_the_timeline_alone)
{
    report_of("kernel_time 1ms", "launches", "10");
    const char *page = spawn_output(OCLTRACE("report", "--from", "1000s", "-o-", "t.oclt"));
    ck_assert_uint_eq(jq_length(timeline_of(page), "rows"), 0);
    assert_contains(page, "to the end, where nothing happened");
    assert_matches(page, "sc_add<td[^>]*>0.0<td data-value='10'>");
    assert_status(OCLTRACE("report", "--from", "2s", "--to", "1s", "-o-", "t.oclt"), 2);
}

TEST(estimates_are_marked_as_such)
{
    g_setenv("OCLTRACE_TIMING", "sampled", TRUE);
    const char *page = report_of("", "launches", "20000");
    assert_matches(page, ">~20.0 ms <span class='faint'>± ");
    assert_contains(page, "commands have no device times");
}

TEST(many_threads_share_a_row)
{
    json_t *timeline = timeline_of(report_of("", "scenarios", "threads_64"));
    json_int_t ns = 0;
    ck_assert_str_eq(jq_text(timeline, "rows/8/name"), "other threads");
    ck_assert_int_eq(count_slices(timeline, "thread", &ns),
                     jq_sum(OCLTRACE_JSON("summary", "t.oclt"), "calls", "count"));
}

TEST(a_run_that_found_nothing_has_a_page_too)
{
    assert_contains(report_of("no_platforms", "launches", "1"), "[no-platform]");
    assert_status(OCLTRACE("report", "-o", "t.oclt", "t.oclt"), 2);
    assert_contains(OCLTRACE("report", "t.oclt")->err, "-o FILE.html");
}
