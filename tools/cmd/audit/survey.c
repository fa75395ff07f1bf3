#include "cmd/audit/survey.h"

#include "common/api/opencl.h"

struct survey *survey_new(struct machines *machines)
{
    struct survey *survey = g_new0(struct survey, 1);
    survey->machines = machines;
    survey->usages = g_ptr_array_new_with_free_func((GDestroyNotify)usage_free);
    for (size_t i = 0; i < G_N_ELEMENTS(survey->lists); i++)
        survey->lists[i] =
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return survey;
}

void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < G_N_ELEMENTS(survey->lists); i++)
        g_hash_table_unref(survey->lists[i]);
    g_ptr_array_unref(survey->usages);
    g_free(survey);
}

static GPtrArray *list_of(GHashTable *lists, const struct machine *machine)
{
    if (!g_hash_table_contains(lists, machine))
        g_hash_table_insert(lists, (void *)machine, g_ptr_array_new());
    return g_hash_table_lookup(lists, machine);
}

GPtrArray *survey_programs(const struct survey *survey, const struct machine *machine)
{
    return list_of(survey->lists[false], machine);
}

GPtrArray *survey_inventories(const struct survey *survey, const struct machine *machine)
{
    return list_of(survey->lists[true], machine);
}

static void begin(void *context, const struct walk *walk)
{
    struct survey *survey = context;
    struct usage *usage = usage_new(walk, survey->machines);
    g_ptr_array_add(survey->usages, usage);
    g_ptr_array_add(list_of(survey->lists[catalog_is_own_process(walk->process)], usage->machine),
                    usage);
    usage_scan_begin(&survey->scan, usage, walk);
}

static bool wants(const struct ocltrace_function *function)
{
    return function->api_class == CLASS_DEVICE;
}

static void take_event(void *survey, const struct walk *walk G_GNUC_UNUSED,
                       const struct ocltrace_event *event)
{
    if (event->kind == OCLTRACE_CALL)
        usage_scan_call(&((struct survey *)survey)->scan, &event->call);
}

static void take_work(void *survey, const struct walk *walk G_GNUC_UNUSED, const struct work *work)
{
    usage_scan_work(&((struct survey *)survey)->scan, work);
}

static void take_outcome(void *survey, const struct walk *walk G_GNUC_UNUSED,
                         const struct work *work)
{
    usage_scan_outcome(&((struct survey *)survey)->scan, work);
}

static void add_to_platform(struct machine_platform *platform, const struct usage *usage,
                            const struct platform *facts)
{
    if (!platform)
        return;
    EACH_VAL(const struct usage_driver, driver, usage->drivers)
        if (!*platform->icd_file && driver->loaded && driver->path == facts->library)
            platform->icd_file = driver->source;
    EACH_VAL(const struct usage_request, request, usage->refusals)
        if (!usage_is_forced(usage) && request->platform == facts &&
            (cl_uint)request->type == CL_DEVICE_TYPE_ALL)
            platform->refusal = request->status;
}

static void end(void *context, const struct walk *walk)
{
    struct survey *survey = context;
    const struct usage *usage = survey->scan.usage;
    usage_scan_end(&survey->scan);
    EACH_PTR(const struct platform, facts, walk->catalog->platforms)
        add_to_platform(machines_platform(survey->machines, facts), usage, facts);
    EACH_PTR(const struct usage_device, use, usage->devices) {
        if (!use->identity || catalog_is_own_process(walk->process))
            continue;
        use->identity->given |= use->given != 0;
        use->identity->hidden |= use->hidden;
        use->identity->in_context |= use->in_context;
        use->identity->ran |= use->ran;
        use->identity->launches += use->launches;
    }
}

struct consumer survey_consumer(struct survey *survey)
{
    return (struct consumer){.context = survey,
                             .begin = begin,
                             .wants = wants,
                             .event = take_event,
                             .enqueued = take_work,
                             .finished = take_outcome,
                             .end = end,
                             .reads = READS_TOTALS};
}

void survey_own_processes(struct survey *survey, const struct ocltrace *trace)
{
    struct consumer consumer = survey_consumer(survey);
    for (size_t i = 0; trace && i < ocltrace_process_count(trace); i++) {
        if (!catalog_is_own_process(ocltrace_process(trace, i)))
            continue;
        struct walk *walk = walk_open(ocltrace_process(trace, i), &consumer, 1);
        walk_advance(walk, SIZE_MAX);
        walk_close(walk);
    }
}
