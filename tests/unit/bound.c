/* The rules of the verdict, where real runs would put them at the mercy of the machine's load. */
#include "model/bound.h"
#include "cmd/summary/loop_section.h"
#include "cmd/summary/next_step.h"
#include "cmd/summary/summary.h"
#include "common/api/opencl.h"
#include "model/pool.h"
#include "output/words.h"
#include "support/harness.h"

#define MS UINT64_C(1000000)

static const struct {
    uint64_t launches, kernels_ms, enqueues_ms, waits_ms, host_ms;
    bool is_timed;
    enum bound_kind expected;
} runs[] = {
    {100000, 500, 300, 0, 200, true, BOUND_LAUNCH_RATE}, /* kernels of 5 us are overhead too */
    {10000, 500, 300, 0, 200, true, BOUND_DEVICE},
    {10000, 100, 100, 100, 700, true, BOUND_HOST},
    {3, 100, 0, 800, 100, true, BOUND_DRIVER},
    {1000, 0, 10, 900, 90, false, BOUND_DEVICE},
    {100000, 0, 300, 600, 100, false, BOUND_LAUNCH_RATE},
};

static struct profile *profile_of(size_t index)
{
    struct profile *profile = profile_new(NULL, false);
    struct device_row *device = pool_keep(profile->pool, g_new0(struct device_row, 1), g_free);
    enum work_outcome outcome = runs[index].is_timed ? WORK_TIMED : WORK_UNWATCHED;
    g_ptr_array_add(profile->devices, device);
    profile->call_count = profile->outcomes[outcome] = runs[index].launches;
    device->kernels.count = device->kernels.outcomes[outcome] = runs[index].launches;
    device->kernels.total_ns = runs[index].kernels_ms * MS;
    profile->split = (struct time_split){1000 * MS,
                                         {[PHASE_KERNELS] = runs[index].kernels_ms * MS,
                                          [PHASE_ENQUEUES] = runs[index].enqueues_ms * MS,
                                          [PHASE_WAITS] = runs[index].waits_ms * MS,
                                          [PHASE_HOST] = runs[index].host_ms * MS}};
    return profile;
}

TEST_EACH(the_largest_cause_wins, G_N_ELEMENTS(runs))
{
    struct profile *profile = profile_of((size_t)_i);
    ck_assert_str_eq(bound_word(bound_of(profile).kind), bound_word(runs[_i].expected));
    profile_free(profile);
}

TEST_EACH(only_a_host_that_waits_often_is_told_to_wait_less, 2)
{
    struct profile *profile = profile_of(5);
    struct next_step step = {0};
    profile->launches = runs[5].launches;
    profile_call_row(profile, "clFinish")->count = _i ? runs[5].launches : 100;
    next_step_finish(profile, &step);
    ck_assert_str_eq(step.id, _i ? "fewer-waits" : "fewer-launches");
    profile_free(profile);
}

/* Half of the 100,000 commands are in a loop, and half follow it. */
static void add_loop(struct profile *profile, enum work_kind kind)
{
    static const struct ocltrace_process process;
    const struct time_split half = {450 * MS, {[PHASE_WAITS] = 450 * MS}};
    struct loop loop = {
        &process,
        .iterations = 50000,
        .measured = 50000,
        .iteration_ns = 9000,
        .best_ns = 3,
        .split = half,
        .before = {1000 * MS, {[PHASE_TRACER] = 900 * MS, [PHASE_BUILDS] = 100 * MS}},
        .after = half,
        .commands.all = 50000,
        .parts = pool_list(profile->pool)};
    struct loop_part part = {"part", kind, .count = 1};
    g_ptr_array_add(loop.parts, POOL_COPY(profile->pool, &part));
    profile->loop = POOL_COPY(profile->pool, &loop);
}

TEST(what_lies_beside_a_loop_is_judged_by_the_same_rules)
{
    struct profile *profile = profile_of(5);
    add_loop(profile, WORK_KERNEL);
    g_autoptr(GPtrArray) sentences = loop_sentences(profile);
    const char *text = words_paragraph(sentences);
    assert_contains(text, "at best 3,000 times as fast");
    assert_contains(text, "Set-up took 100 ms, bound by builds (100%).");
    assert_contains(text, "What followed took 450 ms, bound by launch rate (100%).");
    profile_free(profile);
}

TEST_EACH(a_loop_of_small_transfers_is_told_to_gather_them, 2)
{
    struct profile *profile = profile_of(5);
    struct next_step step = {0};
    add_loop(profile, _i ? WORK_TRANSFER : WORK_KERNEL);
    next_step_finish(profile, &step);
    ck_assert_str_eq(step.id, _i ? "fewer-transfers" : "fewer-launches");
    profile_free(profile);
}

TEST(the_same_events_distort_a_gpu_and_not_a_cpu)
{
    struct profile *profile = profile_of(0);
    profile->added_events[EVENT_ON_CPU] = 20000;
    ck_assert_uint_eq(bound_distortion(profile).events, 0);
    profile->added_events[EVENT_ON_CPU] = 0;
    profile->added_events[EVENT_PADDED] = 20000;
    ck_assert_uint_eq(bound_distortion(profile).most_ns, 360 * MS);
    profile->added_events[EVENT_ELSEWHERE] = 1;
    ck_assert_uint_eq(bound_distortion(profile).events, 20001);
    ck_assert_uint_eq(bound_distortion(profile).most_ns, 0);
    profile_free(profile);
}

TEST(maps_that_copied_nothing_are_not_among_the_bytes_moved)
{
    struct profile *profile = profile_of(0);
    profile->launches = 1;
    profile->split = (struct time_split){1000 * MS, {[PHASE_TRANSFERS] = 1000 * MS}};
    for (int is_map = 0; is_map < 2; is_map++) {
        struct transfer_row row = {.direction = is_map ? DIRECTION_MAP : DIRECTION_TO_HOST,
                                   .bytes = 1 << 30,
                                   .accounted_bytes = 1 << 30,
                                   .tally = {1, .total_ns = is_map ? 500 : 1000 * MS}};
        g_ptr_array_add(profile->transfers, POOL_COPY(profile->pool, &row));
    }
    assert_contains(summary_verdict(profile), "moving 1.00 GiB in 1 transfer,");
    profile_free(profile);
}

TEST(a_map_that_only_a_link_could_have_copied_is_no_copy_on_a_cpu)
{
    struct device device = {.type = CL_DEVICE_TYPE_GPU};
    struct transfer_row row = {.direction = DIRECTION_MAP,
                               .device = &(struct device_row){.device = &device},
                               .accounted_bytes = 300 * MS,
                               .tally = {1, .total_ns = MS}};
    ck_assert(!profile_copied_nothing(&row));
    device.type = CL_DEVICE_TYPE_CPU;
    ck_assert(profile_copied_nothing(&row));
}
