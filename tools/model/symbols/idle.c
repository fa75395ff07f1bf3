#include "model/symbols/idle.h"

#include "common/format/format.h"
#include "common/model/phases.h"
#include "model/profile.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/containers.h"
#include "trace/string_hash.h"

enum {
    MOST_PLACES = 1 << 16,
    /* A call comes when it returns, so a blocking one of another thread may reach back past many.
     */
    FEWEST_HELD = 1 << 10,
    MOST_HELD = 1 << 16,
};

struct landmark_call {
    const struct ocltrace_function *function;
    uint64_t kernel, stack;
    unsigned thread;
};

/* With the commands that were enqueued between the previous pause and this one. */
struct pause {
    uint64_t unfinished;
    int64_t busy_until_ns;

    struct span span;
    struct landmark_call after, until;
    uint64_t own_ns, calls_ns, slowest_ns, slept_ns;
    const struct ocltrace_function *slowest_call;
    bool knows_sleep, is_blind;
};

struct idle_reading {
    struct pause next; /* the one that may be under way */
    GArray *held;      /* of struct pause, oldest first, from `first` on */
    guint first;
    int64_t busy_until_ns; /* by the commands before those */
    uint64_t overdue;      /* of them, the ones that have not finished */
    int64_t judged_until_ns, now_ns;
    uint64_t blind_queues; /* a bit for each, by its number, whose latest command has no times */
    uint64_t total_ns;
    enum { UNSEEN, LANDMARK, OTHER } kinds[OCLTRACE_MAX_FUNCTIONS];
    const char *names[OCLTRACE_MAX_FUNCTIONS];
};

KEY_FUNCTIONS(idle_place, offsetof(struct idle_place, count))

struct idle *idle_new(struct stacks *stacks)
{
    struct pool *pool = pool_new();
    return POOL_NEW(pool, idle, pool_list(pool), .stacks = stacks,
                    pool_table(pool, hash_idle_place, same_idle_place), pool);
}

void idle_free(struct idle *idle)
{
    pool_free(idle->pool);
}

static const char *name_of(struct idle_reading *reading, const struct ocltrace_function *function)
{
    const char **name = &reading->names[function->kind];
    return *name ? *name : (*name = string_intern(function->name));
}

static struct idle_call describe(struct idle *idle, const struct walk *walk,
                                 const struct landmark_call *call)
{
    const struct kernel *kernel = call->kernel ? catalog_kernel(walk->catalog, call->kernel) : NULL;
    return (struct idle_call){name_of(idle->reading, call->function), kernel ? kernel->name : NULL,
                              stacks_find(idle->stacks, walk->facts, call->stack)};
}

static struct idle_place *place_of(struct idle *idle, const struct walk *walk,
                                   const struct pause *pause)
{
    struct idle_place wanted = {describe(idle, walk, &pause->after),
                                .until = describe(idle, walk, &pause->until)};
    struct idle_place *place = g_hash_table_lookup(idle->index, &wanted);
    if (!place && idle->places->len < MOST_PLACES) {
        place = POOL_COPY(idle->pool, &wanted);
        g_hash_table_add(idle->index, place);
        g_ptr_array_add(idle->places, place);
    }
    return place;
}

/* Of a pause that has a gap. */
static uint64_t length_of(const struct pause *pause)
{
    return span_length(pause->span) - pause->own_ns;
}

/* What the host did in the gap is taken to be like what it did in the whole pause. */
static void add_activity(struct idle *idle, struct idle_place *place, const struct pause *pause,
                         uint64_t gap_ns)
{
    double length = (double)length_of(pause);
    uint64_t calls_ns = (uint64_t)((double)gap_ns * MIN((double)pause->calls_ns / length, 1));
    place->calls_ns += calls_ns;
    if (pause->slowest_ns > place->slowest_ns) {
        place->slowest_ns = pause->slowest_ns;
        place->slowest_call = name_of(idle->reading, pause->slowest_call);
    }
    /* A thread may have slept in those calls. */
    if (!pause->knows_sleep || (pause->slept_ns && calls_ns > gap_ns / 2))
        return;
    uint64_t asleep_ns = (uint64_t)((double)gap_ns * MIN((double)pause->slept_ns / length, 1));
    asleep_ns = MIN(asleep_ns, gap_ns - calls_ns);
    place->asleep_ns += asleep_ns;
    place->computing_ns += gap_ns - calls_ns - asleep_ns;
}

static void judge_oldest(struct idle *idle, const struct walk *walk)
{
    struct idle_reading *reading = idle->reading;
    const struct pause *pause = &g_array_index(reading->held, struct pause, reading->first++);
    reading->busy_until_ns = MAX(reading->busy_until_ns, pause->busy_until_ns);
    reading->overdue += pause->unfinished;
    reading->judged_until_ns = pause->span.end_ns;
    struct span gap = {MAX(pause->span.start_ns, reading->busy_until_ns), pause->span.end_ns};
    uint64_t gap_ns = span_length(gap) - MIN(pause->own_ns, span_length(gap));
    if (gap_ns < FORMAT_LONG_PAUSE_NS)
        return;
    if (reading->overdue || pause->is_blind) {
        idle->unjudged_ns += gap_ns;
        return;
    }
    idle->count++;
    reading->total_ns += gap_ns;
    if (pause->calls_ns > length_of(pause) / 2 && phases_of(pause->slowest_call) == PHASE_BUILDS) {
        idle->building_ns += gap_ns;
        return;
    }
    struct idle_place *place = place_of(idle, walk, pause);
    if (!place)
        return;
    place->count++;
    place->total_ns += gap_ns;
    if (gap_ns > span_length(place->longest)) {
        place->longest = (struct span){gap.end_ns - (int64_t)gap_ns, gap.end_ns};
        place->process = walk->process;
    }
    add_activity(idle, place, pause, gap_ns);
}

static void hold(struct idle *idle, const struct walk *walk, const struct pause *pause)
{
    struct idle_reading *reading = idle->reading;
    GArray *held = g_array_append_vals(reading->held, pause, 1);
    while (held->len - reading->first >
           (g_array_index(held, struct pause, reading->first).unfinished ? MOST_HELD : FEWEST_HELD))
        judge_oldest(idle, walk);
    if (reading->first > held->len / 2) {
        g_array_remove_range(held, 0, reading->first);
        reading->first = 0;
    }
}

G_GNUC_NO_INLINE static void end_pause(struct idle *idle, const struct walk *walk,
                                       const struct ocltrace_call *call, struct landmark_call until)
{
    struct pause *pause = &idle->reading->next;
    pause->span.end_ns = call->start_ns;
    pause->until = until;
    pause->is_blind = idle->reading->blind_queues != 0;
    for (size_t i = 0; i < call->extra_count; i++)
        if (call->extras[i].tag == EXTRA_SLEPT && pause->after.thread == until.thread) {
            pause->knows_sleep = true;
            pause->slept_ns = call->extras[i].value;
        }
    hold(idle, walk, pause);
    *pause = (struct pause){.busy_until_ns = INT64_MIN};
}

static uint64_t queue_bit(uint64_t number)
{
    return UINT64_C(1) << number % 64;
}

static void take_landmark(struct idle *idle, const struct walk *walk,
                          const struct ocltrace_event *event)
{
    struct idle_reading *reading = idle->reading;
    const struct ocltrace_call *call = &event->call;
    struct pause *next = &reading->next;
    struct landmark_call this = {call->function, call->kernel, call->stack, event->thread->number};
    if (call->start_ns - FORMAT_LONG_PAUSE_NS >= next->span.start_ns)
        end_pause(idle, walk, call, this);
    next->span.start_ns = call->end_ns;
    next->after = this;
    next->own_ns = next->calls_ns = next->slowest_ns = 0;
    if (reading->blind_queues && call->function->action == ACTION_WAIT) {
        const struct object *queue =
            objects_look_up(walk->objects, ocltrace_arg_by_role(call, ROLE_QUEUE)->number);
        reading->blind_queues &= queue ? ~queue_bit(queue->number) : UINT64_MAX;
    }
}

static uint64_t overlap(struct span a, struct span b)
{
    return span_length(span_overlap(a, b));
}

/* It comes after the call around which it was spent. */
G_GNUC_NO_INLINE static void take_own_time(struct idle_reading *reading, struct span own)
{
    struct pause *next = &reading->next;
    next->own_ns += overlap(own, (struct span){next->span.start_ns, INT64_MAX});
    if (reading->held->len == reading->first)
        return;
    struct pause *latest = &g_array_index(reading->held, struct pause, reading->held->len - 1);
    latest->own_ns += overlap(own, latest->span);
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct idle_reading *reading = ((struct idle *)context)->reading;
    const struct ocltrace_call *call = &event->call;
    if (!reading)
        return;
    reading->now_ns = event->time_ns;
    if (event->kind == OCLTRACE_OWN_TIME)
        take_own_time(reading, (struct span){event->own_time.start_ns, event->own_time.end_ns});
    if (event->kind != OCLTRACE_CALL)
        return;
    __auto_type kind = &reading->kinds[call->function->kind];
    if (*kind == UNSEEN)
        *kind = work_is_enqueue(call->function) || call->function->action == ACTION_WAIT ? LANDMARK
                                                                                         : OTHER;
    if (*kind == LANDMARK) {
        take_landmark(context, walk, event);
        return;
    }
    uint64_t ns = (uint64_t)(call->end_ns - call->start_ns);
    reading->next.calls_ns += ns;
    if (ns > reading->next.slowest_ns) {
        reading->next.slowest_ns = ns;
        reading->next.slowest_call = call->function;
    }
}

/* The first pause that ends after the command's call began, or NULL if that has been judged. */
static struct pause *pause_after(struct idle_reading *reading, const struct work *work)
{
    struct pause *held = (struct pause *)reading->held->data;
    guint low = reading->first, high = reading->held->len;
    if (work->call_start_ns < reading->judged_until_ns)
        return NULL;
    if (low == high || held[high - 1].span.end_ns <= work->call_start_ns)
        return &reading->next;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (held[middle].span.end_ns <= work->call_start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return &held[low];
}

/* Queues are taken to be in order, so a command that is timed or blocks tells of those before. */
static void enqueued(void *context, const struct walk *walk, const struct work *work)
{
    struct idle_reading *reading = ((struct idle *)context)->reading;
    (void)walk;
    if (!reading)
        return;
    if (work->id || work->blocking)
        reading->blind_queues &= ~queue_bit(work->queue);
    else if (work->kind != WORK_OTHER)
        reading->blind_queues |= queue_bit(work->queue);
    if (!work->id)
        return;
    struct pause *pause = pause_after(reading, work);
    *(pause ? &pause->unfinished : &reading->overdue) += 1;
}

static void finished(void *context, const struct walk *walk, const struct work *work)
{
    struct idle_reading *reading = ((struct idle *)context)->reading;
    (void)walk;
    if (!reading || !work->id || work->outcome == WORK_UNFINISHED)
        return;
    struct pause *pause = pause_after(reading, work);
    *(pause ? &pause->unfinished : &reading->overdue) -= 1;
    int64_t *until_ns = pause ? &pause->busy_until_ns : &reading->busy_until_ns;
    *until_ns = MAX(*until_ns, work->outcome == WORK_TIMED ? work->end_ns : reading->now_ns);
}

static void begin(void *context, const struct walk *walk)
{
    if (walk->totals || walk_lacks_calls(walk))
        return;
    ((struct idle *)context)->reading =
        NEW(idle_reading, .next = {.busy_until_ns = INT64_MIN, .span.start_ns = INT64_MAX},
            .held = g_array_new(FALSE, FALSE, sizeof(struct pause)), .busy_until_ns = INT64_MIN,
            .judged_until_ns = INT64_MIN);
}

static void end(void *context, const struct walk *walk)
{
    struct idle *idle = context;
    struct idle_reading *reading = idle->reading;
    if (!reading)
        return;
    while (reading->first < reading->held->len)
        judge_oldest(idle, walk);
    idle->total_ns += reading->total_ns;
    uint64_t cpu_ns = walk->process->exited ? walk->process->cpu_ns : 0;
    idle->least_asleep_ns += cpu_ns ? reading->total_ns - MIN(cpu_ns, reading->total_ns) : 0;
    g_array_unref(reading->held);
    g_clear_pointer(&idle->reading, g_free);
}

static bool wants(const struct ocltrace_function *function)
{
    return phases_of(function) != PHASE_HOST;
}

struct consumer idle_consumer(struct idle *idle)
{
    return (struct consumer){idle,     begin,    wants,      take_event,
                             enqueued, finished, .end = end, .reads = READS_TOTALS};
}

void idle_finish(struct idle *idle)
{
    profile_sort(idle->places, offsetof(struct idle_place, total_ns));
}

const char *idle_activity(const struct idle_place *place)
{
    const struct {
        const char *words;
        uint64_t ns;
    } parts[] = {{"computing", place->computing_ns},
                 {"asleep", place->asleep_ns},
                 {words_intern("in calls such as %s", place->slowest_call ?: ""), place->calls_ns}};
    const char *text = "";
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].ns <= place->total_ns / 5)
            continue;
        if (parts[i].ns >= place->total_ns / 10 * 9)
            return words_intern("%s", parts[i].words);
        text = words_intern("%s%s%s %s", text, *text ? ", " : "",
                            units_share(parts[i].ns, place->total_ns).text, parts[i].words);
    }
    return text;
}
