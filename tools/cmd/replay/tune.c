#include "cmd/replay/tune.h"

#include "cmd/replay/members.h"
#include "output/json.h"
#include "output/message.h"
#include "output/words.h"

enum {
    MOST_CANDIDATES = 24,
    LARGEST_GROUP = 1 << 13,
    SMALLEST_USEFUL_GROUP =
        16, /* in two and three dimensions, where there are many to choose from */
    REMATCHES = 2,
    LEAST_TIMEOUT_S = 20,
    TIMEOUT_FACTOR = 30,
};

static const double clear_gain = 1.03;

struct candidate {
    size_t size[3];
    size_t items;
    bool is_round; /* all powers of two */
};

const char *tune_size_text(const size_t size[3], unsigned dimensions)
{
    g_autoptr(GString) text = g_string_new(size[0] ? "" : "auto");
    for (unsigned i = 0; size[0] && i < dimensions; i++)
        g_string_append_printf(text, "%s%zu", i ? "x" : "", size[i]);
    return words_intern("%s", text->str);
}

/* Every size that divides the launch, from this dimension on. */
static void list_sizes(const struct capture *capture, const json_t *limits, struct candidate so_far,
                       unsigned dimension, GArray *all)
{
    if (dimension == capture->dimensions) {
        g_array_append_val(all, so_far);
        return;
    }
    size_t room = MIN(number_at(limits, "group"), LARGEST_GROUP) / so_far.items;
    size_t most =
        (size_t)json_integer_value(json_array_get(json_object_get(limits, "items"), dimension));
    for (size_t size = 1; size <= MIN(room, most); size++) {
        if (capture->global[dimension] % size)
            continue;
        struct candidate next = so_far;
        next.size[dimension] = size;
        next.items *= size;
        next.is_round &= (size & (size - 1)) == 0;
        list_sizes(capture, limits, next, dimension + 1, all);
    }
}

/* Drops the unlikely ones, unless that would leave too few. */
static void narrow(GArray *all, bool by_roundness)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    EACH_VAL(const struct candidate, one, all)
        if (by_roundness ? one->is_round : one->items >= SMALLEST_USEFUL_GROUP)
            g_array_append_vals(kept, one, 1);
    if (all->len > MOST_CANDIDATES && kept->len >= MOST_CANDIDATES / 2)
        g_array_append_vals(g_array_set_size(all, 0), kept->data, kept->len);
}

static GArray *choose_candidates(const struct capture *capture, const json_t *limits)
{
    GArray *all = g_array_new(FALSE, TRUE, sizeof(struct candidate));
    list_sizes(capture, limits, (struct candidate){.items = 1, .is_round = true}, 0, all);
    narrow(all, false);
    narrow(all, true);
    guint count = MIN(all->len, MOST_CANDIDATES);
    for (guint i = 0; i < count; i++)
        g_array_index(all, struct candidate, i) =
            g_array_index(all, struct candidate, (size_t)i * all->len / count);
    g_array_set_size(all, count);
    return g_array_set_size(all, count + 1); /* zeros: the driver's choice */
}

static json_t *make_row(const struct replay_run *run, const json_t *result)
{
    const char *size = tune_size_text(run->local, run->capture->dimensions);
    json_t *row = json_pack("{ss sb sO*}", "size", size, "matches",
                            json_is_true(json_object_get(result, "matches")), "error",
                            json_object_get(result, "error"));
    if (json_is_true(json_object_get(row, "matches")))
        json_object_set(row, "median_ns", json_object_get(result, "median_ns"));
    return row;
}

static void insert_by_speed(json_t *rows, json_t *row)
{
    uint64_t time = number_at(row, "median_ns");
    size_t at = time ? 0 : json_array_size(rows);
    for (uint64_t other;
         (other = number_at(json_array_get(rows, at), "median_ns")) && other <= time;)
        at++;
    json_array_insert_new(rows, at, row);
}

/* 0 if the size fails this time. */
static double time_again(struct replay_run run, const size_t size[3])
{
    memcpy(run.local, size, sizeof run.local);
    json_t *result = replay_run_perform(&run);
    uint64_t time =
        json_is_true(json_object_get(result, "matches")) ? number_at(result, "median_ns") : 0;
    json_decref(result);
    return (double)time;
}

/* The best of many noisy times is likely to be a lucky one, so it has to win again. */
static void recommend(json_t *tuning, const struct replay_run *run, const size_t best[3],
                      double gain)
{
    const struct capture *capture = run->capture;
    for (int i = 0; i < REMATCHES && gain >= clear_gain; i++) {
        double recorded = time_again(*run, capture->local), challenger = time_again(*run, best);
        gain = challenger > 0 ? MIN(gain, recorded / challenger) : 0;
    }
    const char *setting =
        words_intern("%s=%s", capture->kernel, tune_size_text(best, capture->dimensions));
    if (gain >= clear_gain)
        json_object_update_new(
            tuning, json_pack("{so sf}", "setting", output_json_text(setting), "speedup", gain));
}

json_t *tune_search(struct replay_run run, const json_t *baseline, gint64 baseline_us)
{
    const json_t *limits = json_object_get(baseline, "limits");
    bool is_fixed = json_is_true(json_object_get(limits, "fixed"));
    json_t *rows = json_array(), *tuning = json_pack("{sb so}", "fixed", is_fixed, "sizes", rows);
    json_t *own = make_row(&run, baseline);
    json_object_set_new(own, "recorded", json_true());
    insert_by_speed(rows, own);
    if (is_fixed)
        return tuning;

    g_autoptr(GArray) candidates = choose_candidates(run.capture, limits);
    run.times_only_if_right = true;
    run.request.timeout_s =
        (unsigned)MAX(LEAST_TIMEOUT_S, TIMEOUT_FACTOR * baseline_us / G_USEC_PER_SEC);
    const size_t *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const size_t *size = g_array_index(candidates, struct candidate, i).size;
        memcpy(run.local, size, sizeof run.local);
        if (memcmp(run.local, run.capture->local, sizeof run.local) == 0)
            continue;
        message_progress((double)i / candidates->len);
        json_t *result = replay_run_perform(&run);
        json_t *row = make_row(&run, result);
        insert_by_speed(rows, row);
        best = json_array_get(rows, 0) == row ? size : best;
        json_decref(result);
    }
    message_progress_end();
    if (best)
        recommend(tuning, &run, best,
                  (double)number_at(own, "median_ns") /
                      (double)number_at(json_array_get(rows, 0), "median_ns"));
    return tuning;
}
