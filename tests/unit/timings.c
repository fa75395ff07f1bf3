/* Noise against change, on seeded durations. */
#include "cmd/diff/gate.h"

#include "cmd/diff/transfers.h"
#include "cmd/diff/wall.h"
#include "common/api/opencl.h"
#include "model/pool.h"
#include "support/harness.h"

enum { TRIALS = 100, KERNEL_NS = 1000000 };

/* How one run's launches come out. */
struct weather {
    double scale;     /* of the kernel itself */
    double slow_part; /* of the launches, which take up to `slow_by` times longer */
    double slow_by;
};

static struct profile *profile_of(const struct device_row *device, GRand *random, int launches,
                                  struct weather weather)
{
    struct profile *profile = profile_new(NULL, false);
    struct command_row *row = POOL_NEW(profile->pool, command_row, .name = "k", .device = device);
    POOL_KEEP(profile->pool, &row->tally, tally_clear);
    for (int i = 0; i < launches; i++) {
        double delay = g_rand_double(random) < weather.slow_part
                           ? g_rand_double_range(random, 0, weather.slow_by)
                           : g_rand_double_range(random, 0, 0.02);
        struct work work = {.outcome = WORK_TIMED,
                            .duration_ns = (uint64_t)(KERNEL_NS * weather.scale * (1 + delay))};
        tally_add(&row->tally, &work);
    }
    g_ptr_array_add(profile->kernels, row);
    return profile;
}

static struct timing compare(const struct profile *a, const struct profile *b)
{
    struct equal_work work = equal_work_of(a, b, (struct amount_change){0}, false);
    g_autoptr(GArray) kernels = kernels_compare(a, b, &work).list;
    equal_work_clear(&work);
    return g_array_index(kernels, struct timing, 0);
}

static const struct {
    uint64_t type;
    int launches;
    struct weather a, b;
    int fewest_slower, most_slower;
} cases[] = {
    /* A CPU that is busier in one run, until every launch is delayed. */
    {CL_DEVICE_TYPE_CPU, 200, {1, 0, 0}, {1, 0.3, 50}, 0, 0},
    {CL_DEVICE_TYPE_CPU, 200, {1, 1, 1}, {1, 1, 3}, 0, 0},
    {CL_DEVICE_TYPE_CPU, 8, {1, 1, 2}, {1, 1, 2}, 0, 1},
    {CL_DEVICE_TYPE_CPU, 1, {1, 1, 0.9}, {1, 1, 0.9}, 0, 0},
    {CL_DEVICE_TYPE_CPU, 200, {1, 0.2, 50}, {1.3, 0.2, 50}, TRIALS, TRIALS},
    {CL_DEVICE_TYPE_CPU, 4, {1, 0, 0}, {1.3, 0, 0}, TRIALS, TRIALS},
    /* A GPU kernel whose time depends on its data, and one that slows in only some launches. */
    {CL_DEVICE_TYPE_GPU, 1000, {1, 1, 3}, {1, 1, 3}, 0, 1},
    {CL_DEVICE_TYPE_GPU, 1000, {1, 1, 3}, {1.3, 1, 3}, TRIALS, TRIALS},
    {CL_DEVICE_TYPE_GPU, 1000, {1, 0, 0}, {1, 0.3, 2}, TRIALS, TRIALS},
    {CL_DEVICE_TYPE_GPU, 1000, {1, 0, 0}, {1, 0.001, 500}, 0, 1},
    {CL_DEVICE_TYPE_GPU, 1, {1, 0, 0}, {1.3, 0, 0}, TRIALS, TRIALS},
};

TEST(splitting_noisy_work_into_more_launches_is_no_growth)
{
    struct device device = {.type = CL_DEVICE_TYPE_CPU};
    struct device_row row = {.device = &device};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct profile *a = profile_of(&row, random, 10, (struct weather){2, 1, 3});
    struct profile *b = profile_of(&row, random, 20, (struct weather){1, 1, 3});
    ck_assert_double_eq(compare(a, b).growth, 0);
    profile_free(a);
    profile_free(b);
}

TEST_EACH(only_a_real_change_is_called_slower, G_N_ELEMENTS(cases))
{
    struct device device = {.type = cases[_i].type};
    struct device_row row = {.device = &device};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int slower = 0;
    for (int run = 0; run < TRIALS; run++) {
        struct profile *a = profile_of(&row, random, cases[_i].launches, cases[_i].a);
        struct profile *b = profile_of(&row, random, cases[_i].launches, cases[_i].b);
        slower += compare(a, b).verdict == TIMING_SLOWER;
        profile_free(a);
        profile_free(b);
    }
    ck_assert_int_ge(slower, cases[_i].fewest_slower);
    ck_assert_int_le(slower, cases[_i].most_slower);
}

TEST(a_lone_launch_that_is_twelve_times_as_fast_is_faster)
{
    struct device device = {.type = CL_DEVICE_TYPE_CPU};
    struct device_row row = {.device = &device};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct profile *a = profile_of(&row, random, 1, (struct weather){12, 0, 0});
    struct profile *b = profile_of(&row, random, 1, (struct weather){1, 0, 0});
    ck_assert_int_eq(compare(a, b).verdict, TIMING_FASTER);
    ck_assert_int_eq(compare(b, a).verdict, TIMING_SLOWER);
    profile_free(a);
    profile_free(b);
}

static bool has_warned;

static enum gate_outcome gate_of(const struct profile *a, const struct profile *b)
{
    struct comparison comparison = {{a, b},
                                    .work = equal_work_of(a, b, (struct amount_change){0}, false)};
    comparison.kernels = kernels_compare(a, b, &comparison.work);
    comparison.timings[SUBJECT_KERNELS] = comparison.kernels.list;
    comparison.timings[SUBJECT_TRANSFERS] = transfers_compare(a, b, &comparison.work);
    comparison.timings[SUBJECT_WALL] = wall_compare(a, b, &comparison.work);
    comparison.changes = g_ptr_array_new();
    struct gate gate = gate_judge(&comparison, 0.1);
    has_warned = gate.vague->len > 0;
    gate_clear(&gate);
    comparison_clear(&comparison);
    return gate.outcome;
}

TEST(a_real_slowdown_on_a_busy_cpu_does_not_pass_in_silence)
{
    struct device device = {.type = CL_DEVICE_TYPE_CPU};
    struct device_row row = {.device = &device};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int outcomes[GATE_NOISY + 1] = {0};
    for (int run = 0; run < TRIALS; run++) {
        struct profile *a = profile_of(&row, random, 60, (struct weather){1, 0.9, 1.2});
        struct profile *b = profile_of(&row, random, 60, (struct weather){1.38, 0.9, 1.2});
        enum gate_outcome outcome = gate_of(a, b);
        ck_assert(outcome != GATE_PASSED || has_warned);
        outcomes[outcome]++;
        struct timing back = compare(b, a);
        ck_assert(back.verdict != TIMING_FASTER || -back.change > back.noise);
        profile_free(a);
        profile_free(b);
    }
    ck_assert_int_gt(outcomes[GATE_NOISY], 0);
    ck_assert_int_le(outcomes[GATE_PASSED], TRIALS / 25);
}

/* A loop whose pieces take `ns` each, and up to `jitter` times that longer. */
static struct profile *looping(const struct device_row *device, GRand *random, int iterations,
                               double ns, double jitter)
{
    struct profile *profile = profile_of(device, random, iterations, (struct weather){1, 0, 0});
    const struct command_row *kernel = profile->kernels->pdata[0];
    struct loop *loop =
        POOL_NEW(profile->pool, loop, .iterations = (uint64_t)iterations,
                 .iteration_ns = (uint64_t)(ns * (1 + jitter / 2)), .best_ns = KERNEL_NS,
                 .measured = (uint64_t)iterations - 1, .parts = pool_list(profile->pool),
                 .paces = POOL_ARRAY(profile->pool, uint64_t));
    g_ptr_array_add(loop->parts, POOL_NEW(profile->pool, loop_part, kernel->name, .count = 1));
    for (int i = 0; i < 64; i++)
        g_array_append_val(loop->paces,
                           (uint64_t){(uint64_t)(ns * (1 + jitter * g_rand_double(random)))});
    g_ptr_array_add(profile->processes, POOL_NEW(profile->pool, process_row, .loop = loop));
    profile->loop = loop;
    profile->split.wall_ns = loop->iterations * loop->iteration_ns;
    return profile;
}

static const struct {
    int iterations; /* A has 200, of 2 ms */
    double ms, jitter;
    enum gate_outcome outcome;
} walls[] = {
    {200, 2, 0.05, GATE_PASSED}, {900, 2, 0.05, GATE_PASSED},   {200, 2.5, 0.05, GATE_FAILED},
    {50, 3, 0.05, GATE_FAILED}, /* a shorter run, of slower iterations */
    {200, 2, 1, GATE_NOISY},     {200, 1.2, 0.05, GATE_PASSED},
};

TEST_EACH(wall_time_is_judged_by_the_iteration, G_N_ELEMENTS(walls))
{
    struct device device = {.type = CL_DEVICE_TYPE_GPU};
    struct device_row row = {.device = &device};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct profile *a = looping(&row, random, 200, 2e6, 0.05);
    struct profile *b =
        looping(&row, random, walls[_i].iterations, 1e6 * walls[_i].ms, walls[_i].jitter);
    ck_assert_int_eq(gate_of(a, b), walls[_i].outcome);
    profile_free(a);
    profile_free(b);
}
