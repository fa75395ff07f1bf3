#include "cmd/report/arguments.h"

#include "common/containers/table.h"
#include "common/format/word.h"
#include "output/decode/value.h"
#include "trace/privacy.h"
#include "trace/string_hash.h"

enum {
    MOST_ARGUMENTS = 256,
    MOST_SHOWN_BYTES = 64,
    MOST_LONG_VALUES = 10000,
    MOST_SPARE_BYTES = 1 << 20
};

struct kernel_state {
    uint64_t handle;
    struct argument_list *list;
};

struct arguments {
    size_t bytes, long_values;
    const struct walk *walk;
    const struct ocltrace_call *call; /* that is being read */
    struct table kernels;
    struct kernel_state *latest;
    /* An argument that changes at each launch needs a list for each. These are by their count. */
    struct argument_list *spares[MOST_ARGUMENTS + 1];
    size_t spare_bytes;
    enum { NOT_ASKED, SETS_NONE, SETS_ARGUMENT } functions[OCLTRACE_MAX_FUNCTIONS];
};

static size_t size_of_list(unsigned count)
{
    return sizeof(struct argument_list) + count * sizeof(struct argument);
}

/* It starts as a copy of `model`, which may be NULL or shorter. */
static struct argument_list *new_list(struct arguments *arguments, unsigned count,
                                      const struct argument_list *model)
{
    struct argument_list *list = arguments->spares[count];
    if (list) {
        arguments->spares[count] = list->next_spare;
        arguments->spare_bytes -= size_of_list(count);
    } else {
        list = g_malloc(size_of_list(count));
    }
    unsigned copied = model ? model->count : 0;
    *list = (struct argument_list){{arguments}, 1, count, 0};
    if (copied)
        memcpy(list->at, model->at, copied * sizeof *list->at);
    if (copied < count)
        memset(list->at + copied, 0, (count - copied) * sizeof *list->at);
    arguments->bytes += size_of_list(count);
    return list;
}

struct argument_list *arguments_ref(struct argument_list *list)
{
    if (list)
        list->references++;
    return list;
}

void arguments_unref(struct argument_list *list)
{
    if (!list || --list->references)
        return;
    struct arguments *arguments = list->owner;
    arguments->bytes -= size_of_list(list->count);
    if (arguments->spare_bytes > MOST_SPARE_BYTES) {
        g_free(list);
        return;
    }
    arguments->spare_bytes += size_of_list(list->count);
    list->next_spare = arguments->spares[list->count];
    arguments->spares[list->count] = list;
}

size_t arguments_bytes(const struct arguments *arguments)
{
    return arguments->bytes;
}

static struct kernel_state *find_kernel(struct arguments *arguments, uint64_t handle)
{
    if (!arguments->latest || arguments->latest->handle != handle)
        arguments->latest = table_find(&arguments->kernels, &handle);
    return arguments->latest;
}

static struct kernel_state *add_kernel(struct arguments *arguments, uint64_t handle)
{
    struct kernel_state *kernel = NEW(kernel_state, .handle = handle);
    table_add(&arguments->kernels, kernel);
    return kernel;
}

static void free_kernel(void *kernel)
{
    if (kernel)
        arguments_unref(((struct kernel_state *)kernel)->list);
    g_free(kernel);
}

static struct argument of_object(const struct object *object)
{
    return (struct argument){{object->number}, object->size, ARGUMENT_OBJECT, object->type};
}

static struct argument of_address(const struct walk *walk, uint64_t address)
{
    const struct object *object = objects_find_allocation(walk->objects, address);
    if (!object)
        return (struct argument){.bits = address, .kind = ARGUMENT_ADDRESS};
    if (address == object->handle)
        return of_object(object);
    return (struct argument){
        {object->number}, address - object->handle, ARGUMENT_INTERIOR, object->type};
}

static struct argument of_long_value(struct arguments *arguments,
                                     const struct ocltrace_value *value)
{
    struct argument argument = {.size = value->count, .kind = ARGUMENT_LONG};
    if (arguments->long_values++ >= MOST_LONG_VALUES)
        return argument;
    g_autoptr(GString) text = g_string_new(NULL);
    struct value_writer writer = {
        .out = text, .style.limit = MOST_SHOWN_BYTES, .pointer_bytes = sizeof(void *)};
    value_bytes(&writer, (struct value_type){.form = FORM_DATA}, value->bytes, value->count);
    argument.text = string_intern(text->str);
    return argument;
}

/* The value comes last. */
static struct argument read_argument(struct arguments *arguments, const struct ocltrace_call *call)
{
    const struct walk *walk = arguments->walk;
    unsigned last = call->function->param_count - 1;
    const struct ocltrace_param *param = &call->function->params[last];
    const struct ocltrace_value *value = &call->args[last];
    size_t size = value->count;
    if (param->wire != WIRE_BYTES)
        return of_address(walk, value->number);
    uint64_t given_size = call->args[last - 1].number;
    if (value->pointee != OCLTRACE_READ)
        return (struct argument){.size = given_size,
                                 value->pointee == OCLTRACE_NULL ? ARGUMENT_NO_VALUE
                                                                 : ARGUMENT_UNREAD};
    if (size != 4 && size != 8 && size != 2 && size != 1)
        return privacy_hides(walk->process, call, param, size)
                   ? (struct argument){.size = given_size, ARGUMENT_PRIVATE}
                   : of_long_value(arguments, value);
    uint64_t bits = word_at(value->bytes, size);
    const struct object *object =
        size == walk->process->pointer_bytes ? value_kernel_object(walk->objects, bits) : NULL;
    return object ? of_object(object) : (struct argument){.bits = bits, size, ARGUMENT_SCALAR};
}

static void set_argument(struct arguments *arguments, const struct ocltrace_call *call)
{
    uint64_t handle = call->args[0].number, index = call->args[1].number;
    if (index >= MOST_ARGUMENTS)
        return;
    struct argument argument = read_argument(arguments, call);
    struct kernel_state *kernel = find_kernel(arguments, handle);
    if (!kernel)
        kernel = add_kernel(arguments, handle);
    struct argument_list *list = kernel->list;
    bool fits = list && index < list->count;
    if (fits && !memcmp(&list->at[index].bits, &argument.bits, sizeof argument))
        return;
    if (!fits || list->references > 1) {
        kernel->list = new_list(arguments, fits ? list->count : (unsigned)index + 1, list);
        arguments_unref(list);
    }
    kernel->list->at[index] = argument;
}

static void forget_kernels(struct arguments *arguments)
{
    table_clear(&arguments->kernels, free_kernel);
    arguments->latest = NULL;
}

static void take_event(void *context, const struct walk *walk, const struct ocltrace_event *event)
{
    struct arguments *arguments = context;
    const struct ocltrace_call *call = arguments->call = &event->call;
    if (event->kind == OCLTRACE_GAP) /* in which any of them may have changed */
        forget_kernels(arguments);
    if (event->kind != OCLTRACE_CALL)
        return;
    unsigned kind = call->function->kind;
    if (arguments->functions[kind] == NOT_ASKED)
        arguments->functions[kind] =
            accesses_wants(walk->accesses, call->function) ? SETS_ARGUMENT : SETS_NONE;
    if (arguments->functions[kind] == SETS_ARGUMENT && !call->failed)
        set_argument(arguments, call);
}

static void take_release(struct object *object, const struct ocltrace_call *call G_GNUC_UNUSED,
                         void *context)
{
    struct arguments *arguments = context;
    if (object->type != OBJECT_KERNEL)
        return;
    free_kernel(table_take(&arguments->kernels, &object->handle));
    arguments->latest = NULL;
}

/* A clone starts with its original's arguments. */
static void take_creation(struct object *object, const struct ocltrace_call *call, void *context)
{
    if (object->type != OBJECT_KERNEL)
        return;
    take_release(object, call, context);
    const struct kernel_state *original =
        find_kernel(context, ocltrace_arg_by_role(call, ROLE_KERNEL)->number);
    if (original)
        add_kernel(context, object->handle)->list = arguments_ref(original->list);
}

static struct argument_list *list_accesses(struct arguments *arguments)
{
    const struct walk *walk = arguments->walk;
    const struct array *accesses = accesses_of(walk->accesses, arguments->call);
    if (!accesses->count)
        return NULL;
    struct argument_list *list =
        new_list(arguments, (unsigned)MIN(accesses->count, MOST_ARGUMENTS), NULL);
    for (unsigned i = 0; i < list->count; i++) {
        const struct access *access = &ARRAY_AT(accesses, struct access, i);
        list->at[i] = (struct argument){.bits = access->object.number,
                                        .kind = !access->writes ? ARGUMENT_READ
                                                : access->reads ? ARGUMENT_TOUCHED
                                                                : ARGUMENT_WRITTEN,
                                        .type = access->object.type};
    }
    return list;
}

struct argument_list *arguments_of_call(struct arguments *arguments)
{
    const struct ocltrace_call *call = arguments->call;
    int index = call->function->role_index[ROLE_KERNEL];
    if (index < 0)
        return list_accesses(arguments);
    const struct kernel_state *kernel = find_kernel(arguments, call->args[index].number);
    return kernel ? arguments_ref(kernel->list) : NULL;
}

static void begin(void *context, const struct walk *walk)
{
    struct arguments *arguments = context;
    arguments->walk = walk;
    memset(arguments->functions, 0, sizeof arguments->functions);
}

static void end(void *arguments, const struct walk *walk G_GNUC_UNUSED)
{
    forget_kernels(arguments);
}

struct arguments *arguments_new(void)
{
    return NEW(arguments, .kernels = TABLE_OF(struct kernel_state, handle));
}

void arguments_free(struct arguments *arguments)
{
    for (size_t count = 0; count <= MOST_ARGUMENTS; count++)
        for (struct argument_list *list = arguments->spares[count], *next; list; list = next) {
            next = list->next_spare;
            g_free(list);
        }
    g_free(arguments);
}

struct consumer arguments_consumer(struct arguments *arguments)
{
    return (struct consumer){.context = arguments,
                             .begin = begin,
                             .event = take_event,
                             .observer = {take_creation, take_release, NULL, arguments},
                             .end = end,
                             .wants_all = true,
                             .wants_accesses = true};
}
