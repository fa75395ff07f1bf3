/* Finding the main loop among commands with exact times. e2e/loops.c has recorded runs. */
#include "model/loop/finder.h"
#include "support/harness.h"
#include "trace/string_hash.h"

enum { COMMAND_NS = 1000, SEEDS = 20 };

static struct loop_finder finder;
static struct kernel kernels[128];
static uint64_t ordinal;
static int64_t now_ns;

static void start(void)
{
    if (finder.history)
        loop_finder_clear(&finder);
    finder = loop_finder_new();
    ordinal = 0;
    now_ns = 0;
}

static struct work enqueue(int name, unsigned thread)
{
    static struct ocltrace_function function = {.name = "clEnqueueNDRangeKernel"};
    memset(function.role_index, -1, sizeof function.role_index);
    kernels[name].name = kernels[name].name ?: string_intern((char[]){(char)name, '\0'});
    struct work work = {WORK_KERNEL,
                        WORK_TIMED,
                        .ordinal = ordinal++,
                        .function = &function,
                        .thread = thread,
                        .call_start_ns = now_ns,
                        .call_end_ns = now_ns,
                        .queue = 1,
                        .kernel = &kernels[name],
                        .start_ns = now_ns,
                        .end_ns = now_ns + COMMAND_NS,
                        .duration_ns = COMMAND_NS};
    loop_finder_enqueued(&finder, &(struct ocltrace_call){.function = &function}, &work);
    return work;
}

static void launch(int name, unsigned thread)
{
    struct work work = enqueue(name, thread);
    loop_finder_finished(&finder, &work);
    now_ns += COMMAND_NS;
}

/* A letter is a kernel, a dot a long pause, and 3(ab) is ababab. Returns where it stopped. */
static const char *play(const char *script)
{
    for (; *script && *script != ')'; script++) {
        char *body;
        long count = g_ascii_isdigit(*script) ? strtol(script, &body, 10) : 0;
        if (*script == '.')
            now_ns += INT64_C(1000000) * COMMAND_NS;
        else if (!count)
            launch(*script, 1);
        while (count-- > 0)
            script = play(body + 1);
    }
    return script;
}

static uint64_t iterations(void)
{
    loop_finder_stop(&finder);
    return finder.longest ? finder.longest->warm_up + finder.longest->measured + 1 : 0;
}

static uint64_t iteration_ns(void)
{
    return span_length(finder.longest->span) / finder.longest->measured;
}

static const struct {
    const char *script;
    uint64_t iterations;
    double commands; /* in each */
} scripts[] = {
    {"100(a)", 100, 1},
    {"xyz50(abc)uv", 50, 3},
    {"40(abac)", 40, 4},                           /* a comes twice */
    {"30(aaabbb)", 30, 6},                         /* everything comes thrice */
    {"30(3(ab)3(cd))", 30, 12},                    /* and in pairs */
    {"20(w20(a)r)", 20, 22},                       /* a short inner loop */
    {"10(100(ab)r)", 1000, 2},                     /* a rare extra */
    {"25(abcdeabcdeabcdeabcxyde)", 100, 5.5},      /* a frequent one */
    {"4(s90(ab)t50(cde)s99(ab)t44(cde))", 8, 332}, /* two inner loops of varying length */
    {"300(w)900(ab)", 900, 2},                     /* set-up has a loop too */
    {"a.b.c99(abc)", 100, 3},                      /* builds in the first iteration */
    {"5000(w)40000(abc)", 40000, 3},               /* beyond what the history holds */
    {"20000(xy)70000(a)9000(b)", 70000, 1},
    {"60(1000(a)1000(b))", 60, 2000},
    {"abcdefghijklmnop", 0, 0},
    {"abcabcabc", 0, 0},
    {"warwbrwcrwdrwerwfrwgrwhr", 0, 0}, /* each kernel once, between like transfers */
};

TEST_EACH(the_main_loop_is_found, G_N_ELEMENTS(scripts))
{
    start();
    play(scripts[_i].script);
    ck_assert_uint_eq(iterations(), scripts[_i].iterations);
    if (scripts[_i].iterations)
        ck_assert_double_eq_tol((double)iteration_ns() / COMMAND_NS / scripts[_i].commands, 1,
                                0.01);
    ck_assert_uint_le(finder.history->count, HISTORY_MOST);
}

static const int alphabets[] = {2, 3, 5, 12, 40};

/* Chance makes short repeats, but none that is a third of the run. */
TEST_EACH(commands_in_random_order_are_no_loop, G_N_ELEMENTS(alphabets))
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        int count = seed % 2 ? 100 : 2000;
        start();
        for (int i = 0; i < count; i++)
            launch('A' + g_rand_int_range(random, 0, alphabets[_i]), 1);
        ck_assert_msg(!iterations() || streak_time(finder.longest) < now_ns / 3, "seed %u", seed);
    }
}

TEST(extra_commands_at_random_do_not_hide_a_loop)
{
    for (guint32 seed = 0; seed < SEEDS; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        start();
        for (int i = 0; i < 500 * 4; i++) {
            launch('a' + i % 4, 1);
            if (g_rand_int_range(random, 0, 20) == 0)
                launch('x' + g_rand_int_range(random, 0, 3), 1);
        }
        ck_assert_double_eq_tol((double)iterations(), 500, 3);
    }
}

static const struct {
    unsigned threads, rounds;
} crowds[] = {{2, 100}, {8, 100}, {4, 10000}};

TEST_EACH(threads_that_mix_their_commands_share_a_loop, G_N_ELEMENTS(crowds))
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned made[8] = {0}, threads = crowds[_i].threads, each = 3 * crowds[_i].rounds;
    start();
    for (unsigned left = threads * each; left > 0;) {
        unsigned thread = (unsigned)g_rand_int_range(random, 0, (int)threads);
        if (made[thread] < each) {
            launch((int)('a' + made[thread]++ % 3), thread + 1);
            left--;
        }
    }
    ck_assert_uint_eq(iterations(), (uint64_t)threads * crowds[_i].rounds);
    ck_assert_uint_eq(finder.longest->threads, threads);
}

TEST(a_thread_for_each_iteration_is_a_loop)
{
    start();
    for (unsigned i = 0; i < 300 * 2; i++)
        launch((int)('a' + i % 2), i / 2 + 1);
    ck_assert_uint_eq(iterations(), 300);
}

/* The second is more than the history holds, so most times come after their commands are gone. */
TEST_EACH(the_device_sets_the_pace_of_a_host_that_runs_ahead, 2)
{
    enum { RUN_NS = 50 * COMMAND_NS };
    size_t count = _i ? 2 * HISTORY_MOST : 100;
    g_autofree struct work *works = g_new(struct work, count);
    start();
    for (size_t i = 0; i < count; i++, now_ns += COMMAND_NS)
        works[i] = enqueue('a', 1);
    for (size_t i = 0; i < count; i++) {
        works[i].start_ns = (int64_t)i * RUN_NS;
        works[i].end_ns = works[i].start_ns + RUN_NS;
        loop_finder_finished(&finder, &works[i]);
    }
    ck_assert_uint_eq(iterations(), count);
    ck_assert_uint_eq(iteration_ns(), RUN_NS);
}
