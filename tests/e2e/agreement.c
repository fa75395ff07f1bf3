/* Every command gives the same counts, times and devices as the others, and as the program itself.
 *
 * Each seed makes a run of several ranks on like GPUs, of which each rank sees only some, with bad
 * stamps and failures. What the programs print and what the driver's script says give the truth,
 * as figures with names such as "0.1/alpha/timed". Each command's output becomes such figures too.
 */
#include "support/harness.h"
#include "support/perfetto.h"

enum { SEEDS = 8, GPUS = 3, RANKS = 3, TRANSFER_NS = 3000 };

#define EACH(item, array)                                                                \
    for (json_t *item##_all = (array), *item = item##_all; item; item = NULL)            \
        for (size_t item##_index = 0; (item = json_array_get(item##_all, item##_index)); \
             item##_index++)

static const char *const gpu_names[GPUS] = {"a", "b", "c"};
static const char *const outcomes[] = {"timed", "untimed", "unwatched", "failed", "unfinished"};

/* ---- Figures: an object of numbers, in which a missing one is 0 ---- */

static void add(json_t *figures, const char *place, const char *name, const char *what,
                json_int_t amount)
{
    g_autofree char *key = g_strjoin("/", place, name, what, NULL);
    amount += json_integer_value(json_object_get(figures, key));
    if (amount)
        json_object_set_new(figures, key, json_integer(amount));
}

/* A figure of some commands counts for their device, and for all devices. */
static void add_work(json_t *figures, const char *device, const char *name, const char *what,
                     json_int_t amount)
{
    add(figures, device, name, what, amount);
    add(figures, "all", name, what, amount);
}

static void add_command(json_t *figures, const char *device, const char *name, const char *outcome,
                        json_int_t ns, json_int_t bytes)
{
    name = g_str_equal(name, "clEnqueueReadBuffer")    ? "device-to-host"
           : g_str_equal(name, "clEnqueueWriteBuffer") ? "host-to-device"
                                                       : name;
    add_work(figures, device, name, "count", 1);
    add_work(figures, device, name, outcome, 1);
    add_work(figures, device, name, "ns", ns);
    add_work(figures, device, name, "bytes", bytes);
    add(figures, device, "kernels", "launches", !strchr(name, '-'));
    add(figures, "timeline", "commands", "drawn",
        !g_str_equal(outcome, "untimed") && !g_str_equal(outcome, "unwatched"));
    add(figures, "timeline", "commands", "length", ns);
}

static void add_calls(json_t *figures, const char *function, json_int_t count, json_int_t errors)
{
    add(figures, "call", function, "count", count);
    add(figures, "call", function, "errors", errors);
    add(figures, "calls", "total", "count", count);
    add(figures, "calls", "total", "errors", errors);
}

/* Compares the figures whose names match, which are those that the command has to give. */
static void assert_agrees(const char *command, json_t *found, json_t *truth, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GString) differences = g_string_new(NULL);
    json_t *both = test_keep(json_copy(truth)), *value;
    const char *key;
    int compared = 0;
    json_object_update(both, found);
    json_object_foreach(both, key, value)
    {
        if (!g_regex_match(regex, key, 0, NULL))
            continue;
        json_int_t said = json_integer_value(json_object_get(found, key));
        json_int_t right = json_integer_value(json_object_get(truth, key));
        if (said != right)
            g_string_append_printf(differences, "\n%s is %lld, not %lld", key, said, right);
        compared++;
    }
    ck_assert_msg(compared > 0 && !differences->len, "%s:%.1500s", command, differences->str);
}

static json_int_t int_or_zero(json_t *root, const char *path)
{
    return json_integer_value(jq_find(root, "%s", path));
}

static const char *text_or(json_t *root, const char *path, const char *otherwise)
{
    return jq_find(root, "%s", path) ? jq_text(root, "%s", path) : otherwise;
}

/* ---- The run, and the truth about it ---- */

/* How a GPU behaves for one rank. */
struct behaviour {
    int bad_every; /* 0 if all its stamps are good */
    bool fails_kernels;
    int kernels_seen;
};

struct rank {
    struct behaviour gpus[GPUS];
    bool is_watched, was_killed;
    const char *output;
};

static json_int_t kernel_ns(int gpu, const char *name)
{
    return (g_str_equal(name, "beta") ? 20000 : 5000) + 1000 * gpu;
}

static struct behaviour script_gpu(GString *script, int gpu, GRand *random)
{
    static const char *const kinds[] = {"zero",        "reversed", "huge",
                                        "unavailable", "dummy",    "unstarted"};
    struct behaviour behaviour = {.bad_every = g_rand_int_range(random, 0, 5)};
    behaviour.fails_kernels = !g_rand_int_range(random, 0, 8);
    g_string_append_printf(
        script,
        "device \"Like GPU\"\nuuid %032d\npci 0000:0%d:00.0\ntransfer_time %dns\n"
        "kernel_time %lldns\nkernel_time beta %lldns\nclock_offset %ds\n",
        gpu + 1, gpu + 1, TRANSFER_NS, kernel_ns(gpu, ""), kernel_ns(gpu, "beta"),
        g_rand_int_range(random, 0, 5000));
    if (behaviour.bad_every)
        g_string_append_printf(script, "stamps %s every %d\n",
                               kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))],
                               behaviour.bad_every);
    if (behaviour.fails_kernels)
        g_string_append(script, "kernel_error -5\n");
    return behaviour;
}

/* Each rank has its own GPU first, as a scheduler arranges it, and may see the next ones too. */
static struct rank run_rank(int number, GRand *random)
{
    struct rank rank = {.is_watched = number == 0 || g_rand_int_range(random, 0, 6)};
    g_autoptr(GString) script = g_string_new("platform Fake\n");
    const char *argv[GPUS + 3] = {test_program("seeded_run"),
                                  test_format("%u", g_rand_int(random))};
    for (int i = 0, count = g_rand_int_range(random, 1, GPUS + 1); i < count; i++) {
        int gpu = (number + i) % GPUS;
        rank.gpus[gpu] = script_gpu(script, gpu, random);
        argv[i + 2] = gpu_names[gpu];
    }
    g_string_append_printf(script, "fail clEnqueueNDRangeKernel -4 when %d\n",
                           g_rand_int_range(random, GPUS + 1, 30));
    use_fake_driver(script->str);
    struct outcome *run =
        RUN(.way = WAY_PRELOAD, .trace = test_format("%d.oclt", number), .argv = argv,
            .env = ARGS(test_format("OMPI_COMM_WORLD_RANK=%d", number),
                        rank.is_watched ? "OCLTRACE_TIMING=all" : "OCLTRACE_TIMING=off"));
    ck_assert_msg(run->status == 0 || run->signal, "%s", spawn_describe(run));
    rank.output = run->out;
    rank.was_killed = run->signal;
    return rank;
}

static const char *foresee(struct rank *rank, int gpu, bool is_kernel, const char *fate)
{
    struct behaviour *behaviour = &rank->gpus[gpu];
    behaviour->kernels_seen += is_kernel;
    if (!rank->is_watched)
        return "unwatched";
    if (g_str_equal(fate, "abandoned"))
        return "unfinished";
    if (g_str_equal(fate, "aborted") || (is_kernel && behaviour->fails_kernels))
        return "failed";
    return is_kernel && behaviour->bad_every && behaviour->kernels_seen % behaviour->bad_every == 0
               ? "untimed"
               : "timed";
}

static void add_truth(json_t *truth, struct rank *rank, const char *const *ids)
{
    g_auto(GStrv) lines = g_strsplit(rank->output, "\n", -1);
    for (char **line = lines; **line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        if (g_str_equal(words[0], "call")) {
            add_calls(truth, words[1], 1, !g_str_equal(words[2], "0"));
            continue;
        }
        int gpu = words[1][0] - 'a';
        json_int_t bytes = strtoll(words[3], NULL, 10);
        const char *outcome = foresee(rank, gpu, !bytes, words[4]);
        json_int_t ns = bytes ? TRANSFER_NS : kernel_ns(gpu, words[2]);
        add_command(truth, ids[gpu], words[2], outcome, g_str_equal(outcome, "timed") ? ns : 0,
                    bytes);
        if (g_str_equal(outcome, "unfinished") && rank->was_killed) /* an exit ends them */
            add(truth, ids[gpu], "commands", "in_flight", 1);
    }
}

/* The tool chooses the ids. Each GPU's own kernel shows which it got, and no two may share one. */
static json_t *make_run(int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    struct rank ranks[RANKS];
    for (int i = 0; i < RANKS; i++)
        ranks[i] = run_rank(i, random);
    json_t *summary = OCLTRACE_JSON("summary", "."), *truth = test_keep(json_object());
    const char *ids[GPUS];
    for (int gpu = 0; gpu < GPUS; gpu++) {
        ids[gpu] = jq_text(summary, "kernels/name=on_%s/device_id", gpu_names[gpu]);
        for (int other = 0; other < gpu; other++)
            ck_assert_str_ne(ids[gpu], ids[other]);
    }
    for (int i = 0; i < RANKS; i++)
        add_truth(truth, &ranks[i], ids);
    return truth;
}

/* ---- What each command says ---- */

static void add_summary_row(json_t *found, json_t *row, const char *name, json_int_t count)
{
    const char *device = jq_text(row, "device_id");
    add_work(found, device, name, "count", count);
    add_work(found, device, name, "ns", jq_int(row, "total_ns"));
    add_work(found, device, name, "bytes", int_or_zero(row, "bytes"));
    for (size_t i = 0; i < G_N_ELEMENTS(outcomes); i++)
        add_work(found, device, name, outcomes[i], jq_int(row, "%s", outcomes[i]));
}

static void read_summary(json_t *found)
{
    json_t *summary = OCLTRACE_JSON("summary", ".");
    EACH(row, jq_get(summary, "kernels"))
        add_summary_row(found, row, jq_text(row, "name"), jq_int(row, "launches"));
    EACH(row, jq_get(summary, "transfers"))
        add_summary_row(found, row, jq_text(row, "direction"), jq_int(row, "count"));
    EACH(row, jq_get(summary, "calls"))
        add_calls(found, jq_text(row, "name"), jq_int(row, "count"), jq_int(row, "errors"));
    EACH(row, jq_get(summary, "devices"))
        add(found, jq_text(row, "id"), "kernels", "launches", jq_int(row, "launches"));
}

static void read_audit(json_t *found)
{
    json_t *audit = jq_parse(OCLTRACE("audit", "--json", ".")->out);
    ck_assert_uint_eq(jq_length(audit, "devices"), GPUS);
    EACH(row, jq_get(audit, "devices"))
        add(found, jq_text(row, "id"), "kernels", "launches", jq_int(row, "launches"));
}

static void read_dump(json_t *found)
{
    EACH(line, OCLTRACE_JSON_LINES("dump", ".")) {
        if (g_str_equal(jq_text(line, "type"), "call"))
            add_calls(found, jq_text(line, "name"), 1, jq_bool(line, "failed"));
        else if (g_str_equal(jq_text(line, "type"), "command"))
            add_command(found, text_or(line, "device_id", "?"),
                        text_or(line, "kernel", jq_text(line, "function")),
                        jq_text(line, "outcome"),
                        int_or_zero(line, "end_ns") - int_or_zero(line, "start_ns"), 0);
    }
}

static void read_top(json_t *found)
{
    json_t *top = OCLTRACE_JSON("top", ".");
    add_calls(found, "any", jq_int(top, "calls"), jq_int(top, "errors"));
    EACH(row, jq_get(top, "devices"))
        add(found, jq_text(row, "id"), "commands", "in_flight", jq_int(row, "in_flight"));
    for (int transfers = 0; transfers < 2; transfers++) {
        EACH(row, jq_get(top, transfers ? "transfers" : "kernels")) {
            const char *device = text_or(row, "device", "any"), *name = jq_text(row, "name");
            add_work(found, device, name, "count", jq_int(row, "count"));
            add_work(found, device, name, "ns", jq_int(row, "total_ns"));
            add_work(found, device, name, "bytes", jq_int(row, "bytes"));
        }
    }
}

static const char *export_to(const char *path)
{
    assert_status(OCLTRACE("export", "-o", path, "."), 0);
    return path;
}

/* The query gives kind, name, device, outcome, ns and bytes. */
static void add_rows(json_t *found, const char *database, const char *preparation,
                     const char *query)
{
    EACH(row, jq_parse(spawn_output(
                  RUN(.argv = ARGS("sqlite3", "-bail", "-json", database, preparation, query))))) {
        const char *name = jq_text(row, "name"), *outcome = jq_text(row, "outcome");
        if (g_str_equal(jq_text(row, "kind"), "call"))
            add_calls(found, name, 1, g_str_equal(outcome, "failed"));
        else
            add_command(found, jq_text(row, "device"), name, outcome, int_or_zero(row, "ns"),
                        int_or_zero(row, "bytes"));
    }
}

static void read_sqlite(json_t *found)
{
    add_rows(found, export_to("t.sqlite"), "PRAGMA query_only = 1",
             "SELECT kind, commands.name, id AS device, outcome, duration_ns AS ns, bytes "
             "FROM commands JOIN devices USING (process, device) "
             "UNION ALL SELECT 'call', name, '', outcome, 0, 0 FROM calls");
}

static void read_csv(json_t *found)
{
    add_rows(found, ":memory:", test_format(".import --csv %s rows", export_to("t.csv")),
             "SELECT kind, name, device_id AS device, outcome, duration_ns + 0 AS ns, "
             "bytes + 0 AS bytes FROM rows WHERE kind != 'mark'");
}

/* Notes which device a track is for, if it is a queue's. */
static void note_track(json_t *devices, json_int_t track, const char *name)
{
    if (g_str_has_prefix(name, "queue#"))
        json_object_set_new(devices, test_format("%lld", track),
                            json_string(match_group(name, "\\((\\d+\\.\\d+)\\)")));
}

static void read_chrome(json_t *found)
{
    json_t *devices = test_keep(json_object());
    EACH(event, jq_get(jq_parse(scratch_read(export_to("t.json"), NULL)), "traceEvents")) {
        const char *name = jq_text(event, "name"), *category = text_or(event, "cat", "");
        json_t *device = jq_find(devices, "%lld", jq_int(event, "tid"));
        if (g_str_equal(name, "thread_name"))
            note_track(devices, jq_int(event, "tid"), jq_text(event, "args/name"));
        else if (g_str_equal(category, "call"))
            add_calls(found, name, 1, jq_find(event, "args/error") != NULL);
        else if (*category && device)
            add_command(found, json_string_value(device), name,
                        text_or(event, "args/outcome", "timed"),
                        (json_int_t)(json_number_value(jq_find(event, "dur")) * 1000 + 0.5), 0);
    }
}

static json_t *find_annotation(json_t *event, json_t *labels, const char *key)
{
    EACH(annotation, jq_find(event, "f4"))
        if (g_str_equal(jq_text(labels, "%lld", jq_int(annotation, "f1/0") - 1), key))
            return annotation;
    return NULL;
}

/* A slice's end is the packet after its start. */
static void read_perfetto(json_t *found)
{
    json_t *devices = test_keep(json_object()), *labels = test_keep(json_array());
    json_t *packets = perfetto_packets(export_to("t.pftrace"));
    EACH(packet, packets) {
        if (jq_find(packet, "f12"))
            json_array_append(labels, jq_get(packet, "f12/0/f2/0/f2/0"));
        if (jq_find(packet, "f60"))
            note_track(devices, jq_int(packet, "f60/0/f1/0"), text_or(packet, "f60/0/f2/0", ""));
        if (!jq_find(packet, "f11/0/f10"))
            continue;
        json_t *event = jq_get(packet, "f11/0"),
               *outcome = find_annotation(event, labels, "outcome");
        json_t *device = jq_find(devices, "%lld", jq_int(event, "f11/0"));
        const char *name = jq_text(labels, "%lld", jq_int(event, "f10/0") - 1);
        if (g_str_equal(jq_text(labels, "%lld", jq_int(event, "f3/0") - 1), "call"))
            add_calls(found, name, 1, find_annotation(event, labels, "error") != NULL);
        else if (device)
            add_command(found, json_string_value(device), name,
                        outcome ? jq_text(outcome, "f6/0") : "timed",
                        outcome ? 0
                                : jq_int(packets, "%zu/f8/0", packet_index + 1) -
                                      jq_int(packet, "f8/0"),
                        0);
    }
}

/* The rows of one of the page's tables: each cell's exact value (0 if blank), or else its text. */
static json_t *table_of(const char *page, const char *section)
{
    const char *table =
        match_group(page, test_format("(?s)<section id='%s'.*?<tbody>(.*?)</table>", section));
    json_t *rows = test_keep(json_array());
    g_auto(GStrv) lines = g_strsplit(table, "<tr>", -1);
    for (char **line = lines + 1; *line; line++) {
        json_t *row = json_array();
        g_auto(GStrv) cells = g_strsplit(*line, "<td", -1);
        for (char **cell = cells + 1; *cell; cell++)
            json_array_append_new(row, g_str_has_prefix(*cell, " data-value='")
                                           ? json_integer(MAX(match_int(*cell, "(-?\\d+)"), 0))
                                           : json_string(strchr(*cell, '>') + 1));
        json_array_append_new(rows, row);
    }
    return rows;
}

/* A piece of the page's timeline is one command, or several that lie close together. */
static void read_report_timeline(json_t *found, const char *page)
{
    json_t *timeline = jq_parse(match_group(page, "id='timeline-data'>([^<]*)"));
    EACH(row, jq_get(timeline, "rows")) {
        EACH(piece, g_str_equal(jq_text(row, "kind"), "queue") ? jq_get(row, "pieces") : NULL) {
            json_int_t count = MAX(-jq_int(piece, "2"), 1);
            add(found, "timeline", "commands", "drawn", count);
            add(found, "timeline", "commands", "length", jq_int(piece, count > 1 ? "3" : "1"));
        }
    }
}

static void read_report(json_t *found)
{
    const char *page = spawn_output(OCLTRACE("report", "-o-", "."));
    for (int transfers = 0; transfers < 2; transfers++) {
        EACH(row, table_of(page, transfers ? "transfers" : "kernels")) {
            const char *name = jq_text(row, "0"), *device = jq_text(row, "1");
            add_work(found, device, name, "count", jq_int(row, "2"));
            add_work(found, device, name, transfers ? "bytes" : "timed", jq_int(row, "3"));
            add_work(found, device, name, "ns", jq_int(row, "4"));
        }
    }
    EACH(row, table_of(page, "calls"))
        add_calls(found, jq_text(row, "0"), jq_int(row, "1"), jq_int(row, "2"));
    read_report_timeline(found, page);
}

#define CALLS "^calls?/"
#define EVERYTHING "^(?!.*/commands/)"
/* A timeline leaves out the commands that finished with no times. */
#define TIMELINE CALLS "|/(timed|failed|unfinished|ns)$"

static const struct {
    const char *name;
    void (*read)(json_t *found);
    const char *figures;
} commands[] = {
    {"summary", read_summary, EVERYTHING},
    {"audit", read_audit, "/launches$"},
    {"dump", read_dump, TIMELINE "|/untimed$"},
    {"top", read_top, "^calls/|/in_flight$|^(all/[^/]*|[0-9.]+/[^-/]*)/(count|ns|bytes)$"},
    {"sqlite", read_sqlite, EVERYTHING},
    {"csv", read_csv, EVERYTHING},
    {"chrome", read_chrome, TIMELINE},
    {"perfetto", read_perfetto, TIMELINE},
    {"report", read_report, CALLS "|^timeline/|/(count|ns|bytes)$|^[^-]*/timed$"},
};

TEST_EACH(all_commands_agree_with_the_program, SEEDS)
{
    json_t *truth = make_run(_i);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        json_t *found = test_keep(json_object());
        commands[i].read(found);
        assert_agrees(commands[i].name, found, truth, commands[i].figures);
    }
}
