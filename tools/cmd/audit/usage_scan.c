#include "cmd/audit/usage_scan.h"

#include "cmd/audit/stops.h"
#include "common/api/opencl.h"
#include "trace/number_hash.h"
#include "trace/string_hash.h"

enum { MOST_QUERIES = 256, MOST_REFUSALS = 256 };

/* A context, as far as it tells of the choice of a device. */
struct context {
    gint64 handle;
    struct usage_device *only_device; /* NULL if it has, or may have, several */
    struct usage_request request;     /* the type is 0 unless it was made from one */
    int64_t created_ns;
};

/* Keeps the earlier of the two. */
static void note_error(struct usage_error *first, struct usage_error error)
{
    if (!first->function || error.time_ns < first->time_ns)
        *first = error;
}

/* The id of the note that describes a handle; for a queue, that of its device. */
static uint64_t note_of(const struct usage_scan *scan, uint64_t handle)
{
    const struct object *object = objects_look_up(scan->walk->objects, handle);
    return object ? object->id : 0;
}

static struct usage_device *use_of_handle(const struct usage_scan *scan, uint64_t handle)
{
    return usage_of_device(scan->usage, catalog_device(scan->walk->catalog, note_of(scan, handle)));
}

static uint64_t argument(const struct ocltrace_call *call, const char *name)
{
    return ocltrace_arg_by_name(call, name)->number;
}

static bool is_call(const struct ocltrace_call *call, const char *name)
{
    return g_str_equal(call->function->name, name);
}

static struct context *context_of(const struct usage_scan *scan, const struct ocltrace_call *call)
{
    return g_hash_table_lookup(scan->contexts, &(gint64){(gint64)argument(call, "context")});
}

static void note_refusal(struct usage *usage, struct usage_request request)
{
    EACH_VAL(const struct usage_request, old, usage->refusals)
        if (old->platform == request.platform && old->type == request.type)
            return;
    if (usage->refusals->len < MOST_REFUSALS)
        g_array_append_val(usage->refusals, request);
}

static struct usage_request read_request(struct usage_scan *scan, const struct ocltrace_call *call)
{
    uint64_t platform = argument(call, "platform");
    const struct ocltrace_value *properties = ocltrace_arg_by_name(call, "properties");
    for (size_t i = 0; properties->numbers && i + 1 < properties->count; i += 2)
        if (properties->numbers[i] == CL_CONTEXT_PLATFORM)
            platform = properties->numbers[i + 1];
    struct usage_request request = {
        .platform = catalog_platform(scan->walk->catalog, note_of(scan, platform)),
        .type = argument(call, "device_type"),
        .room = argument(call, "num_entries"),
        .for_context = call->function->api_class == CLASS_CONTEXT,
        .status = call->status,
        .time_ns = call->start_ns,
    };
    scan->usage->asked_for_devices = true;
    if (call->failed && call->status != CL_INVALID_VALUE)
        note_refusal(scan->usage, request);
    return request;
}

static void read_device_list(struct usage_scan *scan, const struct ocltrace_call *call)
{
    struct usage_request request = read_request(scan, call);
    const struct ocltrace_value *devices = ocltrace_arg_by_name(call, "devices");
    for (size_t i = 0; devices->numbers && i < devices->count; i++) {
        struct usage_device *use = use_of_handle(scan, devices->numbers[i]);
        if (use && !use->given)
            use->given = ++scan->usage->given_count;
        if (use && !use->in_context)
            use->request = request;
    }
}

static void read_device_query(struct usage_scan *scan, const struct ocltrace_call *call)
{
    struct usage_device *use = use_of_handle(scan, argument(call, "device"));
    struct usage_query query = {argument(call, "param_name"), call->start_ns};
    scan->usage->asked_last = scan->walk->totals ? NULL : use;
    scan->usage->asked_last_ns = call->start_ns;
    if (use)
        answers_add(&use->answers, scan->walk, call, ++scan->answer_count);
    if (!use || use->queries->len >= MOST_QUERIES)
        return;
    EACH_VAL(const struct usage_query, other, use->queries)
        if (other->name == query.name)
            return;
    g_array_append_val(use->queries, query);
}

static void read_platform_query(struct usage_scan *scan, const struct ocltrace_call *call)
{
    GHashTable *all = scan->usage->platform_answers;
    const struct platform *platform =
        catalog_platform(scan->walk->catalog, note_of(scan, argument(call, "platform")));
    if (!platform)
        return;
    if (!g_hash_table_contains(all, platform))
        g_hash_table_insert(all, (void *)platform, g_new0(struct answers, 1));
    answers_add(g_hash_table_lookup(all, platform), scan->walk, call, ++scan->answer_count);
}

static void read_new_context(struct usage_scan *scan, const struct ocltrace_call *call)
{
    struct context context = {.handle = (gint64)call->result.number, .created_ns = call->start_ns};
    if (is_call(call, "clCreateContextFromType"))
        context.request = read_request(scan, call);
    if (call->failed)
        return;
    const struct ocltrace_value *devices = ocltrace_arg_by_name(call, "devices");
    for (size_t i = 0; devices->numbers && i < devices->count; i++) {
        struct usage_device *use = use_of_handle(scan, devices->numbers[i]);
        if (use)
            use->in_context = true;
        context.only_device = i == 0 || use == context.only_device ? use : NULL;
    }
    scan->usage->made_context = true;
    g_hash_table_add(scan->contexts, g_memdup2(&context, sizeof context));
}

/* The choice is made with a context of one device, or else with the queue. */
static void read_new_queue(struct usage_scan *scan, const struct ocltrace_call *call)
{
    struct usage_device *use = use_of_handle(scan, argument(call, "device"));
    const struct context *context = context_of(scan, call);
    scan->usage->made_queue = true;
    if (!use || use->chosen_ns != INT64_MAX)
        return;
    use->in_context = true;
    use->chosen_ns = context && context->only_device ? context->created_ns : call->start_ns;
    if (context && context->request.type)
        use->request = context->request;
}

static void read_failure(struct usage_scan *scan, const struct ocltrace_call *call)
{
    struct usage_error error = {string_intern(call->function->name), call->status, call->start_ns};
    const struct context *context = context_of(scan, call);
    struct usage_device *use = use_of_handle(scan, argument(call, "device"));
    if (!use)
        use = use_of_handle(scan, ocltrace_arg_by_role(call, ROLE_QUEUE)->number);
    if (!use && ocltrace_arg_by_name(call, "devices")->count == 1)
        use = use_of_handle(scan, argument(call, "devices"));
    if (!use && context)
        use = context->only_device;
    if (use)
        note_error(&use->error, error);
    note_error(&scan->usage->error, error);
    if (call->function->action != ACTION_CREATE && call->function->action != ACTION_BUILD &&
        (call->function->action != ACTION_RELEASE || ocltrace_arg(call, 0)->number))
        note_error(&scan->usage->mistake, error);
    const struct landmark *landmark = scan->walk->landmark;
    stops_add_call(scan->usage, use, call, landmark ? landmark->last_ns : call->start_ns);
}

/* A layer enters only after the loader has opened its drivers. */
static void read_first_call(struct usage_scan *scan, const struct ocltrace_call *call)
{
    const GPtrArray *loaders = scan->walk->catalog->loaders;
    scan->past_first_call = true;
    if (scan->usage->lacks_calls || !loaders->len || !is_call(call, "clGetPlatformIDs") ||
        g_str_equal(((const struct loader *)loaders->pdata[0])->way, "layer"))
        return;
    scan->usage->loading_call = string_intern(call->function->name);
    scan->usage->loading_ns =
        (uint64_t)MAX(call->end_ns, call->start_ns) - (uint64_t)call->start_ns;
}

static void read_platform_list(struct usage *usage, const struct ocltrace_call *call)
{
    const struct ocltrace_value *count = ocltrace_arg_by_name(call, "num_platforms");
    if (!call->failed && ocltrace_arg_by_name(call, "platforms")->count)
        usage->platform_room = MAX(usage->platform_room, argument(call, "num_entries"));
    usage->platforms_counted =
        MAX(usage->platforms_counted,
            MAX(count->number, ocltrace_arg_by_name(call, "platforms")->count));
    usage->found_no_platform |=
        call->status == CL_PLATFORM_NOT_FOUND_KHR || (count->count && !count->number);
}

void usage_scan_call(struct usage_scan *scan, const struct ocltrace_call *call)
{
    enum api_class class = call->function->api_class;
    enum api_action action = call->function->action;
    scan->usage->last_ns = MAX(scan->usage->last_ns, call->end_ns);
    if (!scan->past_first_call)
        read_first_call(scan, call);

    if (class == CLASS_DEVICE && is_call(call, "clGetPlatformIDs"))
        read_platform_list(scan->usage, call);
    else if (class == CLASS_DEVICE && is_call(call, "clGetDeviceIDs"))
        read_device_list(scan, call);
    else if (class == CLASS_DEVICE && is_call(call, "clGetDeviceInfo"))
        read_device_query(scan, call);
    else if (class == CLASS_DEVICE && is_call(call, "clGetPlatformInfo"))
        read_platform_query(scan, call);
    else if (class == CLASS_CONTEXT && action == ACTION_CREATE)
        read_new_context(scan, call);
    else if (class == CLASS_QUEUE && action == ACTION_CREATE && !call->failed)
        read_new_queue(scan, call);

    if (call->failed && action != ACTION_QUERY && action != ACTION_LIST &&
        call->status != CL_DEVICE_NOT_FOUND)
        read_failure(scan, call);
}

static void note_run(struct usage_scan *scan, const struct device *device, uint64_t launches,
                     int64_t first_ns, int64_t last_ns)
{
    struct usage_device *use = usage_of_device(scan->usage, device);
    scan->usage->ran = true;
    stops_add_launches(&scan->usage->stop, first_ns, last_ns);
    if (!use || !use->identity) {
        scan->usage->last_unplaced_ns = MAX(scan->usage->last_unplaced_ns, last_ns);
        scan->usage->ran_unplaced = true;
        scan->usage->unplaced_launches += launches;
        return;
    }
    if (!use->ran)
        g_ptr_array_add(scan->usage->used, use);
    use->ran = true;
    use->launches += launches;
    stops_add_launches(&use->stop, first_ns, last_ns);
    use->through_sub_device |= device != device->root;
}

void usage_scan_work(struct usage_scan *scan, const struct work *work)
{
    scan->usage->asked_last = NULL;
    for (size_t i = 0; i < work_launch_count(work); i++)
        note_run(scan, work->device, work_launch(work, i).count, work->call_start_ns,
                 work->call_start_ns);
}

void usage_scan_outcome(struct usage_scan *scan, const struct work *work)
{
    scan->usage->outcomes[work->outcome] += work_launch_count(work) > 0;
    if (work->outcome == WORK_FAILED)
        stops_add_error(scan->usage, NULL,
                        (struct usage_error){"A command", work->status, work->call_start_ns},
                        work->call_start_ns);
}

/* A build names its devices even when its call does not, and may fail after the call returned. */
static void read_failed_builds(struct usage_scan *scan)
{
    EACH_PTR(const struct build, build, scan->walk->catalog->builds) {
        EACH_VAL(const struct build_target, target, build->targets) {
            struct usage_device *use = usage_of_device(scan->usage, target->device);
            struct usage_error error = {"A build", build->error, build->start_ns};
            if (!use || build->status != BUILD_ERROR || target->status != CL_BUILD_ERROR)
                continue;
            note_error(&use->error, error);
            stops_add_error(scan->usage, use, error, error.time_ns);
        }
    }
}

/* The note of a kernel's first launch on a device is kept even if the launch's call is not. */
static void read_unseen_launches(struct usage_scan *scan)
{
    EACH_PTR(const struct kernel, kernel, scan->walk->catalog->kernels) {
        const GArray *uses = kernel->uses;
        EACH_VAL(const struct kernel_use, use, uses)
            if (use->device)
                note_run(scan, use->device, 0, INT64_MAX, INT64_MIN);
    }
}

static void read_totals(struct usage_scan *scan, const struct digest *totals)
{
    struct usage *usage = scan->usage;
    usage->last_ns = totals->run.last_ns;
    EACH_ROW(const struct command_figures, row, &totals->figures.commands) {
        bool launches = row->key.kind == WORK_KERNEL || row->key.kind == WORK_REPLAY;
        for (size_t i = 0; launches && i < WORK_OUTCOME_COUNT; i++)
            usage->outcomes[i] += row->tally.outcomes[i];
        if (row->key.kind == WORK_KERNEL)
            note_run(scan, catalog_device(scan->walk->catalog, row->key.device_id),
                     row->tally.count + row->replayed, row->first_ns, row->last_ns);
    }
    EACH_ROW(const struct mishap, mishap, &totals->mishaps) {
        struct usage_error error = {"A command", (int32_t)mishap->key.status, mishap->first_ns};
        if (mishap->key.kind == MISHAP_FAILED_COMMAND)
            stops_add_error(usage, NULL, error, mishap->last_ns);
    }
}

void usage_scan_begin(struct usage_scan *scan, struct usage *usage, const struct walk *walk)
{
    *scan = (struct usage_scan){usage, walk,
                                g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL),
                                .past_first_call = false};
    /* Before the landmarks, so that each error can be set against the last launch. */
    if (walk->totals)
        read_totals(scan, walk->totals);
}

void usage_scan_end(struct usage_scan *scan)
{
    const struct walk *walk = scan->walk;
    read_failed_builds(scan);
    if (scan->usage->lacks_calls)
        read_unseen_launches(scan);
    for (size_t i = 0; !walk->process->complete && i < ocltrace_thread_count(walk->events); i++) {
        const struct ocltrace_function *open = ocltrace_thread(walk->events, i)->in_call;
        if (open && !scan->usage->is_stuck_in_launch) {
            scan->usage->stuck_in = string_intern(open->name);
            scan->usage->is_stuck_in_launch = open->api_class == CLASS_LAUNCH;
        }
    }
    g_hash_table_unref(scan->contexts);
}
