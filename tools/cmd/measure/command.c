#include "cli/reading.h"
#include "cmd/measure/peak.h"
#include "output/json.h"
#include "output/message.h"
#include "output/units.h"
#include "output/words.h"
#include "replay/isolated.h"

enum { KEY_ALL = 'a', DEFAULT_KERNELS = 10, TIMEOUT_S = 600, NS_PER_S = 1000000000 };

static const struct argp_option options[] = {
    {"all", KEY_ALL, NULL, 0,
     "Find the registers of every kernel, not only of the ten most expensive", 0},
    {0},
};

static size_t most_kernels = DEFAULT_KERNELS;

static void take_option(int key, const char *value)
{
    (void)value;
    if (key == KEY_ALL)
        most_kernels = SIZE_MAX;
}

/* One child's work: the copies of the row's device, or the kernels of its program. */
struct job {
    const struct ocltrace *trace;
    const struct limits *limits;
    const struct limits_row *row;
};

static bool share_a_device(const struct limits_row *a, const struct limits_row *b)
{
    return a->device == b->device || measurements_path(a->device) == measurements_path(b->device);
}

static bool share_a_program(const struct limits_row *a, const struct limits_row *b)
{
    return a->code == b->code && share_a_device(a, b);
}

static void find_peak(void *context, json_t *result)
{
    const struct device *device = ((const struct job *)context)->row->device->root;
    struct trial trial = trial_open(device);
    JSON_ADD(result, MEMBER("copies", peak_copies(&trial, device)));
}

static void find_registers(void *context, json_t *result)
{
    const struct job *job = context;
    struct trial trial = trial_open(job->row->device->root);
    struct trial_code code = trial_rebuild(&trial, job->trace, job->row);
    json_t *kernels = json_object();
    EACH_FIRST(const struct limits_row, row, job->limits->rows, most_kernels) {
        if (!share_a_program(row, job->row))
            continue;
        struct registers found = trial_registers(&trial, code, row->name);
        if (found.count && row->use && found.stack_bytes == row->use->private_memory)
            measurements_add_kernel(kernels, row->device->catalog, row->kernel, code.includes_files,
                                    found);
        else
            message_error("cannot measure the registers of %s: %s", row->name,
                          found.count ? "its program no longer builds to the same code"
                                      : "the compiler does not tell them");
    }
    JSON_ADD(result, MEMBER("kernels", kernels));
}

/* Returns the child's result once it is stored, or NULL after saying why not. */
static json_t *perform(isolated_work *work, struct job job, const char *what)
{
    json_auto_t *result = isolated_run(work, &job, TIMEOUT_S);
    const char *problem = json_string_value(json_object_get(result, "error"));
    g_autoptr(GError) error = NULL;
    if (!problem && measurements_store(job.row->device, json_object_get(result, "copies"),
                                       json_object_get(result, "kernels"), &error))
        return json_incref(result);
    message_error("cannot measure %s: %s", what, problem ? problem : error->message);
    return NULL;
}

/* A program that cannot be built again leaves only its own kernels without registers. */
static void measure_registers(struct job first)
{
    g_autoptr(GHashTable) codes = g_hash_table_new(NULL, NULL);
    size_t count = 0;
    EACH_FIRST(const struct limits_row, row, first.limits->rows, most_kernels) {
        if (!share_a_device(row, first.row) || !g_hash_table_add(codes, (void *)row->code))
            continue;
        json_auto_t *result = perform(find_registers, (struct job){first.trace, first.limits, row},
                                      words_intern("the registers of %s", row->name));
        count += json_object_size(json_object_get(result, "kernels"));
    }
    text_paragraph(stdout, TEXT_INDENT, "The compiler told the registers of %s.",
                   words_count(count, "kernel"));
}

static bool measure_device(struct job job)
{
    const struct device *device = job.row->device;
    json_auto_t *result = perform(find_peak, job, device->title);
    if (!result)
        return false;
    text_paragraph(stdout, 0, "%s", device->title);
    text_paragraph(stdout, TEXT_INDENT,
                   "A large copy reached %s, counting what it read and what it wrote.",
                   units_bandwidth(measurements_peak(result, UINT64_MAX), NS_PER_S).text);
    if (device->capability_major)
        measure_registers(job);
    text_paragraph(stdout, TEXT_INDENT, "`summary` and `report` now find this in:");
    text_line(stdout, 2 * TEXT_INDENT, "%s", measurements_path(device));
    return true;
}

static int run(const struct invocation *invocation)
{
    struct ocltrace *trace = reading_open(invocation);
    if (!trace)
        return STATUS_TROUBLE;
    struct limits *limits = limits_new(trace, false);
    struct consumer consumer = limits_consumer(limits);
    reading_walk(trace, &consumer, 1);
    limits_finish(limits, NULL);

    bool is_whole = limits->rows->len;
    if (!is_whole)
        message_error("the trace has no kernel launch, so there is no device to measure");
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    EACH_PTR(const struct limits_row, row, limits->rows)
        if (g_hash_table_add(paths, (void *)measurements_path(row->device)))
            is_whole &= measure_device((struct job){trace, limits, row});
    limits_free(limits);
    reading_close(trace);
    return is_whole ? STATUS_OK : STATUS_TROUBLE;
}

COMMAND(.name = "measure", .purpose = "Find a device's peak bandwidth, and its kernels' registers",
        .order = 35, .usage = INPUTS_USAGE,
        .details =
            "Runs a plain copy on each device that the trace used. On NVIDIA it also builds the "
            "trace's programs again, and runs none of their kernels. " INPUTS_DETAILS,
        .options = options, .take_option = take_option, .run = run)
