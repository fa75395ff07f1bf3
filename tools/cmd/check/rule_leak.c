/* Objects that the program made and still held when it exited. */
#include "cmd/check/rule.h"
#include "trace/order.h"

enum { MOST_NAMES = 3, MOST_PLACES = 8, MOST_FRAMES = 2, MANY = 50 };

static void count_objects(struct inspection *in, const struct object *first, uint64_t count,
                          uint64_t bytes)
{
    struct occurrence_key key = {rule_function_name(in, first->creator), .numbers = {first->type}};
    struct occurrence *seen = rule_count_many(in, key, first->stack, first->created_ns, count);
    seen->bytes += bytes;
    if (seen->count <= MOST_NAMES)
        g_string_append_printf(seen->evidence, "%s%s", seen->is_new ? "" : ", ",
                               *first->label ? first->label : first->name);
    else if (seen->count - count <= MOST_NAMES)
        g_string_append(seen->evidence, ", ...");
}

static void count_object(struct object *object, void *in)
{
    if (object_is_owned(object))
        count_objects(in, object, 1, object->size);
}

/* The last example stands for all the rest. */
static void count_leak(struct inspection *in, const struct leak *leak)
{
    _Static_assert((int)LEAK_EXAMPLES > (int)MOST_NAMES, "each name has an example");
    struct object object = {(enum object_type)leak->key.type,
                            .creator =
                                ocltrace_function(in->walk->facts, (unsigned)leak->key.creator),
                            .created_ns = leak->first_ns, .stack = leak->key.stack};
    for (size_t i = 0; object.creator && i < MIN(leak->count, LEAK_EXAMPLES); i++) {
        const struct kernel *kernel = catalog_kernel(in->walk->catalog, leak->examples[i].id);
        object.label = kernel && object.type == OBJECT_KERNEL ? kernel->name : "";
        object.number = leak->examples[i].number;
        object_set_name(&object);
        count_objects(in, &object, i + 1 < LEAK_EXAMPLES ? 1 : leak->count - i,
                      i ? 0 : leak->bytes);
    }
}

/* Destructors run after the exit is noted, and one may die before it has released everything. */
static bool was_interrupted(const struct ocltrace_events *events)
{
    for (size_t i = 0; i < ocltrace_thread_count(events); i++)
        if (ocltrace_thread(events, i)->in_call)
            return true;
    return false;
}

static void end(struct inspection *in)
{
    const struct ocltrace_process *process = in->walk->process;
    const struct digest *totals = in->walk->totals;
    if (!process->exited || (totals && !totals->run.is_whole) || was_interrupted(in->walk->events))
        rule_cannot_judge(in, "Leaks are not judged in a process that did not run to its end, "
                              "unless they grow steadily.");
    else if (!rule_sees_every_release(in))
        rule_cannot_judge(in,
                          "Leaks are not judged in a process with calls that were not recorded.");
    else if (!totals)
        objects_each_live(in->walk->objects, count_object, in);
    else
        EACH_ROW(const struct leak, leak, &totals->leaks)
            count_leak(in, leak);
}

static int by_weight(const void *a, const void *b)
{
    const struct occurrence *first = *(void *const *)a, *second = *(void *const *)b;
    return ORDER(second->count, first->count) ?: ORDER(second->bytes, first->bytes);
}

static void add_place(GString *text, const struct occurrence *seen)
{
    enum object_type type = (enum object_type)seen->key.numbers[0];
    g_string_append(text, words_count(seen->count, rule_noun(type)));
    if (seen->bytes)
        g_string_append_printf(text, " (%s)", units_bytes(seen->bytes).text);
    g_string_append_printf(text, " from %s: %s\n", seen->key.subject, seen->evidence->str);
    stacks_append(text, seen->stack, MOST_FRAMES);
}

static void describe_all(struct report *report, const GPtrArray *occurrences)
{
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    g_ptr_array_extend(places, (GPtrArray *)occurrences, NULL, NULL);
    g_ptr_array_sort(places, by_weight);
    g_autoptr(GString) evidence = g_string_new("");
    struct occurrence all = {.evidence = evidence};
    bool has_many_events = false;
    for (guint i = 0; i < places->len; i++) {
        const struct occurrence *seen = places->pdata[i];
        has_many_events |= seen->key.numbers[0] == OBJECT_EVENT && seen->most_in_process >= MANY;
        all.count += seen->count;
        all.bytes += seen->bytes;
        all.most_in_process = MAX(all.most_in_process, seen->most_in_process);
        if (i < MOST_PLACES || rule_shows_everything(report))
            add_place(evidence, seen);
        else if (i == MOST_PLACES)
            g_string_append_printf(evidence, "and from %s, which `check --all` lists\n",
                                   words_count(places->len - i, "other place"));
    }
    all.advice =
        all.most_in_process >= MANY
            ? words_intern("So many from one place suggests a loop, in which memory grows for as "
                           "long as the program runs.%s",
                           has_many_events
                               ? " Every event that an enqueue returns needs a release too."
                               : "")
            : "The exit frees them, so this matters only if that code runs many times.";
    rule_find(report, &all, all.most_in_process >= MANY ? FINDING_WARNING : FINDING_NOTE,
              "%s %s never released%s.", words_count(all.count, "object"),
              all.count == 1 ? "was" : "were",
              all.bytes ? words_intern(", holding %s", units_bytes(all.bytes).text) : "");
}

RULE(.id = "leak", .reads_totals = true, .frames = MOST_FRAMES, .end = end,
     .describe_all = describe_all)
