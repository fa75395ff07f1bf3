#include "cmd/audit/usage.h"

#include "common/api/opencl.h"
#include "model/warnings.h"
#include "output/words.h"
#include "trace/string_hash.h"

enum { MOST_DRIVERS = 256 };

static const struct usage_stop no_launch = {INT64_MAX, .last_launch_ns = INT64_MIN};

static const char *text_of(const struct ocltrace_note *note, const char *key)
{
    return string_intern(ocltrace_text(note, key));
}

/* A platform may come from a library that its driver opened. If there is such a platform, any
 * driver that is still loaded may have given it. */
static void match_platforms(struct usage *usage)
{
    struct usage_driver *drivers = (void *)usage->drivers->data;
    bool all_matched = true;
    EACH_PTR(const struct platform, platform, usage->catalog->platforms) {
        bool matched = false;
        for (guint j = 0; j < usage->drivers->len; j++)
            if (drivers[j].loaded && drivers[j].path == platform->library)
                matched = drivers[j].gave_platform = true;
        all_matched &= matched;
    }
    for (guint j = 0; !all_matched && j < usage->drivers->len; j++)
        drivers[j].gave_platform = drivers[j].loaded;
}

static void read_drivers(struct usage *usage, const struct ocltrace_facts *facts)
{
    for (size_t i = 0; i < MIN(ocltrace_note_count(facts, "driver"), MOST_DRIVERS); i++) {
        const struct ocltrace_note *note = ocltrace_note(facts, "driver", i);
        struct usage_driver driver = {
            .source = text_of(note, "source"),
            .library = text_of(note, "library"),
            .path = text_of(note, "path"),
            .error = text_of(note, "error"),
            .loaded = ocltrace_number(note, "loaded"),
        };
        g_array_append_val(usage->drivers, driver);
    }
    match_platforms(usage);
}

static void read_choice(struct usage *usage, const struct ocltrace_facts *facts)
{
    const struct ocltrace_note *note = NULL;
    for (size_t i = 0; i < ocltrace_note_count(facts, "choice"); i++) {
        note = ocltrace_note(facts, "choice", i);
        for (const struct ocltrace_field *id = NULL; (id = ocltrace_field(note, "hidden", id));) {
            struct usage_device *use =
                g_hash_table_lookup(usage->uses, catalog_device(usage->catalog, id->number));
            if (use)
                use->hidden = true;
        }
    }
    usage->only = text_of(note, "only");
    usage->hide = text_of(note, "hide");
    usage->reported_type = ocltrace_number(note, "as");
}

static void free_use(void *use)
{
    g_array_unref(((struct usage_device *)use)->queries);
    answers_clear(&((struct usage_device *)use)->answers);
    g_free(use);
}

static void free_answers(void *answers)
{
    answers_clear(answers);
    g_free(answers);
}

struct usage *usage_new(const struct walk *walk, struct machines *machines)
{
    struct usage *usage =
        NEW(usage, .process = walk->process, .catalog = catalog_ref(walk->catalog),
            .machine = machines_host(machines, walk->process->host),
            .lacks_calls = walk_lacks_calls(walk),
            .lacks_end = warnings_ends_early(walk->process) ||
                         (walk->process->overwritten_calls && !walk->totals),
            .devices = g_ptr_array_new_with_free_func(free_use), .used = g_ptr_array_new(),
            .last_unplaced_ns = INT64_MIN, .stop = no_launch, .uses = g_hash_table_new(NULL, NULL),
            .platform_answers = g_hash_table_new_full(NULL, NULL, NULL, free_answers),
            .drivers = g_array_new(FALSE, FALSE, sizeof(struct usage_driver)),
            .refusals = g_array_new(FALSE, FALSE, sizeof(struct usage_request)));
    EACH_PTR(const struct device, device, walk->catalog->devices) {
        if (device->parent)
            continue;
        struct usage_device *use =
            NEW(usage_device, device, machines_device(machines, device), .stop = no_launch,
                .chosen_ns = INT64_MAX,
                .queries = g_array_new(FALSE, FALSE, sizeof(struct usage_query)));
        g_ptr_array_add(usage->devices, use);
        g_hash_table_insert(usage->uses, (void *)device, use);
    }
    read_drivers(usage, walk->facts);
    read_choice(usage, walk->facts);
    return usage;
}

void usage_free(struct usage *usage)
{
    g_ptr_array_unref(usage->devices);
    g_hash_table_unref(usage->uses);
    g_hash_table_unref(usage->platform_answers);
    g_ptr_array_unref(usage->used);
    g_array_unref(usage->drivers);
    g_array_unref(usage->refusals);
    catalog_unref(usage->catalog);
    g_free(usage);
}

struct usage_device *usage_of_device(const struct usage *usage, const struct device *device)
{
    return device ? g_hash_table_lookup(usage->uses, device->root) : NULL;
}

GPtrArray *usage_build_devices(const struct usage *usage, const struct build *build)
{
    GPtrArray *ids = g_ptr_array_new();
    EACH_VAL(const struct build_target, target, build->targets) {
        const struct usage_device *use = usage_of_device(usage, target->device);
        if (use && use->identity)
            words_add(ids, use->identity->id);
    }
    return ids;
}

GPtrArray *usage_last_answers(const struct usage *usage, const struct usage_device *use)
{
    return answers_newest(&use->answers,
                          g_hash_table_lookup(usage->platform_answers, use->device->platform));
}

bool usage_weighed(const struct usage_device *use)
{
    for (size_t i = 0; i < use->answers.count; i++) {
        uint32_t query = use->answers.at[i].query;
        if (query != CL_DEVICE_NAME && query != CL_DEVICE_VENDOR && query != CL_DEVICE_TYPE)
            return true;
    }
    return false;
}

bool usage_only_probed(const struct usage *usage)
{
    const GPtrArray *builds = usage->catalog->builds;
    if (!builds->len || builds->len > usage->given_count || usage->made_queue ||
        usage->error.function || !usage->asked_last)
        return false;
    const struct build *last = builds->pdata[builds->len - 1];
    return last->status != BUILD_ERROR && usage->asked_last_ns > last->start_ns;
}

bool usage_got_duplicates(const struct usage *usage)
{
    guint different = usage->catalog->platforms->len;
    return different && usage->platforms_counted > different && !usage->process->lost_records;
}

bool usage_is_forced(const struct usage *usage)
{
    return *usage->only || *usage->hide || usage->reported_type;
}

const struct usage_driver *usage_driver_named(const struct usage *usage, const char *library)
{
    if (usage)
        EACH_VAL(const struct usage_driver, driver, usage->drivers)
            if (g_str_equal(driver->library, library))
                return driver;
    return NULL;
}

bool usage_finished_none(const struct usage *usage)
{
    const uint64_t *outcomes = usage->outcomes;
    return !usage->lacks_calls && !outcomes[WORK_TIMED] && !outcomes[WORK_UNTIMED] &&
           !outcomes[WORK_UNWATCHED] && (outcomes[WORK_FAILED] || outcomes[WORK_UNFINISHED]);
}
