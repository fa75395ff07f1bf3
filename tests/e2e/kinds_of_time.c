/* Times from inside and from padded events, kernels of one name, the library's own time and calls
 * that were not measured, in traces whose true times are known. */
#include "support/harness.h"
#include "support/trace_writer.h"

#include <math.h>

enum { QUEUE = 0x2000, KERNEL = 0x3000, PADDING_NS = 5600, DEVICE_EPOCH = 1000000000 };
enum timing { BY_EVENT, INSIDE, SKIPPED, UNSTAMPED };

static struct writer *writer;
static uint64_t now, command, last_stamp;
static uint64_t items = 64, period;

#define NOTE(name, text_key, text, ...) \
    note(name, text_key, text, (const struct field[]){__VA_ARGS__, {0}})

struct field {
    const char *key;
    uint64_t number;
};

static void note(const char *name, const char *text_key, const char *text,
                 const struct field *fields)
{
    writer_note(writer, name, 0);
    writer_text_field(writer, text_key, text);
    for (; fields->key; fields++)
        writer_number_field(writer, fields->key, fields->number);
    writer_end(writer);
}

static void begin_process(uint64_t pid, const char *platform)
{
    writer_process(writer, pid, pid, true);
    NOTE("platform", "name", platform, {"id", 1});
    NOTE("device", "name", "card", {"id", 1}, {"platform", 1}, {"type", 4});
}

static void begin(const char *platform)
{
    writer = test_keep(writer_new());
    begin_process(100, platform);
}

/* Each has a program and a build of its own, with the same id. */
static void kernel(uint64_t id, const char *name, uint64_t source, const char *options)
{
    NOTE("program", "origin", "source", {"id", id}, {"blob", source});
    NOTE("build", "options", options, {"id", id}, {"program", id});
    NOTE("kernel", "name", name, {"id", id}, {"build", id});
}

static void begin_calls(void)
{
    writer_chunk(writer, CHUNK_CALLS, 1, 0);
    now = command = last_stamp = 0;
}

static void end_process(void)
{
    writer_state(writer)->exit_ticks = now;
}

static void save(const char *path)
{
    end_process();
    writer_save(writer, path);
}

static void extra(enum call_extra tag, uint64_t value)
{
    writer_varint(writer, tag);
    writer_varint(writer, value);
}

static void write_times(enum timing way, uint64_t queued, uint64_t ns)
{
    writer_record(writer, RECORD_TIMES, now);
    writer_varint(writer, command);
    writer_varint(writer, way == INSIDE     ? COMMAND_STAMPED_INSIDE
                          : way == BY_EVENT ? COMMAND_STAMPED
                                            : COMMAND_UNSTAMPED);
    uint64_t first = DEVICE_EPOCH + queued + (way == INSIDE ? 1000 : 0);
    writer_varint(writer, way == UNSTAMPED ? 13 : format_zigzag((int64_t)(first - last_stamp)));
    for (int i = 0; way == BY_EVENT && i < 2; i++)
        writer_varint(writer, format_zigzag(500));
    if (way != UNSTAMPED) {
        writer_varint(writer, format_zigzag((int64_t)ns));
        last_stamp = first;
    }
    writer_end(writer);
}

/* `ns` is the true time. */
static void launch(uint64_t id, enum timing way, int count, uint64_t ns)
{
    for (int i = 0; i < count; i++) {
        uint64_t queued = now + 100, stamped_ns = ns + (way == BY_EVENT ? PADDING_NS : 0);
        writer_call(writer, KIND_LAUNCH, now + 200, 200, 0);
        writer_handle(writer, QUEUE);
        writer_handle(writer, KERNEL);
        writer_count(writer, 1);
        writer_varint(writer, items);
        writer_varint(writer, POINTEE_NULL);
        extra(EXTRA_DEVICE, 1);
        extra(EXTRA_KERNEL, id);
        if (way != SKIPPED)
            extra(EXTRA_COMMAND, ++command);
        if (period) {
            extra(EXTRA_GROUP, id + items);
            extra(EXTRA_PERIOD, period);
        }
        writer_end(writer);
        now = queued + 1200 + stamped_ns;
        if (way != SKIPPED)
            write_times(way, queued, stamped_ns);
    }
}

static void assert_error_covers(json_t *row, double true_ns)
{
    ck_assert_double_le(fabs(jq_number(row, "estimated_total_ns") - true_ns),
                        jq_number(row, "estimate_error_ns"));
}

static void write_mixed_run(void)
{
    begin("NVIDIA CUDA");
    kernel(1, "copied", 1, "");
    kernel(2, "refused", 1, "");
    kernel(3, "long", 1, "");
    NOTE("kernel-copy", "problem", "it calls printf", {"kernel", 2}, {"device", 1});
    begin_calls();
    launch(1, BY_EVENT, 30, 2000);
    launch(1, INSIDE, 5000, 2000);
    launch(2, BY_EVENT, 2000, 1000);
    launch(3, BY_EVENT, 2, 3000000);
    save("t.oclt");
}

TEST(inside_times_give_the_percentiles_and_events_are_corrected)
{
    write_mixed_run();
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt"), *copied = jq_get(summary, "kernels/0");
    ck_assert_str_eq(jq_text(copied, "name"), "copied");
    ck_assert_str_eq(jq_text(copied, "timed_by"), "mixed");
    ck_assert_int_eq(jq_int(copied, "timed_inside"), 5000);
    ck_assert_int_eq(jq_int(copied, "min_ns"), 2000);
    ck_assert_int_eq(jq_int(copied, "max_ns"), 2000);
    ck_assert_double_eq_tol(jq_number(copied, "total_ns"), 5030 * 2000, 30 * 1000);
    ck_assert_int_eq(jq_int(copied, "total_ns") + jq_int(copied, "event_excess_ns"),
                     5030 * 2000 + 30 * PADDING_NS);
    assert_error_covers(copied, 5030 * 2000);

    json_t *refused = jq_get(summary, "kernels/2");
    ck_assert_str_eq(jq_text(refused, "not_inside_because"), "it calls printf");
    ck_assert(jq_bool(refused, "rough_percentiles"));
    assert_error_covers(refused, 2000 * 1000);
    ck_assert_double_le(fabs(jq_number(summary, "devices/0/busy_ns") - 18060000),
                        jq_number(summary, "devices/0/busy_error_ns"));
}

TEST(a_reason_that_kernels_share_is_given_once)
{
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    begin("NVIDIA CUDA");
    for (uint64_t id = 1; id <= 5; id++) {
        kernel(id, names[id - 1], 1, "");
        NOTE("kernel-copy", "problem", id < 5 ? "wide" : "odd", {"kernel", id}, {"device", 1});
    }
    begin_calls();
    for (uint64_t id = 1; id <= 5; id++)
        launch(id, BY_EVENT, 100 - (int)id * 10, 1000);
    save("t.oclt");
    assert_status(OCLTRACE("report", "-o", "r.html", "t.oclt"), 0);
    assert_contains(scratch_read("r.html", NULL),
                    "a was not timed from inside: wide. The same holds for b, c and d. "
                    "e was not timed from inside: odd.");
}

TEST(only_rows_whose_bias_matters_are_marked)
{
    write_mixed_run();
    const char *text = OCLTRACE("summary", "t.oclt")->out;
    assert_matches(text, "^  copied +5,030 +10.1 ms +\\d+% +2.00 us +2.00 us");
    assert_matches(text, "^  long +2 +6.00 ms +\\d+% +3.00 ms");
    assert_matches(text, "^  refused +2,000 +~3.20 ms +\\d+%\\* +\\d+% +~1.60 us");
    assert_matches(text,
                   "refused\\s+was\\s+not\\s+timed\\s+from\\s+inside:\\s+it\\s+calls\\s+printf");
    assert_status(OCLTRACE("report", "-o", "r.html", "t.oclt"), 0);
    assert_contains(scratch_read("r.html", NULL),
                    "refused was not timed from inside: it calls printf.");
    assert_contains(scratch_read("r.html", NULL), "median ~1.60 us");
    assert_matches(OCLTRACE("export", "--format", "openmetrics", "t.oclt")->out,
                   "^ocltrace_kernel_duration_error_seconds.*refused.* 0.0052");
    json_t *top = OCLTRACE_JSON("top", "t.oclt");
    ck_assert(jq_bool(top, "kernels/name=refused/estimated"));
    ck_assert(!jq_bool(top, "kernels/name=copied/estimated"));
}

TEST(each_command_says_how_it_was_timed)
{
    write_mixed_run();
    const char *dump = OCLTRACE("dump", "t.oclt")->out;
    assert_match_count(dump, "--- copied .* ran for 2.0 us \\(timed inside\\) ---", 5000);
    assert_match_count(dump, "--- refused .* ran for ~1.6 us \\(its event says 6.6 us\\)", 2000);
    assert_match_count(OCLTRACE("dump", "--json", "t.oclt")->out, "\"timed_by\": \"inside\"", 5000);
    assert_status(OCLTRACE("export", "-o", "t.csv", "t.oclt"), 0);
    assert_match_count(scratch_read("t.csv", NULL),
                       "refused.*,1600,.*timed_by=event, event_excess_ns=5000", 2000);
}

TEST(the_events_of_other_drivers_stay_as_they_are)
{
    begin("Another");
    kernel(1, "k", 1, "");
    begin_calls();
    launch(1, BY_EVENT, 10, 1000);
    save("t.oclt");
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0");
    ck_assert_int_eq(jq_int(row, "total_ns"), 10 * (1000 + PADDING_NS));
    ck_assert_ptr_null(jq_find(row, "estimate_error_ns"));
}

TEST(a_rough_row_does_not_confidently_outrank_a_larger_one)
{
    begin("NVIDIA CUDA");
    kernel(1, "rough", 1, "");
    kernel(2, "larger", 1, "");
    begin_calls();
    launch(1, BY_EVENT, 40, 50000);
    launch(2, INSIDE, 40, 50300);
    save("t.oclt");
    assert_contains(jq_text(OCLTRACE_JSON("summary", "t.oclt"), "verdict/message"),
                    "too rough to tell which of rough and larger is");
}

TEST_EACH(events_of_another_size_stay_in_the_percentiles, 2)
{
    uint64_t ns = _i ? 50000 : 4000;
    begin("NVIDIA CUDA");
    kernel(1, "k", 1, "");
    begin_calls();
    launch(1, INSIDE, 600, 1000);
    launch(1, BY_EVENT, 400, ns);
    save("t.oclt");
    ck_assert_double_eq_tol(jq_number(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0/p99_ns"),
                            (double)ns, 1500);
}

TEST(a_group_that_sampling_never_chose_is_estimated_from_its_own_size)
{
    begin("NVIDIA CUDA");
    kernel(1, "k", 1, "");
    begin_calls();
    launch(1, INSIDE, 2000, 1000);
    items = 1 << 20;
    launch(1, BY_EVENT, 32, 100000);
    period = 4096;
    launch(1, SKIPPED, 500, 100000);
    save("t.oclt");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_double_eq_tol(jq_number(summary, "kernels/0/estimated_total_ns"), 55200000, 600000);
    assert_error_covers(jq_get(summary, "kernels/0"), 55200000);
    ck_assert_int_eq(jq_length(summary, "notes"), 1);
    ck_assert_str_eq(jq_text(summary, "notes/0/id"), "sampled");
}

TEST(sampling_with_no_times_at_all_is_not_called_timing_off)
{
    begin("rusticl");
    kernel(1, "k", 1, "");
    begin_calls();
    launch(1, UNSTAMPED, 32, 1000);
    period = 64;
    launch(1, SKIPPED, 100, 1000);
    save("t.oclt");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    assert_contains(jq_text(summary, "notes/id=sampled/message"), "100 commands");
    assert_contains(jq_text(summary, "notes/id=untimed/message"), "32 commands");
    ck_assert_ptr_null(jq_find(summary, "notes/id=timing-off"));
}

static void write_one_kernel(const char *path, enum timing way, uint64_t ns)
{
    begin("NVIDIA CUDA");
    kernel(1, "k", 1, "");
    begin_calls();
    launch(1, way, 200, ns);
    save(path);
}

TEST(diff_does_not_take_another_way_of_timing_for_a_change)
{
    write_one_kernel("inside.oclt", INSIDE, 1000);
    write_one_kernel("events.oclt", BY_EVENT, 1000);
    write_one_kernel("slower.oclt", BY_EVENT, 20000);
    write_one_kernel("a_little.oclt", INSIDE, 1500);
    assert_status(OCLTRACE("diff", "--fail-above", "10%", "inside.oclt", "events.oclt"), 2);
    json_t *diff =
        OCLTRACE_JSON("diff", "--fail-above", "10%", "--allow-noise", "inside.oclt", "events.oclt");
    ck_assert_str_eq(jq_text(diff, "kernels/0/verdict"), "unclear");
    ck_assert(!jq_bool(diff, "failed") && !jq_bool(diff, "kernels/0/a/rough") &&
              jq_bool(diff, "kernels/0/b/rough"));
    assert_status(OCLTRACE("diff", "--fail-above", "10%", "inside.oclt", "slower.oclt"), 1);
    diff = OCLTRACE_JSON("diff", "inside.oclt", "a_little.oclt");
    ck_assert_str_eq(jq_text(diff, "kernels/0/verdict"), "unclear");
}

/* Two ranks, which build in different orders. One program is built twice. */
static void write_namesakes(const char *path, uint64_t edited_source, uint64_t edited_ns)
{
    writer = test_keep(writer_new());
    for (uint64_t rank = 0; rank < 2; rank++) {
        begin_process(100 + rank, "NVIDIA CUDA");
        kernel(1 + rank, "fft", 1, "");
        kernel(2 - rank, "fft", 1, "-DN=2");
        kernel(3, "fft", edited_source, "");
        kernel(4, "fft", 1, "");
        begin_calls();
        launch(1 + rank, INSIDE, 50, 90000);
        launch(2 - rank, INSIDE, 30, 90000);
        launch(3, INSIDE, 10, edited_ns);
        launch(4, INSIDE, 50, 90000);
        end_process();
    }
    writer_save(writer, path);
}

TEST(kernels_of_one_name_are_told_apart_by_their_code)
{
    write_namesakes("t.oclt", 2, 4000);
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt"),
           *fft = jq_get(summary, "kernels/name=fft");
    ck_assert_int_eq(jq_length(summary, "kernels"), 1);
    ck_assert_int_eq(jq_int(fft, "launches"), 280);
    ck_assert_int_eq(jq_length(fft, "variants"), 3);
    ck_assert_int_eq(jq_int(fft, "variants/0/launches"), 200);
    ck_assert_str_eq(jq_text(fft, "variants/1/options"), "-DN=2");
    ck_assert_int_eq(jq_int(fft, "variants/2/median_ns"), 4000);
    const char *code = jq_text(fft, "variants/2/code");
    assert_matches(
        OCLTRACE("summary", "t.oclt")->out,
        "^  fft \\(3 programs\\) +280 .*\\n.* 200 .*\\n.* 60 .*\\n    @[0-9a-f]{8} +20 ");
    assert_match_count(OCLTRACE("dump", "t.oclt")->out, code, 20);
    ck_assert_str_eq(jq_text(OCLTRACE_JSON("top", "t.oclt"), "kernels/0/variants/2/code"), code);
}

TEST(diff_matches_an_edited_program_with_its_earlier_self)
{
    write_namesakes("a.oclt", 2, 4000);
    write_namesakes("b.oclt", 3, 8000);
    json_t *diff = OCLTRACE_JSON("diff", "a.oclt", "b.oclt");
    ck_assert_int_eq(jq_length(diff, "kernels"), 1);
    ck_assert_int_eq(jq_length(diff, "variants"), 3);
    ck_assert_str_eq(jq_text(diff, "variants/code=other/verdict"), "slower");
    ck_assert_str_eq(jq_text(diff, "variants/1/verdict"), "same");
    ck_assert_str_eq(jq_text(diff, "variants/2/verdict"), "same");
    assert_status(OCLTRACE("diff", "--fail-above", "10%", "a.oclt", "b.oclt"), 1);
}

TEST(thousands_of_variants_keep_their_total_and_leave_the_table_short)
{
    enum { COUNT = 1500 };
    begin("NVIDIA CUDA");
    for (uint64_t id = 1; id <= COUNT; id++)
        kernel(id, "generated", id, "");
    begin_calls();
    for (uint64_t id = 1; id <= COUNT; id++)
        launch(id, INSIDE, 1, 1000);
    save("t.oclt");
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "kernels/0");
    ck_assert_int_eq(jq_int(row, "total_ns"), COUNT * 1000);
    ck_assert_int_eq(jq_sum(row, "variants", "launches"), COUNT);
    ck_assert_int_eq(jq_int(row, "variants/code=others/launches"), COUNT - 1023);
    assert_match_count(OCLTRACE("summary", "t.oclt")->out, "^    @", 6);
}

static void own_time(uint64_t start, uint64_t end)
{
    writer_record(writer, RECORD_OWN_TIME, now);
    writer_varint(writer, now - end);
    writer_varint(writer, end - start);
    writer_end(writer);
}

TEST(own_time_counts_once_and_is_nobody_elses)
{
    begin("Another");
    begin_calls();
    now = 600000;
    own_time(200000, 500000);
    writer_simple_call(writer, KIND_FINISH, now = 1000000, 200000, QUEUE);
    own_time(100000, 800000);
    save("t.oclt");
    json_t *summary = OCLTRACE_JSON("summary", "t.oclt");
    ck_assert_int_eq(jq_int(summary, "time/tracer_ns"), 700000);
    ck_assert_int_eq(jq_int(summary, "time/waits_ns"), 200000);
    ck_assert_int_eq(jq_int(summary, "time/host_ns"), 100000);
    assert_contains(OCLTRACE("dump", "t.oclt")->out,
                    "0.000100 --- ocltrace's own work took 700 us ---");
    assert_match_count(OCLTRACE("dump", "t.oclt")->out, "own work", 1);
    assert_match_count(OCLTRACE("dump", "--json", "t.oclt")->out, "own-time", 2);
    assert_lacks(OCLTRACE("dump", "--no-times", "t.oclt")->out, "own work");
    assert_status(OCLTRACE("export", "-o", "t.json", "t.oclt"), 0);
    assert_match_count(scratch_read("t.json", NULL), "\"ph\":\"X\".*\"cat\":\"own-time\"", 2);
}

enum { BUSY_ROUNDS = 250, BUSY_PERIOD = 8, BUSY_NS = 70000 };

/* The device never rests. One launch in eight is timed, and takes `timed_ns`. For a tenth of the
 * run the library waits for the device, to build a copy. */
static json_t *summarise_busy_device(uint64_t timed_ns)
{
    begin("NVIDIA CUDA");
    kernel(1, "k", 1, "");
    begin_calls();
    period = BUSY_PERIOD;
    for (int i = 0; i < BUSY_ROUNDS; i++) {
        launch(1, SKIPPED, BUSY_PERIOD - 1, BUSY_NS);
        launch(1, BY_EVENT, 1, timed_ns);
        if (i == BUSY_ROUNDS / 2)
            own_time(now - now / 5, now);
    }
    save("t.oclt");
    return OCLTRACE_JSON("summary", "t.oclt");
}

TEST(own_time_under_launches_that_were_not_timed_does_not_shorten_the_loop)
{
    json_t *summary = summarise_busy_device(BUSY_NS);
    ck_assert_double_eq_tol(jq_number(summary, "steady/iteration_ns"), BUSY_NS, BUSY_NS / 30.);
    ck_assert_double_eq_tol(jq_number(summary, "time/kernels_ns") / (BUSY_ROUNDS * BUSY_PERIOD),
                            BUSY_NS, BUSY_NS / 30.);
}

TEST(an_estimate_never_takes_more_than_the_whole_iteration)
{
    json_t *summary = summarise_busy_device(BUSY_NS + BUSY_NS / 8);
    ck_assert_int_le(jq_int(summary, "steady/parts/0/time_ns"),
                     jq_int(summary, "steady/iteration_ns"));
}

TEST(calls_that_were_not_measured_are_estimated_from_the_quick_ones)
{
    begin("Another");
    begin_calls();
    for (int i = 0; i < 1000; i++) {
        writer_call(writer, KIND_SET_ARG, now += 1000000, i == 500 ? 900000 : i % 10 ? 0 : 50, 0);
        writer_handle(writer, KERNEL);
        writer_varint(writer, 0);
        writer_varint(writer, POINTEE_NULL);
        writer_end(writer);
    }
    writer_simple_call(writer, KIND_SVM_ARG, now, 0, 0);
    save("t.oclt");
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=clSetKernelArg");
    ck_assert_int_eq(jq_int(row, "unmeasured"), 900);
    ck_assert_int_eq(jq_int(row, "total_ns"), 900000 + 999 * 50);
    const char *text = OCLTRACE("summary", "t.oclt")->out;
    assert_matches(text, "clSetKernelArg +1,000 +~950 us +~949 ns +900 us$");
    assert_matches(text, "clSetKernelArgSVMPointer +1$");
    assert_match_count(OCLTRACE("dump", "t.oclt")->out, "CL_SUCCESS <", 100);
    assert_match_count(OCLTRACE("dump", "--json", "t.oclt")->out, "\"duration_ns\": null", 901);
    assert_status(OCLTRACE("export", "-o", "t.csv", "t.oclt"), 0);
    assert_match_count(scratch_read("t.csv", NULL), ",,\"ok\".*duration=not measured", 901);
}

TEST(whether_a_call_is_measured_or_quick_goes_by_its_ticks)
{
    static const uint64_t ticks[] = {1, 0, 404, 4000};
    begin("Another");
    writer_state(writer)->tick_ns /= 4;
    begin_calls();
    for (size_t i = 0; i < G_N_ELEMENTS(ticks); i++)
        writer_simple_call(writer, KIND_FINISH, now = 40000 * (i + 1) + 1, ticks[i], QUEUE);
    save("t.oclt");
    json_t *row = jq_get(OCLTRACE_JSON("summary", "t.oclt"), "calls/name=clFinish");
    ck_assert_int_eq(jq_int(row, "unmeasured"), 1);
    ck_assert_int_eq(jq_int(row, "total_ns"), 1 + (1 + 101) / 2 + 101 + 1000);
}
