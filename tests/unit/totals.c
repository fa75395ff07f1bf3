/* The totals, given a recorded run's chunks by hand, against a walk of the same run. */
#include "common/totals/totals.h"
#include "cmd/summary/summary.h"
#include "common/totals/digest.h"
#include "model/profile_figures.h"
#include "support/harness.h"
#include "trace/chunk.h"
#include "trace/process.h"

struct piece {
    struct chunk_header header;
    uint8_t *bytes;
    size_t size;
};

static struct ocltrace *record(int seed, const char *calls, const char *timing)
{
    use_fake_driver("kernel_time midday 30us\nclock_offset 5s\n");
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .env = ARGS("SOAK_MISUSE=1", test_format("OCLTRACE_TIMING=%s", timing)),
                      .argv = ARGS(test_program("soak"), test_format("%d", seed), calls, "1", "3")),
                  0);
    struct ocltrace_error error;
    return test_keep(ocltrace_open(ARGS("t.oclt"), 1, &error));
}

/* Cuts a chunk between records. */
static void add_pieces(GQueue *pieces, const struct chunk *chunk, GRand *random)
{
    uint8_t *bytes = test_keep(g_malloc(chunk->header.committed + 1));
    source_read(chunk->source, chunk_locate(chunk, 0), bytes, chunk->header.committed);
    struct cursor rest = {bytes, bytes + chunk->header.committed, false};
    while (cursor_left(&rest)) {
        struct piece piece = {chunk->header, bytes + (rest.at - bytes), 0};
        for (int left = g_rand_int_range(random, 1, 600); left > 0 && cursor_left(&rest); left--) {
            uint32_t length;
            record_read_head(&rest, &length);
            cursor_take(&rest, length);
        }
        piece.size = (size_t)(rest.at - piece.bytes);
        piece.header.closed &= !cursor_left(&rest);
        g_queue_push_tail(pieces, test_keep(g_memdup2(&piece, sizeof piece)));
    }
}

/* Each stream in order, and the streams in any order. The facts are one of them. */
static GPtrArray *shuffled_pieces(const struct ocltrace_process *public, GRand *random)
{
    const struct process *process = process_of(public);
    GPtrArray *streams = test_keep(g_ptr_array_new()), *pieces = test_keep(g_ptr_array_new());
    g_ptr_array_add(streams, test_keep(g_queue_new()));
    EACH_VAL(const struct chunk, chunk, process->facts)
        add_pieces(streams->pdata[0], chunk, random);
    for (GTreeNode *node = g_tree_node_first(process->streams); node;
         node = g_tree_node_next(node)) {
        GTree *chunks = ((struct stream *)g_tree_node_value(node))->chunks;
        g_ptr_array_add(streams, test_keep(g_queue_new()));
        for (GTreeNode *link = g_tree_node_first(chunks); link; link = g_tree_node_next(link))
            add_pieces(streams->pdata[streams->len - 1], g_tree_node_value(link), random);
    }
    while (streams->len) {
        guint index = g_rand_int(random) % streams->len;
        if (g_queue_is_empty(streams->pdata[index]))
            g_ptr_array_remove_index(streams, index);
        else
            g_ptr_array_add(pieces, g_queue_pop_head(streams->pdata[index]));
    }
    return pieces;
}

static struct digest *digest_of(struct totals *totals)
{
    size_t size;
    g_autofree void *bytes = totals_encode(totals, &size);
    struct digest *digest = digest_decode(bytes, size);
    ck_assert_ptr_nonnull(digest);
    return test_keep(digest);
}

static struct totals *totals_of(const struct ocltrace_process *process, const GPtrArray *pieces)
{
    struct totals *totals = totals_new(0);
    EACH_PTR(const struct piece, piece, pieces)
        totals_add(totals, &piece->header, piece->bytes, piece->size);
    totals_settle(totals, &process_of(process)->state, true);
    return totals;
}

struct stand_in {
    struct profile *profile;
    const struct digest *digest;
};

static void add_digest(void *context, const struct walk *walk)
{
    const struct stand_in *self = context;
    profile_add_figures(self->profile, walk, &self->digest->figures, 0);
}

static json_t *summary_of(struct ocltrace *trace, const struct digest *digest)
{
    struct stand_in self = {test_keep(profile_new(trace, true)), digest};
    struct consumer consumer =
        digest ? (struct consumer){&self, .end = add_digest} : profile_consumer(self.profile);
    struct walk *walk = walk_open(ocltrace_process(trace, 0), &consumer, 1);
    walk_advance(walk, SIZE_MAX);
    walk_close(walk);
    profile_finish(self.profile);
    self.profile->loop = NULL; /* which is found from the order of the records */
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct json_stream stream = summary_begin_json(out, summary_json(self.profile), self.profile);
    output_json_end(&stream);
    fclose(out);
    return jq_parse(test_keep(text));
}

/* A walk rounds each call to nanoseconds, and the totals only their sum. */
static void assert_same_calls(json_t *walked, json_t *totalled)
{
    ck_assert_uint_eq(jq_length(walked, "calls"), jq_length(totalled, "calls"));
    for (size_t i = 0; i < jq_length(walked, "calls"); i++) {
        json_t *expected = jq_get(walked, "calls/%zu", i);
        json_t *got = jq_get(totalled, "calls/name=%s", jq_text(expected, "name"));
        ck_assert_int_eq(jq_int(got, "count"), jq_int(expected, "count"));
        ck_assert_int_eq(jq_int(got, "errors"), jq_int(expected, "errors"));
        ck_assert_int_le(llabs(jq_int(got, "total_ns") - jq_int(expected, "total_ns")),
                         jq_int(expected, "count"));
    }
    json_object_del(walked, "calls");
    json_object_del(totalled, "calls");
}

TEST_EACH(any_interleaving_gives_the_figures_of_a_walk, 6)
{
    struct ocltrace *trace = record(_i, "60000", (const char *[]){"all", "sampled", "off"}[_i % 3]);
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    struct totals *totals = totals_of(process, shuffled_pieces(process, random));
    const struct digest *digest = digest_of(totals);
    totals_free(totals);
    ck_assert_uint_eq(digest->run.unread_records, 0);

    json_t *walked = summary_of(trace, NULL), *totalled = summary_of(trace, digest);
    ck_assert_int_gt(jq_int(walked, "kernels/name=midday/launches"), 0);
    assert_same_calls(walked, totalled);
    const char *key;
    json_t *value;
    json_object_foreach(walked, key, value)
        ck_assert_msg(json_equal(value, json_object_get(totalled, key)), "%s: %s\nagainst %s", key,
                      jq_show(json_object_get(totalled, key)), jq_show(value));
}

TEST_EACH(the_totals_judge_nvidias_times_as_a_walk_does, 2)
{
    use_fake_driver(scratch_read(test_source_path("tests/fake_icd/machines/nvidia.txt"), NULL));
    assert_status(RUN(.way = WAY_PRELOAD, .trace = "t.oclt",
                      .env = ARGS(_i ? "OCLTRACE_TIMING=sampled" : "OCLTRACE_TIMING=inside"),
                      .argv = ARGS(test_program("launches"), "5000")),
                  0);
    struct ocltrace *trace =
        test_keep(ocltrace_open(ARGS("t.oclt"), 1, &(struct ocltrace_error){0}));
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct totals *totals = totals_of(process, shuffled_pieces(process, random));
    json_t *walked = summary_of(trace, NULL), *totalled = summary_of(trace, digest_of(totals));
    totals_free(totals);
    ck_assert_int_gt(jq_int(walked, "kernels/0/%s", _i ? "event_excess_ns" : "timed_inside"), 0);
    if (!_i) /* else the estimate for a device that never rests covers it */
        ck_assert_int_gt(jq_int(walked, "time/tracer_ns"), 0);
    for (const char *const *key = ARGS("kernels", "transfers", "time"); *key; key++)
        ck_assert_str_eq(jq_show(json_object_get(totalled, *key)),
                         jq_show(json_object_get(walked, *key)));
}

/* Passes that split the streams at any place may give a command's times before its call. */
TEST_EACH(counts_survive_any_passes_and_encodings, 3)
{
    struct ocltrace *trace = record(_i, "60000", "all");
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    GPtrArray *pieces = shuffled_pieces(process, random);
    struct totals *totals = totals_new(0);
    for (enum chunk_kind kind = CHUNK_FACTS; kind <= CHUNK_CALLS; kind++) {
        EACH_PTR(const struct piece, piece, pieces) {
            if (piece->header.kind != kind)
                continue;
            totals_add(totals, &piece->header, piece->bytes, piece->size);
            if (g_rand_boolean(random))
                totals_settle(totals, &process_of(process)->state, g_rand_int(random) % 8 == 0);
            if (g_rand_int(random) % 16 == 0)
                digest_of(totals);
        }
    }
    totals_settle(totals, &process_of(process)->state, true);
    json_t *walked = summary_of(trace, NULL), *totalled = summary_of(trace, digest_of(totals));
    totals_free(totals);
    assert_same_calls(walked, totalled);
    for (int i = 0; i < 2; i++) {
        for (const char *const *key = ARGS("launches", "timed", "total_ns", "median_ns"); *key;
             key++) {
            const char *path = test_format("kernels/name=%s/%s", i ? "midday" : "steady", *key);
            ck_assert_int_eq(jq_int(totalled, "%s", path), jq_int(walked, "%s", path));
        }
    }
}

TEST(squeezing_keeps_every_count_and_time)
{
    struct ocltrace *trace = record(1, "60000", "all");
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GPtrArray *pieces = shuffled_pieces(process, random);
    struct totals *before = totals_of(process, pieces);
    EACH_PTR(struct piece, piece, pieces)
        if (piece->header.kind == CHUNK_CALLS)
            piece->size = totals_squeeze(before, piece->bytes, piece->size);
    struct totals *after = totals_of(process, pieces);
    ck_assert(
        json_equal(summary_of(trace, digest_of(before)), summary_of(trace, digest_of(after))));
    totals_free(before);
    totals_free(after);
}

static void scramble(uint8_t *bytes, size_t size, GRand *random)
{
    bytes[g_rand_int(random) % size] = (uint8_t)g_rand_int(random);
}

TEST(scrambled_records_and_totals_do_no_harm)
{
    struct ocltrace *trace = record(1, "3000", "sampled");
    const struct ocltrace_process *process = ocltrace_process(trace, 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned unread = 0, refused = 0;
    for (int round = 0; round < 200; round++) {
        GPtrArray *pieces = shuffled_pieces(process, random);
        EACH_PTR(struct piece, piece, pieces)
            if (piece->header.kind == CHUNK_CALLS || round % 4 == 0)
                scramble(piece->bytes, piece->size, random);
        struct totals *totals = totals_of(process, pieces);
        EACH_PTR(struct piece, piece, pieces)
            ck_assert_uint_le(totals_squeeze(totals, piece->bytes, piece->size), piece->size);
        unread += digest_of(totals)->run.unread_records > 0;

        size_t size;
        g_autofree uint8_t *bytes = totals_encode(totals, &size);
        scramble(bytes, size, random);
        struct digest *digest = digest_decode(bytes, size);
        refused += !digest;
        if (digest)
            summary_of(trace, digest);
        digest_free(digest);
        totals_free(totals);
    }
    ck_assert_uint_gt(unread, 0);
    ck_assert_uint_gt(refused, 0);
}
