#include "cmd/diff/traits.h"

#include "common/settings/selector.h"
#include "output/line.h"
#include "output/units.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_LINKED = 256 };

static void free_trait(void *trait)
{
    g_hash_table_unref(((struct trait *)trait)->values);
    g_free(trait);
}

static struct trait *add(struct traits *traits, enum topic topic, const char *subject,
                         const char *value)
{
    subject = string_intern(subject);
    struct trait *trait = g_hash_table_lookup(traits->topics[topic], subject);
    if (!trait) {
        trait = g_new0(struct trait, 1);
        trait->values = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(traits->topics[topic], (void *)subject, trait);
    }
    g_hash_table_add(trait->values, (void *)string_intern(value));
    return trait;
}

static void add_count(struct traits *traits, enum topic topic, const char *subject, uint64_t count)
{
    if (count)
        add(traits, topic, subject, units_count(count).text);
}

/* These say only how the run was traced. */
static bool is_ours(const char *name)
{
    static const char *const ours[] = {"OCLTRACE_OUTPUT", "OCLTRACE_QUIET", "OCLTRACE_LOG",
                                       "OPENCL_LAYERS",   "LD_PRELOAD",     NULL};
    return g_strv_contains(ours, name);
}

static void add_identity(struct traits *traits, const struct ocltrace_process *process)
{
    const struct ocltrace_field *field = NULL;
    add(traits, TOPIC_COMMAND, "", words_command_line(process));
    add(traits, TOPIC_HOST, "", process->host);
    add(traits, TOPIC_ENDING, "", process->complete ? "exited" : "did not exit normally");
    while ((field = ocltrace_field(process->note, "variable", field))) {
        size_t length = strcspn(field->text, "=");
        g_autofree char *name = g_strndup(field->text, length);
        if (field->text[length] && !is_ours(name))
            add(traits, TOPIC_VARIABLE, name, words_intern("\"%s\"", field->text + length + 1));
    }
}

static void add_platforms(struct traits *traits, const struct catalog *catalog)
{
    g_autoptr(GString) order = g_string_new("");
    for (guint i = 0; i < catalog->platforms->len; i++)
        g_string_append_printf(order, "%s%s", i ? ", then " : "",
                               ((const struct platform *)catalog->platforms->pdata[i])->name);
    if (order->len)
        add(traits, TOPIC_PLATFORMS, "", order->str);
    EACH_PTR(const struct loader, loader, catalog->loaders)
        add(traits, TOPIC_LOADER, "", loader->path);
}

/* `room` counts down, over a build and all that was linked into it. */
static void add_code(struct traits *traits, const struct catalog *catalog, const char *kernel,
                     const struct build *build, int *room)
{
    if (--*room < 0 || !build || !build->program)
        return;
    const struct program *program = build->program;
    add(traits, TOPIC_OPTIONS, kernel, words_intern("\"%s\"", build->options));
    if (program->blob) {
        struct trait *trait = add(traits, TOPIC_SOURCE, kernel,
                                  words_intern("%s %016" PRIx64, program->origin, program->blob));
        if (!trait->blob && g_str_equal(program->origin, "source"))
            *trait = (struct trait){trait->values, catalog->process, program->blob};
    }
    for (guint i = 0; *room > 0 && i < program->inputs->len; i++)
        add_code(traits, catalog, kernel,
                 catalog_latest_build(program->inputs->pdata[i], build->id), room);
}

static void add_devices(struct traits *traits, const struct profile *profile)
{
    EACH_PTR(const struct device_row, row, profile->devices) {
        if (!row->device)
            continue;
        add(traits, TOPIC_DEVICE, "",
            words_intern("%s (%s %s)", row->name, selector_type_word(row->device->type), row->id));
        add(traits, TOPIC_DRIVER, "",
            words_intern("%s %s", row->platform, row->device->driver_version));
    }
}

static const char *size_text(const struct work_size *size)
{
    g_autoptr(GString) text = g_string_new(size->dimensions ? "" : "other sizes");
    line_size(text, size->global, size->dimensions);
    if (size->local[0])
        line_size(g_string_append(text, " in groups of "), size->local, size->dimensions);
    return string_intern(text->str);
}

static void add_work_sizes(struct traits *traits, const struct profile *profile)
{
    EACH_PTR(const struct command_row, row, profile->kernels)
        if (row->sizes)
            EACH_PTR(const struct size_row, one, row->sizes)
                add(traits, TOPIC_WORK_SIZE, row->name, size_text(&one->size));
}

static void add_counts(struct traits *traits, const struct profile *profile)
{
    add_count(traits, TOPIC_TOTAL, "processes", profile->processes->len);
    add_count(traits, TOPIC_TOTAL, "builds", profile->build_count);
    add_count(traits, TOPIC_BYTES, "peak memory", profile->peak_memory);

    uint64_t bytes[DIRECTION_COUNT] = {0};
    EACH_PTR(const struct transfer_row, row, profile->transfers)
        bytes[row->direction] += row->bytes;
    for (enum work_direction direction = DIRECTION_TO_DEVICE; direction < DIRECTION_COUNT;
         direction++)
        add_count(traits, TOPIC_BYTES, work_direction_word(direction), bytes[direction]);

    EACH_PTR(const struct call_row, row, profile->calls) {
        add_count(traits, TOPIC_ERRORS, row->name, row->errors);
        if (!g_str_equal(row->name, "clGetEventInfo")) /* how often a program polls is noise */
            add_count(traits, TOPIC_CALLS, row->name, row->count);
    }
}

void traits_gather(struct traits *traits, const struct profile *profile)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        traits->topics[topic] = g_hash_table_new_full(NULL, NULL, NULL, free_trait);
    EACH_PTR(const struct process_row, row, profile->processes) {
        add_identity(traits, row->process);
        add_platforms(traits, row->catalog);
        EACH_PTR(const struct kernel, kernel, row->catalog->kernels)
            add_code(traits, row->catalog, kernel->name, kernel->build, &(int){1 + MOST_LINKED});
    }
    add_devices(traits, profile);
    add_work_sizes(traits, profile);
    add_counts(traits, profile);
}

void traits_clear(struct traits *traits)
{
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
        g_hash_table_unref(traits->topics[topic]);
}
