#include "model/catalog.h"

#include "common/model/object.h"
#include "common/settings/selector.h"
#include "trace/facts.h"
#include "trace/string_hash.h"

enum { MOST_TARGETS = 256, MOST_INPUTS = 256, RECENT_IDS = 16 };

/* In an order in which each kind refers only to itself and to earlier ones. */
enum note_kind {
    LOADER,
    PLATFORM,
    DEVICE,
    PROGRAM,
    SOURCE_KEY,
    BUILD,
    BUILT,
    KERNEL,
    KERNEL_USE,
    KERNEL_RESIZED,
    KERNEL_COPY,
    UNRECORDED,
    NOTE_KINDS
};

enum { ALL_KINDS = (1 << NOTE_KINDS) - 1 };

/* A program may build without end, so a build costs as little here as it can. */
struct catalog_index {
    unsigned kinds; /* a bit for each that is read */
    GPtrArray *no_inputs;
    GArray *latest_targets[2]; /* of a build that has begun, and of one that has ended */
    size_t notes_read[NOTE_KINDS];
    GHashTable *by_id[NOTE_KINDS];
    uint64_t *recent[NOTE_KINDS][RECENT_IDS]; /* what was found, by its id's low bits */
    GHashTable *last_by_name;                 /* of struct kernel */
};

static void *find(const struct catalog *catalog, enum note_kind kind, uint64_t id)
{
    uint64_t **recent = &catalog->index->recent[kind][id % RECENT_IDS];
    if (!*recent || **recent != id)
        *recent = g_hash_table_lookup(catalog->index->by_id[kind], &id);
    return *recent;
}

/* Each of these structures opens with its id, and so is its own key. */
static void enter(struct catalog *catalog, enum note_kind kind, GPtrArray *list, const void *item,
                  size_t size)
{
    void *copy = g_memdup2(item, size);
    g_ptr_array_add(list, copy);
    g_hash_table_add(catalog->index->by_id[kind], copy);
    catalog->index->recent[kind][*(uint64_t *)copy % RECENT_IDS] = copy;
}

static const char *text_of(const struct ocltrace_note *note, const char *key)
{
    return string_intern(ocltrace_text(note, key));
}

/* Members that are named as the note's fields are. */
#define NUMBER(key) .key = ocltrace_number(note, #key)
#define TRIMMED(key) .key = trimmed(note, #key)

static const char *trimmed(const struct ocltrace_note *note, const char *key)
{
    g_autofree char *text = g_strdup(ocltrace_text(note, key));
    return string_intern(g_strstrip(text));
}

static const char *hexadecimal(const struct ocltrace_field *field)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; field && i < field->length; i++)
        g_string_append_printf(text, "%02x", (unsigned char)field->text[i]);
    return string_intern(text->str);
}

/* What a field of the note refers to, or NULL. */
#define LINK(kind, key) find(catalog, kind, ocltrace_number(note, #key))

static void read_loader(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct loader loader = {ocltrace_number(note, "id"), text_of(note, "path"),
                            text_of(note, "way")};
    enter(catalog, LOADER, catalog->loaders, &loader, sizeof loader);
}

static void read_platform(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct platform platform = {
        NUMBER(id),
        NUMBER(handle),
        .catalog = catalog,
        NUMBER(index),
        .loader = LINK(LOADER, loader),
        TRIMMED(name),
        TRIMMED(vendor),
        TRIMMED(version),
        TRIMMED(profile),
        TRIMMED(extensions),
        .library = text_of(note, "library"),
    };
    enter(catalog, PLATFORM, catalog->platforms, &platform, sizeof platform);
}

static void read_device(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct device device = {
        NUMBER(id),
        NUMBER(handle),
        .catalog = catalog,
        NUMBER(index),
        .platform = LINK(PLATFORM, platform),
        .parent = LINK(DEVICE, parent),
        NUMBER(type),
        TRIMMED(name),
        TRIMMED(vendor),
        TRIMMED(version),
        TRIMMED(board_name),
        TRIMMED(driver_version),
        TRIMMED(profile),
        TRIMMED(extensions),
        .uuid = hexadecimal(ocltrace_field(note, "uuid", NULL)),
        .pci = text_of(note, "pci"),
        .available = !ocltrace_field(note, "available", NULL) || ocltrace_number(note, "available"),
        NUMBER(vendor_id),
        NUMBER(compute_units),
        NUMBER(global_memory),
        NUMBER(local_memory),
        NUMBER(max_work_group),
        NUMBER(timer_resolution),
        NUMBER(capability_major),
        NUMBER(capability_minor),
        NUMBER(unit_local_memory),
        NUMBER(unit_simds),
    };
    g_autofree char *title = g_strdup_printf(SELECTOR_BOARD_TITLE, device.board_name, device.name);
    device.title = *device.board_name ? string_intern(title) : device.name;
    enter(catalog, DEVICE, catalog->devices, &device, sizeof device);
    struct device *entered = find(catalog, DEVICE, device.id);
    entered->root = device.parent ? device.parent->root : entered;
    entered->index = entered->root->index;
    entered->platform = entered->root->platform;
    entered->timed_by = padding_clock_of(entered->platform ? entered->platform->name : "");
}

static void read_program(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct program program = {ocltrace_number(note, "id"), text_of(note, "origin"),
                              ocltrace_number(note, "blob"), ocltrace_number(note, "blob"),
                              .inputs = ocltrace_field(note, "input", NULL)
                                            ? pool_list(catalog->pool)
                                            : catalog->index->no_inputs};
    const struct ocltrace_field *input = NULL;
    while (program.inputs->len < MOST_INPUTS && (input = ocltrace_field(note, "input", input)))
        g_ptr_array_add(program.inputs, find(catalog, PROGRAM, input->number));
    enter(catalog, PROGRAM, catalog->programs, &program, sizeof program);
}

static void read_source_key(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct program *program = LINK(PROGRAM, id);
    if (program)
        program->key = ocltrace_number(note, "key");
}

static bool are_targets(const GArray *array, const struct build_target *targets, guint count)
{
    bool are_same = array && array->len == count;
    for (guint i = 0; are_same && i < count; i++) {
        const struct build_target *other = &g_array_index(array, struct build_target, i);
        are_same = other->device == targets[i].device && other->status == targets[i].status &&
                   other->log == targets[i].log;
    }
    return are_same;
}

static const GArray *read_targets(struct catalog *catalog, const struct ocltrace_note *note,
                                  GArray **latest)
{
    struct build_target targets[MOST_TARGETS];
    const struct ocltrace_field *device = NULL, *status = NULL, *log = NULL;
    guint count = 0;
    while (count < MOST_TARGETS && (device = ocltrace_field(note, "device", device))) {
        status = ocltrace_field(note, "device_status", status);
        log = ocltrace_field(note, "log", log);
        targets[count++] =
            (struct build_target){find(catalog, DEVICE, device->number),
                                  status ? (int32_t)status->number : 0, log ? log->number : 0};
    }
    if (!are_targets(*latest, targets, count))
        *latest =
            g_array_append_vals(POOL_ARRAY(catalog->pool, struct build_target), targets, count);
    return *latest;
}

static void add_build(struct catalog *catalog, struct program *program, struct build *build)
{
    if (!program->first_build) {
        program->first_build = build;
        return;
    }
    if (!program->later_builds)
        program->later_builds = pool_list(catalog->pool);
    g_ptr_array_add(program->later_builds, build);
}

/* Unlike the hashes of tables, this is the same in every run of the tool. */
static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint32_t code_of(const struct build *build)
{
    const struct program *program = build->program;
    uint64_t hash = mix(1, program ? program->key : 0);
    for (const char *at = build->options; *at; at++)
        hash = mix(hash, (unsigned char)*at);
    for (guint i = 0; program && i < program->inputs->len; i++) {
        const struct build *input = catalog_latest_build(program->inputs->pdata[i], build->id);
        hash = mix(hash, input ? input->code : 0);
    }
    return MAX((uint32_t)hash, 1);
}

static void read_build(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct build build = {
        NUMBER(id),
        .step = text_of(note, "step"),
        .program = LINK(PROGRAM, program),
        .options = text_of(note, "options"),
        NUMBER(asynchronous),
        .count = 1,
        .start_ns = note->time_ns,
        .targets = read_targets(catalog, note, &catalog->index->latest_targets[0]),
    };
    build.code = code_of(&build);
    enter(catalog, BUILD, catalog->builds, &build, sizeof build);
    if (build.program)
        add_build(catalog, LINK(PROGRAM, program), find(catalog, BUILD, build.id));
}

static void read_built(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct build *build = LINK(BUILD, build);
    if (!build)
        return;
    int64_t duration_ns = ocltrace_duration_ns(catalog->process, ocltrace_number(note, "ticks"));
    build->duration_ns = (uint64_t)MAX(duration_ns, 0);
    build->error = (int32_t)ocltrace_number(note, "status");
    build->status = build->error ? BUILD_ERROR : BUILD_SUCCESS;
    if (ocltrace_field(note, "device", NULL))
        build->targets = read_targets(catalog, note, &catalog->index->latest_targets[1]);
}

static void find_namesakes(struct catalog *catalog, struct kernel *kernel)
{
    struct kernel *last = g_hash_table_lookup(catalog->index->last_by_name, kernel->name);
    if (last && (last->has_namesake || (last->build ? last->build->code : 0) !=
                                           (kernel->build ? kernel->build->code : 0)))
        last->has_namesake = kernel->has_namesake = true;
    g_hash_table_insert(catalog->index->last_by_name, (void *)kernel->name, kernel);
}

static void read_kernel(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct build *build = LINK(BUILD, build);
    struct kernel kernel = {ocltrace_number(note, "id"), text_of(note, "name"), build,
                            .uses = POOL_ARRAY(catalog->pool, struct kernel_use)};
    enter(catalog, KERNEL, catalog->kernels, &kernel, sizeof kernel);
    find_namesakes(catalog, catalog->kernels->pdata[catalog->kernels->len - 1]);
    if (build && !build->kernel_count++)
        build->kernel = kernel.name;
}

static void read_kernel_use(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct kernel *kernel = LINK(KERNEL, kernel);
    struct kernel_use use = {
        LINK(DEVICE, device),       NUMBER(local_memory),
        NUMBER(private_memory),     NUMBER(max_work_group),
        NUMBER(preferred_multiple), NUMBER(required_work_group),
        NUMBER(spill_memory),       .tells_spills = ocltrace_field(note, "spill_memory", NULL)};
    if (kernel && kernel->uses->len < MOST_TARGETS)
        g_array_append_val(kernel->uses, use);
}

static void read_kernel_resized(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct kernel *kernel = LINK(KERNEL, kernel);
    if (kernel)
        kernel->has_resized_local = true;
}

static void read_kernel_copy(struct catalog *catalog, const struct ocltrace_note *note)
{
    struct kernel *kernel = LINK(KERNEL, kernel);
    if (kernel && *ocltrace_text(note, "problem"))
        kernel->copy_problem = text_of(note, "problem");
}

/* The types of object that a function may make or retain, of which only the name is known. */
static uint32_t types_made_by(const char *name)
{
    if (g_str_has_prefix(name, "clEnqueue"))
        return 1U << OBJECT_EVENT;
    if (g_str_has_prefix(name, "clCommand"))
        return 1U << OBJECT_COMMAND;
    bool makes_none = g_str_has_prefix(name, "clRelease") || g_str_has_prefix(name, "clSet") ||
                      g_str_has_prefix(name, "clUpdate") || g_str_has_prefix(name, "clIcd");
    return makes_none ? 0 : UINT32_MAX;
}

const struct unrecorded *catalog_unseen_maker(const struct catalog *catalog, enum object_type type)
{
    EACH_PTR(const struct unrecorded, function, catalog->unrecorded)
        if (types_made_by(function->name) >> type & 1)
            return function;
    return NULL;
}

static void read_unrecorded(struct catalog *catalog, const struct ocltrace_note *note)
{
    catalog->unseen_types |= types_made_by(ocltrace_text(note, "name"));
    struct unrecorded function = {text_of(note, "name"), text_of(note, "reason"), note->time_ns};
    g_ptr_array_add(catalog->unrecorded, POOL_COPY(catalog->pool, &function));
}

static const struct {
    const char *name;
    void (*read)(struct catalog *catalog, const struct ocltrace_note *note);
} readers[NOTE_KINDS] = {
    [LOADER] = {"loader", read_loader},
    [PLATFORM] = {"platform", read_platform},
    [DEVICE] = {"device", read_device},
    [PROGRAM] = {"program", read_program},
    [BUILD] = {"build", read_build},
    [BUILT] = {"built", read_built},
    [KERNEL] = {"kernel", read_kernel},
    [KERNEL_USE] = {"kernel-use", read_kernel_use},
    [SOURCE_KEY] = {"source-key", read_source_key},
    [KERNEL_RESIZED] = {"kernel-resized", read_kernel_resized},
    [KERNEL_COPY] = {"kernel-copy", read_kernel_copy},
    [UNRECORDED] = {"unrecorded", read_unrecorded},
};

struct reading_of_kind {
    struct catalog *catalog;
    enum note_kind kind;
};

static void read_note(void *context, const struct ocltrace_note *note)
{
    const struct reading_of_kind *reading = context;
    readers[reading->kind].read(reading->catalog, note);
}

void catalog_update(struct catalog *catalog, const struct ocltrace_facts *facts)
{
    size_t *read = catalog->index->notes_read;
    for (enum note_kind kind = 0; kind < NOTE_KINDS; kind++)
        if (catalog->index->kinds >> kind & 1)
            read[kind] = facts_visit_notes(facts, readers[kind].name, read[kind], read_note,
                                           &(struct reading_of_kind){catalog, kind});
}

static GPtrArray *owning_list(struct pool *pool)
{
    return POOL_KEEP(pool, g_ptr_array_new_with_free_func(g_free), g_ptr_array_unref);
}

static struct catalog *read_catalog(const struct ocltrace_facts *facts, unsigned kinds)
{
    struct catalog *catalog = g_rc_box_new(struct catalog);
    struct pool *pool = pool_new();
    *catalog = (struct catalog){
        .process = ocltrace_facts_process(facts),
        .loaders = owning_list(pool),
        .platforms = owning_list(pool),
        .devices = owning_list(pool),
        .programs = owning_list(pool),
        .builds = owning_list(pool),
        .kernels = owning_list(pool),
        .unrecorded = pool_list(pool),
        .index = POOL_NEW(pool, catalog_index, kinds, .last_by_name = pool_table(pool, NULL, NULL),
                          .no_inputs = pool_list(pool)),
        .pool = pool,
    };
    for (size_t kind = 0; kind < NOTE_KINDS; kind++)
        catalog->index->by_id[kind] = pool_table(pool, number_hash, g_int64_equal);
    catalog_update(catalog, facts);
    return catalog;
}

struct catalog *catalog_new(const struct ocltrace_facts *facts)
{
    return read_catalog(facts, ALL_KINDS);
}

bool catalog_repeats_a_name(const struct catalog *catalog)
{
    return g_hash_table_size(catalog->index->last_by_name) < catalog->kernels->len;
}

struct catalog *catalog_of_kernels(const struct ocltrace_facts *facts)
{
    if (!ocltrace_facts_process(facts)->exited)
        return catalog_new(facts);
    struct catalog *catalog =
        read_catalog(facts, ALL_KINDS - (1 << PROGRAM | 1 << SOURCE_KEY | 1 << BUILD | 1 << BUILT));
    if (!catalog_repeats_a_name(catalog))
        return catalog;
    catalog_unref(catalog);
    return catalog_new(facts);
}

struct catalog *catalog_of_devices(const struct ocltrace_process *process)
{
    struct ocltrace_facts *facts = ocltrace_facts_open(process);
    struct catalog *catalog = read_catalog(facts, 1 << LOADER | 1 << PLATFORM | 1 << DEVICE);
    ocltrace_facts_close(facts);
    return catalog;
}

struct catalog *catalog_ref(struct catalog *catalog)
{
    return g_rc_box_acquire(catalog);
}

static void clear_catalog(void *catalog)
{
    pool_free(((struct catalog *)catalog)->pool);
}

void catalog_unref(struct catalog *catalog)
{
    g_rc_box_release_full(catalog, clear_catalog);
}

const struct platform *catalog_platform(const struct catalog *catalog, uint64_t id)
{
    return find(catalog, PLATFORM, id);
}

const struct device *catalog_device(const struct catalog *catalog, uint64_t id)
{
    return find(catalog, DEVICE, id);
}

const struct program *catalog_program(const struct catalog *catalog, uint64_t id)
{
    return find(catalog, PROGRAM, id);
}

const struct build *catalog_build(const struct catalog *catalog, uint64_t id)
{
    return find(catalog, BUILD, id);
}

const struct kernel *catalog_kernel(const struct catalog *catalog, uint64_t id)
{
    return find(catalog, KERNEL, id);
}

const struct build *catalog_latest_build(const struct program *program, uint64_t before)
{
    if (!program || !program->first_build || program->first_build->id >= before)
        return NULL;
    const GPtrArray *builds = program->later_builds;
    guint low = 0, high = builds ? builds->len : 0;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (((const struct build *)builds->pdata[middle])->id < before)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? builds->pdata[low - 1] : program->first_build;
}
const struct kernel_use *catalog_kernel_use(const struct kernel *kernel,
                                            const struct device *device)
{
    for (guint i = 0; kernel && i < kernel->uses->len; i++)
        if (g_array_index(kernel->uses, struct kernel_use, i).device == device)
            return &g_array_index(kernel->uses, struct kernel_use, i);
    return NULL;
}

const char *catalog_status_word(enum build_status status)
{
    static const char *const words[] = {
        [BUILD_UNFINISHED] = "unfinished", [BUILD_SUCCESS] = "success", [BUILD_ERROR] = "error"};
    return words[status];
}

const char *catalog_code_word(const struct build *build)
{
    char text[sizeof "01234567"] = "unknown";
    for (unsigned i = 0; build && i < 8; i++)
        text[i] = "0123456789abcdef"[build->code >> (28 - 4 * i) & 0xf];
    return string_intern(text);
}

bool catalog_is_own_process(const struct ocltrace_process *process)
{
    return *ocltrace_text(process->note, "purpose") != '\0';
}
