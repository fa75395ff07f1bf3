/* Noise against change, on seeded durations. */
#include "cmd/diff/timings.h"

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
    struct timings timings = timings_compare(a, b);
    ck_assert_double_eq(timings.growth, 0);
    g_array_unref(timings.kernels);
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
        g_autoptr(GArray) kernels = timings_compare(a, b).kernels;
        slower += g_array_index(kernels, struct timing, 0).verdict == TIMING_SLOWER;
        profile_free(a);
        profile_free(b);
    }
    ck_assert_int_ge(slower, cases[_i].fewest_slower);
    ck_assert_int_le(slower, cases[_i].most_slower);
}
