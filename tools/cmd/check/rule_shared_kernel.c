/* A kernel object has one set of arguments. A thread that sets one, loses it to another thread's
 * value before any launch has used it, and then launches, has launched with the wrong value. */
#include "cmd/check/rule.h"
#include "common/containers/table.h"
#include "common/format/word.h"
#include "trace/string_hash.h"

enum { MOST_ARGUMENTS = 256, MOST_LOSSES = 256, MOST_LAUNCHERS = 64 };

struct setting {
    unsigned thread, index;
    uint64_t value; /* a hash */
    int64_t end_ns;
    bool is_used;
};

struct shared {
    GArray *settings;   /* by index */
    GArray *losses;     /* of struct setting: overwritten, and their thread has yet to launch */
    uint64_t launchers; /* a bit for each thread, modulo MOST_LAUNCHERS */
    struct occurrence *seen; /* the latest of this kernel's */
};

struct sharing {
    GHashTable *kernels; /* by their object; NULL in a process of one thread */
    const struct object *latest_kernel;
    struct shared *latest;
};

static void free_shared(void *memory)
{
    struct shared *shared = memory;
    g_array_unref(shared->settings);
    g_array_unref(shared->losses);
    g_free(shared);
}

static struct shared *shared_of(struct sharing *sharing, const struct object *kernel)
{
    if (kernel == sharing->latest_kernel)
        return sharing->latest;
    if (!sharing->kernels)
        sharing->kernels = g_hash_table_new_full(NULL, NULL, NULL, free_shared);
    struct shared *shared = g_hash_table_lookup(sharing->kernels, kernel);
    if (!shared) {
        shared = NEW(shared, g_array_new(FALSE, TRUE, sizeof(struct setting)),
                     .losses = g_array_new(FALSE, FALSE, sizeof(struct setting)));
        g_hash_table_insert(sharing->kernels, (void *)kernel, shared);
    }
    sharing->latest_kernel = kernel;
    return sharing->latest = shared;
}

/* The value comes last: bytes, or an address. Local memory has only a size. */
static uint64_t hash_value(const struct ocltrace_call *call)
{
    const struct ocltrace_value *value = &call->args[call->function->param_count - 1];
    uint64_t hash = TABLE_HASH(call->args[2].number);
    for (size_t i = 0; value->bytes && i < value->count; i += sizeof(uint64_t)) {
        uint64_t word = word_at(value->bytes + i, MIN(sizeof word, value->count - i));
        hash = TABLE_HASH(hash, word);
    }
    return hash;
}

static void take_setting(struct shared *shared, struct setting new)
{
    if (new.index >= shared->settings->len)
        g_array_set_size(shared->settings, new.index + 1);
    for (guint i = shared->losses->len; i-- > 0;) {
        const struct setting *loss = &g_array_index(shared->losses, struct setting, i);
        if (loss->thread == new.thread && loss->index == new.index)
            g_array_remove_index_fast(shared->losses, i);
    }
    struct setting *old = &g_array_index(shared->settings, struct setting, new.index);
    if (old->thread && old->thread != new.thread && !old->is_used &&
        shared->losses->len < MOST_LOSSES)
        g_array_append_val(shared->losses, *old);
    *old = new;
}

static void count(struct inspection *in, struct shared *shared, const struct object *kernel,
                  const struct ocltrace_call *call, const struct setting *loss)
{
    const struct setting *now = &g_array_index(shared->settings, struct setting, loss->index);
    struct occurrence *seen = shared->seen =
        rule_count(in, (struct occurrence_key){.subject = string_intern(kernel->label)},
                   call->stack, call->start_ns);
    if (!seen->is_new)
        return;
    g_string_append_printf(seen->evidence,
                           "%.6f thread %u sets argument %u of %s\n"
                           "%.6f thread %u sets it to another value\n"
                           "%.6f thread %u launches\n",
                           (double)loss->end_ns / 1e9, loss->thread, loss->index, kernel->name,
                           (double)now->end_ns / 1e9, now->thread, (double)call->start_ns / 1e9,
                           loss->thread);
    seen->advice = "Give each thread a kernel object of its own, or hold one lock from the first "
                   "clSetKernelArg until the launch has been enqueued.";
}

static void take_launch(struct inspection *in, struct shared *shared, const struct object *kernel,
                        const struct ocltrace_event *event)
{
    unsigned thread = event->thread->number;
    bool is_counted = false;
    for (guint i = shared->losses->len; i-- > 0;) {
        const struct setting *loss = &g_array_index(shared->losses, struct setting, i);
        const struct setting *now = &g_array_index(shared->settings, struct setting, loss->index);
        if (loss->thread != thread)
            continue;
        if (!is_counted && now->value != loss->value && now->end_ns <= event->call.start_ns) {
            count(in, shared, kernel, &event->call, loss);
            is_counted = true;
        }
        g_array_remove_index_fast(shared->losses, i);
    }
    EACH_VAL(struct setting, setting, shared->settings)
        setting->is_used = true;
    shared->launchers |= UINT64_C(1) << thread % MOST_LAUNCHERS;
    /* Where one thread does all the launching, another may mean to set its arguments. */
    if (shared->seen && (shared->launchers & (shared->launchers - 1)))
        shared->seen->is_confirmed = true;
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_function *function = call->function;
    if (ocltrace_thread_count(in->walk->events) < 2 || function->role_index[ROLE_KERNEL] < 0 ||
        call->failed || !rule_sees_every_call(in))
        return;
    const struct object *kernel =
        objects_look_up(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (!kernel || kernel->type != OBJECT_KERNEL || !kernel->references)
        return;
    if (function->action == ACTION_LAUNCH || function->action == ACTION_RECORD)
        take_launch(in, shared_of(in->state, kernel), kernel, event);
    else if (accesses_wants(in->walk->accesses, function) && call->args[1].number < MOST_ARGUMENTS)
        take_setting(shared_of(in->state, kernel),
                     (struct setting){event->thread->number, (unsigned)call->args[1].number,
                                      hash_value(call), call->end_ns, false});
}

static void released(struct inspection *in, struct object *object,
                     const struct ocltrace_call *call G_GNUC_UNUSED)
{
    struct sharing *sharing = in->state;
    sharing->latest_kernel = NULL;
    if (sharing->kernels && object->type == OBJECT_KERNEL)
        g_hash_table_remove(sharing->kernels, object);
}

static void end(struct inspection *in)
{
    g_clear_pointer(&((struct sharing *)in->state)->kernels, g_hash_table_unref);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, seen->is_confirmed ? FINDING_FAULT : FINDING_WARNING,
              "%s was launched with another thread's argument %s.", seen->key.subject,
              rule_when(seen));
}

RULE(.id = "shared-kernel", .state_size = sizeof(struct sharing), .call = take_call,
     .released = released, .end = end, .describe = describe)
