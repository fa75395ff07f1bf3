#include "cmd/diff/kernels.h"

#include "trace/string_hash.h"

static const double LESS = 0.98;

/* The launches of a kernel, or of one of its programs, on all devices. */
struct pair {
    const char *name, *code;
    GPtrArray *rows[2]; /* of struct command_row */
};

static struct pair *new_pair(struct pool *pool, const char *name, const char *code)
{
    return POOL_NEW(pool, pair, name, code, {pool_list(pool), pool_list(pool)});
}

/* How often A launched a size; 0 if it never did. */
static double launches_in_a(const struct pair *pair, const struct work_size *size)
{
    const struct command_row *row = pair->rows[0]->len ? pair->rows[0]->pdata[0] : NULL;
    const struct size_row *found =
        row && row->size_index ? g_hash_table_lookup(row->size_index, size) : NULL;
    return found ? (double)found->tally.count : 0;
}

/* Set-up's sizes would weigh more in the run with fewer iterations, so B then takes A's weights. */
static struct measure measure_side(const struct pair *pair, int side, bool weighs_as_a,
                                   struct timing_side *figures)
{
    struct measure measure = {0};
    EACH_PTR(const struct command_row, row, pair->rows[side]) {
        bool is_cpu = measure_is_cpu(row->device);
        figures->launches += profile_launches(row);
        figures->total_ns += tally_estimate_ns(&row->tally);
        for (guint i = 0; row->sizes && i < row->sizes->len; i++) {
            const struct size_row *size = row->sizes->pdata[i];
            double weight = weighs_as_a ? launches_in_a(pair, &size->size) : 0;
            measure_add(&measure, &size->tally, weight > 0 ? weight : (double)size->tally.count,
                        is_cpu);
        }
        if (!row->sizes)
            measure_add(&measure, &row->tally, (double)row->tally.count, is_cpu);
    }
    figures->launch_ns = measure_typical(&measure);
    figures->is_rough = measure.is_rough;
    return measure;
}

static double count_of(const GPtrArray *rows)
{
    double count = 0;
    EACH_PTR(const struct command_row, row, rows)
        count += (double)row->tally.count;
    return count;
}

/* `surplus_share` is how much of B's launches lie beyond equal work. */
static struct timing compare(const struct pair *pair, const struct equal_work *work,
                             double surplus_share)
{
    struct timing timing = {pair->name, pair->code, .verdict = TIMING_UNKNOWN};
    bool weighs_as_a = surplus_share != 0 && pair->rows[0]->len == pair->rows[1]->len;
    struct measure a = measure_side(pair, 0, false, &timing.a);
    struct measure b = measure_side(pair, 1, weighs_as_a, &timing.b);
    if (!timing.a.launches) {
        timing.verdict = TIMING_ADDED;
    } else if (!timing.b.launches) {
        timing.verdict = TIMING_REMOVED;
        timing.growth = timing.raw_growth = -1;
    } else if (a.weight > 0 && b.weight > 0) {
        double a_count = count_of(pair->rows[0]), b_count = count_of(pair->rows[1]);
        bool did_less =
            work->has_less_amount || b_count * equal_work_items(pair->rows[1]->pdata[0]) <
                                         LESS * a_count * equal_work_items(pair->rows[0]->pdata[0]);
        timing_judge_measures(&timing, &a, &b);
        timing_judge_growth(
            &timing, equal_work_ratio(work, a_count, b_count, surplus_share * b_count), did_less);
    }
    return timing;
}

static void add_variants(GPtrArray *variants, const GPtrArray *kernels)
{
    EACH_PTR(const struct command_row, row, kernels)
        if (row->variants)
            g_ptr_array_extend(variants, row->variants, NULL, NULL);
}

/* They add nothing to their kernel's own row if there is only one code, or none is in both runs. */
static void compare_variants(GArray *timings, const struct pair *kernel,
                             const struct equal_work *work, double surplus_share)
{
    g_autoptr(pool_owner) pool = pool_new();
    struct pair *all = new_pair(pool, NULL, NULL);
    add_variants(all->rows[0], kernel->rows[0]);
    add_variants(all->rows[1], kernel->rows[1]);
    if (all->rows[0]->len < 2 && all->rows[1]->len < 2)
        return;
    GHashTable *in_a = pool_table(pool, NULL, NULL), *shared = pool_table(pool, NULL, NULL);
    GPtrArray *pairs = pool_list(pool);
    struct pair *edited = new_pair(pool, kernel->name, "other");
    EACH_PTR(const struct command_row, row, all->rows[0])
        g_hash_table_add(in_a, (void *)row->code);
    for (int side = 1; side >= 0; side--) {
        EACH_PTR(struct command_row, row, all->rows[side]) {
            struct pair *pair = g_hash_table_lookup(shared, row->code);
            if (!pair && side && g_hash_table_contains(in_a, row->code)) {
                pair = new_pair(pool, row->name, row->code);
                g_hash_table_insert(shared, (void *)row->code, pair);
                g_ptr_array_add(pairs, pair);
            }
            g_ptr_array_add((pair ? pair : edited)->rows[side], row);
        }
    }
    if (edited->rows[0]->len || edited->rows[1]->len)
        g_ptr_array_add(pairs, edited);
    for (guint i = 0; pairs->len > 1 && i < pairs->len; i++) {
        /* One that ran as often in both is set-up's. */
        const struct pair *pair = pairs->pdata[i];
        bool is_set_up = count_of(pair->rows[0]) == count_of(pair->rows[1]);
        struct timing timing = compare(pair, work, is_set_up ? 0 : surplus_share);
        g_array_append_val(timings, timing);
    }
}

static int by_interest(const void *left, const void *right)
{
    const struct timing *first = left, *second = right;
    if ((first->growth != 0) != (second->growth != 0))
        return first->growth != 0 ? -1 : 1;
    uint64_t first_ns = MAX(first->a.total_ns, first->b.total_ns);
    uint64_t second_ns = MAX(second->a.total_ns, second->b.total_ns);
    return (first_ns < second_ns) - (first_ns > second_ns);
}

static void add_rows(struct pool *pool, GHashTable *index, GPtrArray *pairs, const GPtrArray *rows,
                     int side)
{
    EACH_PTR(struct command_row, row, rows) {
        struct pair *pair = g_hash_table_lookup(index, row->name);
        if (!pair) {
            pair = new_pair(pool, row->name, NULL);
            g_hash_table_insert(index, (void *)row->name, pair);
            g_ptr_array_add(pairs, pair);
        }
        g_ptr_array_add(pair->rows[side], row);
    }
}

struct kernel_timings kernels_compare(const struct profile *a, const struct profile *b,
                                      const struct equal_work *work)
{
    g_autoptr(pool_owner) pool = pool_new();
    GHashTable *index = pool_table(pool, string_hash, g_str_equal);
    GPtrArray *pairs = pool_list(pool);
    for (int side = 0; side < 2; side++) {
        add_rows(pool, index, pairs, (side ? b : a)->kernels, side);
        add_rows(pool, index, pairs, (side ? b : a)->command_buffers, side);
    }
    struct kernel_timings timings = {.list = g_array_new(FALSE, FALSE, sizeof(struct timing))};
    double all_a_ns = 0, all_b_ns = 0;
    EACH_PTR(const struct pair, pair, pairs) {
        const struct surplus *surplus = g_hash_table_lookup(work->kernels, pair->name);
        double b_count = count_of(pair->rows[1]);
        double surplus_share = surplus && b_count > 0 ? MIN(surplus->count / b_count, 1) : 0;
        struct timing timing = compare(pair, work, surplus_share);
        double a_ns = count_of(pair->rows[0]) * timing.a.launch_ns;
        timings.compared += timing_is_compared(&timing);
        if (timing.verdict == TIMING_ADDED) {
            all_b_ns += b_count * (1 - surplus_share) * timing.b.launch_ns;
        } else if (timing.verdict != TIMING_UNKNOWN) {
            all_a_ns += a_ns;
            all_b_ns += a_ns * (1 + timing.growth);
        }
        g_array_append_val(timings.list, timing);
        compare_variants(timings.list, pair, work, surplus_share);
    }
    timings.growth = all_a_ns > 0 ? all_b_ns / all_a_ns - 1 : 0;
    g_array_sort(timings.list, by_interest);
    return timings;
}
