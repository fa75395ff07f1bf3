/* Leaks in a process that has not exited. It may have meant to release all that it holds, so only
 * objects count that piled up steadily, and were still doing so at the end. */
#include "cmd/check/rule.h"

enum { LEAST_COUNT = 50, LEAST_SPAN_NS = 200 * 1000 * 1000, MOST_FRAMES = 2 };

/* A program that keeps its last so many objects has let go of its early ones. */
static bool has_grown(const struct leak *leak, int64_t start_ns, int64_t end_ns)
{
    double span = (double)end_ns - (double)leak->first_ns;
    double mean = (double)leak->created_ms * 1e6 / (double)leak->count - (double)leak->first_ns;
    bool keeps_early_ones = leak->examples[0].number <= leak->count / 4 ||
                            span >= ((double)end_ns - (double)start_ns) / 2;
    return leak->count >= LEAST_COUNT && span >= LEAST_SPAN_NS && keeps_early_ones &&
           (double)end_ns - (double)leak->last_ns < span / 4 && mean > span / 5 &&
           mean < span * 4 / 5;
}

static void judge(struct inspection *in, const struct leak *leak)
{
    const struct ocltrace_process *process = in->walk->process;
    const struct ocltrace_function *creator =
        ocltrace_function(in->walk->facts, (unsigned)leak->key.creator);
    int64_t end_ns = process->seen_ns;
    for (size_t i = 0; i < ocltrace_thread_count(in->walk->events); i++)
        end_ns = MAX(end_ns, ocltrace_thread(in->walk->events, i)->last_ns);
    if (!creator || leak->key.type >= OBJECT_TYPE_COUNT ||
        !has_grown(leak, process->start_ns, end_ns))
        return;
    struct occurrence_key key = {rule_function_name(in, creator), .numbers = {leak->key.type}};
    struct occurrence *seen =
        rule_count_many(in, key, leak->key.stack, leak->first_ns, leak->count);
    seen->bytes += leak->bytes;
    seen->cost_ns += span_length((struct span){leak->first_ns, end_ns});
    seen->advice = "Memory grows for as long as the program runs. Every event that an enqueue "
                   "returns needs a release too.";
}

static void add_object(struct object *object, void *leaks)
{
    if (!object_is_owned(object))
        return;
    struct leak wanted = {.key = {object->creator->kind, object->type, object->stack}};
    struct leak *leak = g_tree_lookup(leaks, &wanted);
    if (!leak) {
        leak = g_memdup2(&wanted, sizeof wanted);
        g_tree_insert(leaks, leak, leak);
    }
    leak_add(leak, object);
}

static gint by_key(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return memcmp(a, b, offsetof(struct leak, count));
}

static void end(struct inspection *in)
{
    const struct walk *walk = in->walk;
    if (walk->process->exited || walk->process->successor || !rule_sees_every_release(in))
        return;
    if (walk->totals) {
        EACH_ROW(const struct leak, leak, &walk->totals->leaks)
            judge(in, leak);
        return;
    }
    g_autoptr(GTree) leaks = g_tree_new_full(by_key, NULL, g_free, NULL);
    objects_each_live(walk->objects, add_object, leaks);
    for (GTreeNode *node = g_tree_node_first(leaks); node; node = g_tree_node_next(node))
        judge(in, g_tree_node_key(node));
}

static void describe(struct report *report, const struct occurrence *seen)
{
    double seconds = (double)MAX(seen->cost_ns, 1) / 1e9, rate = (double)seen->count / seconds;
    bool is_slow = rate < 2;
    double scale = is_slow ? 3600 : 1;
    const char *bytes = words_intern(
        " (%s)", units_bytes((uint64_t)MIN((double)seen->bytes / seconds * scale, 1e18)).text);
    rule_find(report, seen, FINDING_WARNING,
              "%s from %s piled up, at about %s%s %s, and none of them was released%s.",
              words_count(seen->count, rule_noun((enum object_type)seen->key.numbers[0])),
              seen->key.subject, units_count((uint64_t)MIN(rate * scale + 0.5, 1e18)).text,
              seen->bytes ? bytes : "", is_slow ? "an hour" : "a second",
              seen->bytes ? words_intern(": they hold %s", units_bytes(seen->bytes).text) : "");
}

RULE(.id = "leak", .reads_totals = true, .frames = MOST_FRAMES, .end = end, .describe = describe)
