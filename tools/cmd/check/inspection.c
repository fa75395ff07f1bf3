/* Runs every rule over a walk, and keeps their occurrences. */
#include "cmd/check/inner.h"
#include "common/model/coverage.h"
#include "common/settings/settings.h"
#include "output/decode/call_format.h"
#include "trace/string_hash.h"

enum { MOST_OCCURRENCES = 2000, MOST_SHOWN_ELEMENTS = 16 };

static GPtrArray *rules;

/* Calls a function of every rule that has it, and that takes part in this walk. */
#define TELL_RULES(check, function, ...)                                   \
    for (struct rule_run **run = (check)->listeners.function; *run; run++) \
    (*run)->rule->function(&(*run)->inspection, ##__VA_ARGS__)

static int by_id(const void *a, const void *b)
{
    return strcmp((*(const struct rule *const *)a)->id, (*(const struct rule *const *)b)->id);
}

void rule_register(const struct rule *rule)
{
    rules = rules ? rules : g_ptr_array_new();
    g_assert(rules->len < MOST_RULES);
    g_ptr_array_add(rules, (void *)rule);
    g_ptr_array_sort(rules, by_id);
}

KEY_FUNCTIONS(occurrence, offsetof(struct occurrence, stack))

struct check *check_new(void)
{
    struct pool *pool = pool_new();
    struct check *check = POOL_NEW(
        pool, check, pool, .stacks = stacks_new(pool), .warnings = pool_list(pool),
        .findings = POOL_KEEP(pool, findings_new(), g_ptr_array_unref), .entries = pool_list(pool));
    check->runs = check->runs_end = pool_keep(pool, g_new(struct rule_run, rules->len), g_free);
    EACH_PTR(const struct rule, rule, rules)
        *check->runs_end++ = (struct rule_run){
            .rule = rule,
            .check = check,
            .index = pool_table(pool, hash_occurrence, same_occurrence),
            .occurrences = pool_list(pool),
            .overflow.evidence = pool_string(pool),
            .threads = POOL_KEEP(pool, g_ptr_array_new_with_free_func(g_free), g_ptr_array_unref),
        };
    return check;
}

void check_free(struct check *check)
{
    pool_free(check->pool);
}

void check_keep_everything(struct check *check)
{
    check->keeps_everything = true;
}

void check_set_clock(struct check *check, uint64_t zero_realtime_ns)
{
    check->zero_realtime_ns = zero_realtime_ns;
}

static struct occurrence *obtain(struct rule_run *run, const struct occurrence *wanted)
{
    struct occurrence *seen = g_hash_table_lookup(run->index, wanted);
    if (seen)
        return seen;
    if (run->occurrences->len == MOST_OCCURRENCES) {
        g_string_truncate(run->overflow.evidence, 0);
        return &run->overflow;
    }
    seen = POOL_COPY(run->check->pool, wanted);
    seen->evidence = pool_string(run->check->pool);
    if (run->check->zero_realtime_ns)
        seen->clock_ns =
            (int64_t)(seen->first_process->origin_realtime_ns - run->check->zero_realtime_ns);
    g_hash_table_add(run->index, seen);
    g_ptr_array_add(run->occurrences, seen);
    return seen;
}

struct occurrence *rule_count_many(struct inspection *in, struct occurrence_key key, uint64_t stack,
                                   int64_t time_ns, uint64_t count)
{
    struct rule_run *run = (struct rule_run *)in;
    const struct ocltrace_process *process = in->walk->process;
    struct occurrence wanted = {key,
                                .stack = stacks_find(run->check->stacks, in->walk->facts, stack),
                                .first_process = process, .first_ns = time_ns};
    wanted.place =
        stacks_hash_top(wanted.stack, run->rule->frames ? run->rule->frames : RULE_FRAMES);
    struct occurrence *seen = obtain(run, &wanted);
    if (seen->last_process != process) {
        seen->last_process = process;
        seen->in_last_process = 0;
        seen->processes++;
    }
    seen->is_new = !seen->count;
    seen->count += count;
    seen->in_last_process += count;
    seen->most_in_process = MAX(seen->most_in_process, seen->in_last_process);
    return seen;
}

struct occurrence *rule_count(struct inspection *in, struct occurrence_key key, uint64_t stack,
                              int64_t time_ns)
{
    return rule_count_many(in, key, stack, time_ns,
                           in->walk->landmark ? in->walk->landmark->count : 1);
}

void *rule_thread(struct inspection *in, unsigned number)
{
    struct rule_run *run = (struct rule_run *)in;
    if (number >= run->threads->len)
        g_ptr_array_set_size(run->threads, (int)number + 1);
    if (!run->threads->pdata[number])
        run->threads->pdata[number] = g_malloc0(run->rule->thread_size);
    return run->threads->pdata[number];
}

bool rule_has_thread(const struct inspection *in, unsigned number)
{
    const GPtrArray *threads = ((const struct rule_run *)in)->threads;
    return number < threads->len && threads->pdata[number];
}

const char *rule_function_name(struct inspection *in, const struct ocltrace_function *function)
{
    const char **name = &((struct rule_run *)in)->check->function_names[function->kind];
    return *name ? *name : (*name = string_intern(function->name));
}

uint64_t rule_build_stack(const struct inspection *in, const struct build *build)
{
    return (uintptr_t)g_hash_table_lookup(((const struct rule_run *)in)->check->build_stacks,
                                          build);
}

void rule_quote_call(struct inspection *in, struct occurrence *seen,
                     const struct ocltrace_call *call)
{
    struct call_format *format = call_format_new(
        in->walk->process, in->walk->objects, (struct value_style){.limit = MOST_SHOWN_ELEMENTS});
    call_format_append(format, seen->evidence, call);
    g_string_append_c(seen->evidence, '\n');
    call_format_free(format);
}

const struct ending *rule_ending(const struct inspection *in)
{
    return &((const struct rule_run *)in)->check->ending;
}

bool rule_sees_every_call(const struct inspection *in)
{
    return !((const struct rule_run *)in)->check->has_gap && !in->walk->process->damaged;
}

static bool has_unseen_releases(const struct catalog *catalog)
{
    EACH_PTR(const struct unrecorded, each, catalog->unrecorded) {
        const char *name = each->name;
        if (strstr(name, "Release") || strstr(name, "Free"))
            return true;
    }
    return false;
}

bool rule_sees_every_release(const struct inspection *in)
{
    return !in->walk->process->skipped_calls && rule_sees_every_call(in) &&
           !has_unseen_releases(in->walk->catalog);
}

void rule_cannot_judge(struct inspection *in, const char *sentence)
{
    words_add(((struct rule_run *)in)->check->warnings, sentence);
}

bool rule_sees_making(struct inspection *in, enum object_type type)
{
    const struct unrecorded *maker = catalog_unseen_maker(in->walk->catalog, type);
    if (maker)
        rule_cannot_judge(in, words_intern("Uses of a released %s are not judged, since %s is not "
                                           "recorded, and may have made a new one at its address.",
                                           rule_noun(type), maker->name));
    return !maker;
}

void rule_cannot_vouch(struct inspection *in, const char *clause)
{
    ((struct rule_run *)in)->check->doubt = clause;
}

/* A window leaves no gap between its own calls, and a choice of classes does. */
static bool is_known_to_have_gaps(const struct walk *walk)
{
    const struct ocltrace_process *process = walk->process;
    uint64_t unread = walk->totals ? walk->totals->run.unread_records : process->overwritten_calls;
    const char *classes = ocltrace_variable(process, settings_table[SETTING_classes].variable);
    return process->lost_calls || unread || (process->skipped_calls && classes && *classes);
}

static void enlist(struct rule_run **list, struct rule_run *run)
{
    while (*list)
        list++;
    *list = run;
}

static void choose_listeners(struct check *check, const struct walk *walk)
{
    struct rule_listeners *lists = &check->listeners;
    memset(lists, 0, sizeof *lists);
    for (struct rule_run *run = check->runs; run < check->runs_end; run++) {
        bool reads_totals = run->rule->reads_totals &&
                            (!run->rule->prefers_records || walk->process->overwritten_calls);
        if (reads_totals ? walk->follows_totals : walk->totals != NULL)
            continue;
#define LISTEN(function) enlist(lists->function, run->rule->function ? run : NULL);
        RULE_FUNCTIONS(LISTEN)
    }
}

static void begin(void *context, const struct walk *walk)
{
    struct check *check = context;
    check->process_count += !walk->follows_totals;
    check->has_stacks |= ocltrace_note_count(walk->facts, "stack") > 0;
    check->has_gap = is_known_to_have_gaps(walk);
    check->build_stacks = g_hash_table_new(NULL, NULL);
    check->first_ns = check->first_work_ns = INT64_MAX;
    check->last_ns = INT64_MIN;
    check->dropped_ns = 0;
    check->has_errors = false;
    memset(check->function_names, 0, sizeof check->function_names);
    memset(check->callers, 0, sizeof check->callers);
    for (struct rule_run *run = check->runs; run < check->runs_end; run++)
        run->inspection = (struct inspection){walk, g_malloc0(run->rule->state_size)};
    choose_listeners(check, walk);
    if (walk->totals && walk->process->overwritten_calls)
        words_add(check->warnings,
                  "The trace no longer has the details of some calls. Faults, leaks and repeated "
                  "builds are judged over the whole run, and other waste only over the calls that "
                  "are left.");
    TELL_RULES(check, begin);
}

/* A bit for each of the listeners to calls that wants the call, and one for the list's end. */
G_GNUC_NO_INLINE static uint64_t choose_callers(const struct check *check,
                                                const struct ocltrace_call *call)
{
    uint64_t chosen = 0, bit = 1;
    for (struct rule_run *const *run = check->listeners.call; *run; run++, bit <<= 1)
        if (call->failed || !(*run)->rule->wants || (*run)->rule->wants(call->function))
            chosen |= bit;
    return chosen | bit;
}

static void tell_of_call(struct check *check, const struct ocltrace_event *event)
{
    uint64_t *known = &check->callers[event->call.function->kind];
    if (!*known && !event->call.failed)
        *known = choose_callers(check, &event->call);
    uint64_t left = event->call.failed ? choose_callers(check, &event->call) : *known;
    for (; left & (left - 1); left &= left - 1) {
        struct rule_run *run = check->listeners.call[__builtin_ctzll(left)];
        run->rule->call(&run->inspection, event);
    }
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct check *check = context;
    bool counts_calls = !walk->totals && !walk->follows_totals;
    if (event->kind == OCLTRACE_CALL) {
        check->call_count += counts_calls;
        check->has_errors |= event->call.failed && ending_may_tell(event->call.function);
        check->first_ns = MIN(check->first_ns, event->call.start_ns);
        check->last_ns = MAX(check->last_ns, event->call.end_ns);
        if (event->call.build)
            g_hash_table_insert(check->build_stacks,
                                (void *)catalog_build(walk->catalog, event->call.build),
                                (void *)(uintptr_t)event->call.stack);
        tell_of_call(check, event);
    } else if (event->kind == OCLTRACE_NOTE) {
        TELL_RULES(check, note, event);
    } else if (event->kind == OCLTRACE_GAP) {
        check->has_gap = true;
        if (check->last_ns != INT64_MIN)
            check->dropped_ns += span_length((struct span){check->last_ns, event->time_ns});
        check->last_ns = MAX(check->last_ns, event->time_ns);
    } else if (event->kind == OCLTRACE_REPEATS && counts_calls) {
        check->call_count += event->repeats.calls.count;
    }
}

static void take_data(void *check, const struct walk *walk, const struct data *data)
{
    (void)walk;
    TELL_RULES((struct check *)check, data, data);
}

static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct check *check = context;
    check->first_work_ns = MIN(check->first_work_ns, work->call_start_ns);
    TELL_RULES(check, enqueued, work);
}

static void finished(void *context, const struct walk *walk, const struct work *work)
{
    (void)walk;
    struct check *check = context;
    check->has_errors |= work->outcome == WORK_FAILED;
    TELL_RULES(check, finished, work);
}

static void created(struct object *object, const struct ocltrace_call *call, void *check)
{
    TELL_RULES((struct check *)check, created, object, call);
}

static void released(struct object *object, const struct ocltrace_call *call, void *check)
{
    TELL_RULES((struct check *)check, released, object, call);
}

static void measure_totals(struct check *check, const struct digest *totals)
{
    check->call_count += totals->run.calls;
    check->first_ns = totals->run.first_ns;
    check->last_ns = totals->run.last_ns;
    EACH_ROW(const struct command_figures, row, &totals->figures.commands)
        check->first_work_ns = MIN(check->first_work_ns, row->first_ns);
}

static uint64_t time_since(const struct check *check, int64_t start_ns)
{
    uint64_t ns = span_length((struct span){start_ns, check->last_ns});
    return ns - MIN(check->dropped_ns, ns);
}

static void end(void *context, const struct walk *walk)
{
    struct check *check = context;
    if (!walk->follows_totals)
        check->ending = ending_of(walk, check->has_errors);
    TELL_RULES(check, end);
    g_hash_table_unref(check->build_stacks);
    if (walk->totals)
        measure_totals(check, walk->totals);
    for (int reads_totals = walk->totals != NULL; reads_totals <= !walk->follows_totals;
         reads_totals++) {
        check->run_ns[reads_totals] += time_since(check, check->first_ns);
        check->working_ns[reads_totals] += time_since(check, check->first_work_ns);
    }
    for (struct rule_run *run = check->runs; run < check->runs_end; run++) {
        if (run->rule->state_size)
            g_free(run->inspection.state);
        g_ptr_array_set_size(run->threads, 0);
    }
}

struct consumer check_consumer(struct check *check)
{
    return (struct consumer){check,
                             begin,
                             NULL,
                             take_event,
                             enqueued,
                             finished,
                             {created, released, NULL, check},
                             end,
                             .data = take_data,
                             .wants_all = true,
                             .wants_accesses = true,
                             .wants_choices = true,
                             .reads = READS_BOTH};
}
