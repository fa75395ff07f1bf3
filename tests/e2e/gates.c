/* `audit --expect`, `check` and `diff --fail-above` pass only a trace that holds what they need. */
#include "support/harness.h"
#include "support/trace_writer.h"

enum gate { AUDIT, CHECK, DIFF_EARLIER, DIFF_LATER, GATE_COUNT };

static void record(const char *trace, const char *const *settings)
{
    use_fake_driver("");
    g_setenv("SOAK_HEALTHY", "1", TRUE);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = trace, .env = settings,
                      .argv = ARGS(test_program("soak"), "1", "40000", "1", "1")),
                  0);
}

/* A limit that no growth reaches. */
static struct outcome *run_gate(enum gate gate, const char *option)
{
    const char *limit = "--fail-above=1000000%";
    return gate == AUDIT   ? OCLTRACE("audit", "--no-probe", "--expect=gpu", "t.oclt", option)
           : gate == CHECK ? OCLTRACE("check", "t.oclt", option)
           : gate == DIFF_EARLIER ? OCLTRACE("diff", limit, "t.oclt", "whole.oclt", option)
                                  : OCLTRACE("diff", limit, "whole.oclt", "t.oclt", option);
}

static void assert_closed(enum gate gate, const char *reason)
{
    struct outcome *closed = run_gate(gate, NULL);
    assert_status(closed, 2);
    assert_contains(strstr(closed->err, "cannot vouch") ? strstr(closed->err, "cannot vouch") : "",
                    reason);
    assert_status(run_gate(gate, "--allow-partial"), 0);
}

static void assert_all_closed(const char *reason)
{
    record("whole.oclt", NULL);
    for (enum gate gate = 0; gate < GATE_COUNT; gate++)
        assert_closed(gate, reason);
}

TEST(a_whole_trace_passes)
{
    record("whole.oclt", NULL);
    record("t.oclt", ARGS("OCLTRACE_FINISH=1"));
    for (enum gate gate = 0; gate < GATE_COUNT; gate++)
        assert_status(run_gate(gate, NULL), 0);
}

TEST(a_cut_trace_does_not)
{
    record("t.oclt", NULL);
    size_t size;
    const char *bytes = scratch_read("t.oclt", &size);
    scratch_write_bytes("t.oclt", bytes, size - 64);
    assert_all_closed("t.oclt");
}

TEST(a_changed_byte_does_not)
{
    record("t.oclt", NULL);
    size_t size;
    char *bytes = scratch_read("t.oclt", &size), *name = memmem(bytes, size, "Fake GPU", 8);
    ck_assert_ptr_nonnull(name);
    *name ^= 1;
    scratch_write_bytes("t.oclt", bytes, size);
    record("whole.oclt", NULL);
    for (enum gate gate = 0; gate < GATE_COUNT; gate++)
        ck_assert_int_ne(run_gate(gate, NULL)->status, 0);
}

TEST(a_window_does_not)
{
    record("t.oclt", ARGS("OCLTRACE_LAUNCHES=20-100"));
    assert_all_closed("only a window was recorded");
}

TEST(a_choice_of_classes_serves_the_gates_that_need_only_launches)
{
    record("whole.oclt", NULL);
    record("t.oclt", ARGS("OCLTRACE_CLASSES=launch"));
    assert_status(run_gate(AUDIT, NULL), 0);
    assert_status(run_gate(DIFF_LATER, NULL), 0);
    assert_closed(CHECK, "only some classes");
}

TEST(a_choice_of_classes_without_launches_serves_none)
{
    record("t.oclt", ARGS("OCLTRACE_CLASSES=memory"));
    ck_assert_int_ne(run_gate(AUDIT, NULL)->status, 0);
    assert_closed(CHECK, "only some classes");
}

TEST_EACH(lost_calls_and_a_ring_with_no_totals_do_not, 2)
{
    struct writer *writer = writer_new();
    writer_process(writer, 1, 100, true);
    writer_state(writer)->lost_calls = _i ? 0 : 7;
    writer_chunk(writer, CHUNK_CALLS, 1, (uint32_t)_i);
    writer_header(writer)->calls_before = _i ? 7 : 0;
    writer_simple_call(writer, KIND_FINISH, 2000, 500, 0x1000);
    ((struct file_header *)writer->file->data)->ring_next = (uint64_t)_i;
    writer_save(writer, "t.oclt");
    assert_closed(CHECK, _i ? "no totals" : "7 calls");
}

TEST(a_fault_in_a_partial_trace_is_still_a_fault)
{
    use_fake_driver("");
    RUN(.way = WAY_PRELOAD, .trace = "t.oclt", .env = ARGS("OCLTRACE_LAUNCHES=1-400"),
        .argv = ARGS(test_program("soak"), "1", "200000", "1", "1"));
    assert_status(run_gate(CHECK, NULL), 1);
    assert_status(OCLTRACE("audit", "--no-probe", "--expect=cpu", "t.oclt"), 1);
}
