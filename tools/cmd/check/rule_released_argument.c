/* A kernel does not keep its arguments alive, so a buffer must be held until the launch. */
#include "cmd/check/rule.h"
#include "common/api/api.h"
#include "trace/string_hash.h"

enum { MOST_ARGUMENTS = 256 };

struct argument {
    uint64_t handle; /* 0 for anything but a memory object */
    enum object_type type;
    uint64_t number;
};

struct arguments {
    GArray *list;         /* of struct argument, by index */
    uint64_t clean_since; /* the count of releases at which all were last found alive */
};

struct kernels {
    GHashTable *arguments; /* by struct object */
    uint64_t releases;     /* of memory objects, from 1 */
};

static void free_arguments(void *arguments)
{
    g_array_unref(((struct arguments *)arguments)->list);
    g_free(arguments);
}

static void begin(struct inspection *in)
{
    *(struct kernels *)in->state =
        (struct kernels){g_hash_table_new_full(NULL, NULL, NULL, free_arguments), 1};
}

static void end(struct inspection *in)
{
    g_hash_table_unref(((struct kernels *)in->state)->arguments);
}

static void released(struct inspection *in, struct object *object, const struct ocltrace_call *call)
{
    (void)call;
    struct kernels *kernels = in->state;
    kernels->releases += objects_is_memory(object->type);
    if (object->type == OBJECT_KERNEL)
        g_hash_table_remove(kernels->arguments, object);
}

static const struct object *memory_in(const struct inspection *in, const struct ocltrace_call *call)
{
    const struct ocltrace_value *value = ocltrace_arg(call, clSetKernelArg_value);
    uint64_t handle = 0;
    if (!value->bytes || value->count != in->walk->process->pointer_bytes || value->count > 8)
        return NULL;
    memcpy(&handle, value->bytes, value->count);
    const struct object *object = objects_find(in->walk->objects, GUINT64_FROM_LE(handle));
    return object && object->creator && objects_is_memory(object->type) ? object : NULL;
}

static void set_argument(struct inspection *in, const struct object *kernel,
                         const struct ocltrace_call *call)
{
    struct kernels *kernels = in->state;
    const struct object *memory = memory_in(in, call);
    uint64_t index = ocltrace_arg(call, clSetKernelArg_index)->number;
    struct arguments *arguments = g_hash_table_lookup(kernels->arguments, kernel);
    if (index >= MOST_ARGUMENTS || (!memory && (!arguments || index >= arguments->list->len)))
        return;
    if (!arguments) {
        arguments = g_new0(struct arguments, 1);
        arguments->list = g_array_new(FALSE, TRUE, sizeof(struct argument));
        g_hash_table_insert(kernels->arguments, (void *)kernel, arguments);
    }
    if (index >= arguments->list->len)
        g_array_set_size(arguments->list, (guint)index + 1);
    g_array_index(arguments->list, struct argument, index) =
        memory ? (struct argument){memory->handle, memory->type, memory->number}
               : (struct argument){0};
    if (memory && !memory->references)
        arguments->clean_since = 0;
}

static void launch(struct inspection *in, const struct object *kernel,
                   const struct ocltrace_call *call)
{
    struct kernels *kernels = in->state;
    struct arguments *arguments = g_hash_table_lookup(kernels->arguments, kernel);
    if (!arguments || arguments->clean_since == kernels->releases)
        return;
    arguments->clean_since = kernels->releases;
    for (guint i = 0; i < arguments->list->len; i++) {
        const struct argument *argument = &g_array_index(arguments->list, struct argument, i);
        const struct object *now = objects_find(in->walk->objects, argument->handle);
        bool is_same = now && now->type == argument->type && now->number == argument->number;
        if (!argument->handle ||
            (is_same && (now->references || now->released_ns > call->start_ns)) ||
            !rule_sees_every_call(in))
            continue;
        arguments->clean_since = 0;
        struct occurrence_key key = {string_intern(kernel->label), .numbers = {i, argument->type}};
        struct occurrence *seen = rule_count(in, key, call->stack, call->start_ns);
        if (seen->count == 1)
            seen->advice = words_intern("Setting %s#%" G_GUINT64_FORMAT
                                        " as an argument does not keep it alive. Release it "
                                        "after the last launch that uses it has been enqueued.",
                                        object_type_words[argument->type], argument->number);
    }
}

static void take_call(struct inspection *in, const struct ocltrace_event *event)
{
    const struct ocltrace_call *call = &event->call;
    const struct ocltrace_function *function = call->function;
    bool sets = function->api_class == CLASS_KERNEL && !call->failed &&
                g_str_has_prefix(function->name, "clSetKernelArg");
    if (!sets && function->action != ACTION_LAUNCH)
        return;
    const struct object *kernel =
        objects_find(in->walk->objects, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (kernel && kernel->type == OBJECT_KERNEL && kernel->references)
        (sets ? set_argument : launch)(in, kernel, call);
}

static void describe(struct report *report, const struct occurrence *seen)
{
    rule_find(report, seen, FINDING_FAULT, "%s was launched with a released %s as argument %u %s.",
              seen->key.subject, object_type_words[seen->key.numbers[1]],
              (unsigned)seen->key.numbers[0], rule_when(seen));
}

RULE(.id = "released-argument", .state_size = sizeof(struct kernels), .begin = begin,
     .call = take_call, .released = released, .end = end, .describe = describe)
