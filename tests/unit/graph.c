/* The dependency graph and the order of commands, on recordings of tests/programs/orders.c, which
 * explains the scripts. */
#include "support/harness.h"

#include "common/model/precedence.h"
#include "model/walk.h"

#include <inttypes.h>

enum { MOST_NODES = 64 };

/* Nodes count as the script's events do. */
struct notes {
    const struct graph_node *nodes[MOST_NODES];
    const char *waits[MOST_NODES]; /* at the enqueue, such as "0 2 " */
    struct precedence *precedence;
    struct position positions[MOST_NODES];
    uint64_t before[MOST_NODES]; /* a bit for each node that is ordered before */
    size_t count, unfinished;
    GString *accesses;
};

static void take_node(struct notes *notes, const struct graph *graph)
{
    const struct graph_node *node = graph_unfinished(graph)->tail->data;
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    graph_waits(node, waits);
    const char *text = "";
    for (size_t i = 0; i < notes->count; i++)
        if (g_ptr_array_find(waits, notes->nodes[i], NULL))
            text = test_format("%s%zu ", text, i);
    notes->waits[notes->count] = text;
    notes->nodes[notes->count++] = test_keep((void *)graph_ref(node));
}

static void begin(void *notes, const struct walk *walk)
{
    ((struct notes *)notes)->precedence = precedence_new(walk->objects);
}

static void created(struct object *object, const struct ocltrace_call *call, void *notes)
{
    precedence_created(((struct notes *)notes)->precedence, object, call);
}

static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    struct notes *notes = context;
    notes->positions[notes->count] = precedence_add(notes->precedence, walk->call, work);
    for (size_t i = 0; i < notes->count; i++)
        notes->before[notes->count] |=
            (uint64_t)precedence_follows(notes->precedence, notes->positions[i]) << i;
    take_node(notes, walk->graph);
}

static bool is_ordered(const struct notes *notes, size_t earlier, size_t later)
{
    return notes->before[later] >> earlier & 1;
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct notes *notes = context;
    const char *name = event->kind == OCLTRACE_CALL ? event->call.function->name : "";
    if (*name)
        precedence_take_call(notes->precedence, &event->call);
    if (g_str_equal(name, "clCreateUserEvent"))
        take_node(notes, walk->graph);
    if (!g_str_has_prefix(name, "clEnqueue"))
        return;
    const struct array *list = accesses_of(walk->accesses, &event->call);
    for (guint i = 0; i < list->count; i++) {
        const struct access *one = &ARRAY_AT(list, struct access, i);
        g_string_append_printf(notes->accesses, "%s%s%s %s#%" PRIu64 " %" PRIu64 "+%" PRIu64 "\n",
                               one->is_exact ? "" : "may ", one->reads ? "r" : "",
                               one->writes ? "w" : "", object_type_words[one->storage.type],
                               one->storage.number, one->offset, one->size);
    }
}

static void end(void *notes, const struct walk *walk)
{
    precedence_free(((struct notes *)notes)->precedence);
    ck_assert(graph_is_whole(walk->graph));
    ((struct notes *)notes)->unfinished = graph_unfinished(walk->graph)->length;
}

static bool always(struct ocltrace_facts *facts)
{
    (void)facts;
    return true;
}

/* Without device times, only the program's own calls show that a command is over. */
static struct notes *follow(const char *script, bool has_times)
{
    const char *path = "t.oclt";
    remove(path);
    assert_status(RUN(.way = WAY_PRELOAD, .trace = path,
                      .env = ARGS(has_times ? NULL : "OCLTRACE_TIMING=off"),
                      .argv = ARGS(test_program("orders"), script)),
                  0);
    struct notes *notes = test_keep(g_new0(struct notes, 1));
    notes->accesses = g_string_new("");
    struct ocltrace_error error;
    struct ocltrace *trace = ocltrace_open(&path, 1, &error);
    struct consumer consumer = {notes,
                                begin,
                                .observer = {created, .context = notes},
                                .wants_all = true,
                                .event = take_event,
                                .enqueued = enqueued,
                                .end = end,
                                .wants_graph = always,
                                .wants_accesses = true};
    walk_trace(trace, &consumer, 1, NULL);
    ocltrace_close(trace);
    return notes;
}

/* Of the first node and the last. */
static const struct {
    const char *script;
    bool is_ordered;
    const char *waits;
    size_t unfinished;
} cases[] = {
    {"La La La", true, "1 ", 3},       {"La Lb", false, "", 2},
    {"Lo Lo", false, "", 2},           {"La La Lb:1 Lb", true, "2 ", 4},
    {"Lo Lo Lo:1", false, "1 ", 3},    {"Lo Lo Mo", true, "0 1 ", 3},
    {"Lo Mo Lo", false, "", 3},        {"Lo Bo Lo", true, "1 ", 3},
    {"Lo Lo Bo:1 Lo", false, "2 ", 4}, {"La Fa Lb", true, "", 1},
    {"La Fb Lb", false, "", 2},        {"La Lb:0 W:1 Lo", true, "", 1},
    {"Lo Lo W:1 La", false, "", 2},    {"La Ra Lb", true, "", 1},
    {"La P:0 Lb", true, "", 1},        {"La C:0 Lb", true, "", 2},
    {"La U Lb:1", true, "1 ", 3}, /* the program may yet wait for the first, and then set it */
    {"La U S:1 Lb:1", false, "", 2},   {"La U Lb", false, "", 3},
};

TEST_EACH(each_way_to_order_commands, G_N_ELEMENTS(cases))
{
    use_fake_driver("");
    const struct notes *notes = follow(cases[_i].script, false);
    size_t last = notes->count - 1;
    ck_assert_int_eq(is_ordered(notes, 0, last), cases[_i].is_ordered);
    ck_assert_str_eq(notes->waits[last], cases[_i].waits);
    ck_assert_uint_eq(notes->unfinished, cases[_i].unfinished);
}

/* The order as the specification gives it: a bit for each node that comes before. */
struct oracle {
    uint64_t before[MOST_NODES], host, all[4], barrier[4];
    int count;
};

static void add_command(struct oracle *oracle, GString *script, GRand *random, int queue)
{
    char letter = "LLLLLMBR"[g_rand_int_range(random, 0, 8)];
    g_string_append_printf(script, " %c%c", letter, "abop"[queue]);
    uint64_t before = oracle->host | oracle->barrier[queue] | UINT64_C(1) << oracle->count;
    int waits = oracle->count ? g_rand_int_range(random, -2, 3) : 0;
    for (int i = 0; i < waits; i++) {
        int awaited = g_rand_int_range(random, 0, oracle->count);
        g_string_append_printf(script, "%c%d", i ? ',' : ':', awaited);
        before |= oracle->before[awaited];
    }
    if (queue < 2 || (waits <= 0 && strchr("MB", letter)))
        before |= oracle->all[queue];
    oracle->all[queue] |= oracle->before[oracle->count++] = before;
    oracle->barrier[queue] |= letter == 'B' ? before : 0;
    oracle->host |= letter == 'R' ? before : 0;
}

TEST_EACH(random_programs_agree_with_the_specification, 40)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    g_autoptr(GString) script = g_string_new("Fa");
    struct oracle oracle = {0};
    while (oracle.count < MOST_NODES) {
        int queue = g_rand_int_range(random, 0, 4), choice = g_rand_int_range(random, 0, 20);
        if (choice == 0) {
            g_string_append_printf(script, " F%c", "abop"[queue]);
            oracle.host |= oracle.all[queue];
        } else if (choice == 1 && oracle.count) {
            int awaited = g_rand_int_range(random, 0, oracle.count);
            g_string_append_printf(script, " W:%d", awaited);
            oracle.host |= oracle.before[awaited];
        } else {
            add_command(&oracle, script, random, queue);
        }
    }
    use_fake_driver("");
    bool has_times = _i % 2;
    const struct notes *notes = follow(script->str, has_times);
    for (int later = 0; later < MOST_NODES; later++)
        for (int earlier = 0; earlier < later; earlier++)
            ck_assert_msg(is_ordered(notes, (size_t)earlier, (size_t)later) ==
                              (oracle.before[later] >> earlier & 1),
                          "%d and %d in %s", earlier, later, script->str);
    if (!has_times)
        ck_assert_int_eq((int)notes->unfinished, __builtin_popcountll(~oracle.host));
}

TEST(more_commands_side_by_side_than_it_can_tell_apart_lose_no_order)
{
    g_autoptr(GString) script = g_string_new("");
    for (int i = 1; i < MOST_NODES; i++)
        g_string_append(script, "Lo ");
    use_fake_driver("");
    const struct notes *notes = follow(g_string_append(script, "Mo")->str, false);
    ck_assert(!is_ordered(notes, 0, 31));
    for (size_t i = 0; i < MOST_NODES - 1; i++)
        ck_assert(is_ordered(notes, i, MOST_NODES - 1));
}

static void note_most(void *most, const struct walk *walk, const struct work *work)
{
    (void)work;
    guint count = graph_unfinished(walk->graph)->length;
    *(guint *)most = MAX(*(guint *)most, count);
}

TEST_EACH(a_program_that_never_waits_takes_bounded_memory, 2)
{
    const char *path = "t.oclt";
    use_fake_driver("kernel_time 0us");
    RUN(.way = WAY_PRELOAD, .trace = path, .env = ARGS(_i ? "OCLTRACE_TIMING=off" : NULL),
        .argv = ARGS(test_program("launches"), "70000"));
    guint most = 0;
    struct ocltrace_error error;
    struct consumer consumer = {&most, .enqueued = note_most, .wants_graph = always};
    walk_trace(test_keep(ocltrace_open(&path, 1, &error)), &consumer, 1, NULL);
    if (_i)
        ck_assert_uint_eq(most, 65536);
    else
        ck_assert_uint_le(most, 1024); /* the library collects device times as it goes */
}

TEST(commands_touch_ranges_of_storage)
{
    ck_assert_str_eq(follow(NULL, true)->accesses->str,
                     "w buffer#2 4112+32\n" /* by way of a sub-buffer */
                     "r buffer#2 4104+20\nw buffer#2 100+20\n"
                     "may r image#1 0+64\n"
                     "w svm#1 128+64\n"
                     "may r buffer#2 4096+1024\n" /* the clone's launch */
                     "may rw svm#1 0+512\n");
}
