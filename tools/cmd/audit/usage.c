#include "cmd/audit/usage.h"

#include "cmd/audit/usage_scan.h"
#include "common/api/opencl.h"
#include "host/probe.h"
#include "model/warnings.h"
#include "trace/number_hash.h"
#include "trace/string_hash.h"

static void note_run(struct usage_scan *scan, const struct device *device, uint64_t launches)
{
    struct usage_device *use = usage_scan_device(scan, device);
    scan->usage->ran = true;
    if (!use) {
        scan->usage->unplaced_launches += launches;
        return;
    }
    use->ran = true;
    use->launches += launches;
    use->through_sub_device |= device != device->root;
}

static void count_launches(void *scan, const struct walk *walk, const struct work *work)
{
    (void)walk;
    for (size_t i = 0; i < work_launch_count(work); i++)
        note_run(scan, work->device, work_launch(work, i).count);
}

static void begin(void *context, const struct walk *walk)
{
    struct usage_scan *scan = context;
    scan->walk = walk;
    scan->usage->catalog = catalog_ref(walk->catalog);
    for (guint i = 0; i < walk->catalog->devices->len; i++) {
        const struct device *device = walk->catalog->devices->pdata[i];
        if (device->parent)
            continue;
        struct usage_device use = {.device = device, .chosen_ns = INT64_MAX};
        use.queries = g_array_new(FALSE, FALSE, sizeof(struct usage_query));
        void *kept = g_memdup2(&use, sizeof use);
        g_ptr_array_add(scan->usage->devices, kept);
        g_hash_table_insert(scan->uses, (void *)device, kept);
    }
    usage_read_notes(scan->usage, walk->facts);
}

/* A build names its devices even when its call does not, and may fail after the call returned. */
static void read_failed_builds(struct usage_scan *scan)
{
    const GPtrArray *builds = scan->walk->catalog->builds;
    for (guint i = 0; i < builds->len; i++) {
        const struct build *build = builds->pdata[i];
        for (guint j = 0; build->status == BUILD_ERROR && j < build->targets->len; j++) {
            const struct build_target *target =
                &g_array_index(build->targets, struct build_target, j);
            struct usage_device *use = usage_scan_device(scan, target->device);
            if (use && target->status == CL_BUILD_ERROR)
                usage_scan_error(&use->error,
                                 (struct usage_error){"A build", build->error, build->start_ns});
        }
    }
}

/* The note of a kernel's first launch on a device is kept even if the launch's call is not. */
static void read_unseen_launches(struct usage_scan *scan)
{
    const GPtrArray *kernels = scan->walk->catalog->kernels;
    for (guint i = 0; i < kernels->len; i++) {
        const GArray *uses = ((const struct kernel *)kernels->pdata[i])->uses;
        for (guint j = 0; j < uses->len; j++)
            if (g_array_index(uses, struct kernel_use, j).device)
                note_run(scan, g_array_index(uses, struct kernel_use, j).device, 0);
    }
}

static void end(void *context, const struct walk *walk)
{
    struct usage_scan *scan = context;
    read_failed_builds(scan);
    if (scan->usage->lacks_calls)
        read_unseen_launches(scan);
    for (size_t i = 0; !walk->process->complete && i < ocltrace_thread_count(walk->events); i++)
        if (ocltrace_thread(walk->events, i)->in_call)
            scan->usage->stuck_in = string_intern(ocltrace_thread(walk->events, i)->in_call->name);
}

static bool wants(const struct ocltrace_function *function)
{
    return function->api_class == CLASS_DEVICE;
}

static void free_use(void *use)
{
    g_array_unref(((struct usage_device *)use)->queries);
    g_free(use);
}

struct usage *usage_read(const struct ocltrace_process *process)
{
    struct usage *usage = g_new(struct usage, 1);
    *usage = (struct usage){
        .process = process,
        .is_inventory = g_str_equal(ocltrace_text(process->note, "purpose"), PROBE_PURPOSE),
        .lacks_calls = warnings_lacks_calls(process),
        .devices = g_ptr_array_new_with_free_func(free_use),
        .drivers = g_array_new(FALSE, FALSE, sizeof(struct usage_driver)),
        .refusals = g_array_new(FALSE, FALSE, sizeof(struct usage_request)),
    };
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) contexts =
        g_hash_table_new_full(number_hash, g_int64_equal, g_free, NULL);
    struct usage_scan scan = {.usage = usage, .uses = uses, .contexts = contexts};
    struct consumer consumer = {.context = &scan,
                                .begin = begin,
                                .wants = wants,
                                .event = usage_scan_event,
                                .enqueued = count_launches,
                                .end = end};
    struct walk *walk = walk_open(process, &consumer, 1);
    walk_advance(walk, SIZE_MAX);
    walk_close(walk);
    return usage;
}

void usage_free(struct usage *usage)
{
    g_ptr_array_unref(usage->devices);
    g_array_unref(usage->drivers);
    g_array_unref(usage->refusals);
    catalog_unref(usage->catalog);
    g_free(usage);
}
