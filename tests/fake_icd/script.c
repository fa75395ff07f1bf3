#include "script.h"

#include <dlfcn.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

struct script script;

static char text[1 << 16]; /* the script; its words are used in place */
static char *cursor;
static int line_number;
static cl_platform_id platform;
static struct device_model *device;
static bool no_platforms;

void script_reject(const char *why)
{
    fprintf(stderr, "fake driver: line %d of the script: %s\n", line_number, why);
    _exit(EX_CONFIG);
}

bool script_has_word(void)
{
    cursor += strspn(cursor, " \t\r");
    return *cursor && *cursor != '#';
}

const char *script_word(void)
{
    if (!script_has_word())
        script_reject("a value is missing");
    bool quoted = *cursor == '"';
    char *word = cursor + quoted;
    cursor = word + strcspn(word, quoted ? "\"" : " \t\r");
    if (*cursor)
        *cursor++ = '\0';
    return word;
}

int64_t script_number(void)
{
    static const struct {
        const char *name;
        double factor;
    } units[] = {{"", 1},    {"ns", 1},      {"us", 1e3},    {"ms", 1e6},
                 {"s", 1e9}, {"K", 1 << 10}, {"M", 1 << 20}, {"G", 1 << 30}};
    const char *word = script_word();
    char *unit;
    double number = strtod(word, &unit);
    for (size_t i = 0; unit != word && i < COUNT(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            return (int64_t)(number * units[i].factor + (number < 0 ? -0.5 : 0.5));
    script_reject("not a number");
}

static size_t choice(const char *const *names, size_t count)
{
    const char *word = script_word();
    for (size_t i = 0; i < count; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    script_reject("not one of the choices");
}

static void add_platform(const char *name)
{
    if (script.platform_count == MAX_PLATFORMS)
        script_reject("too many platforms");
    platform = object_new(PLATFORM, sizeof *platform, NULL);
    platform->identity = (struct identity){
        .name = name, .vendor = "Fake Vendor", .version = "OpenCL 3.0", .profile = "FULL_PROFILE"};
    platform->suffix = "FAKE";
    identity_add_extension(&platform->identity, "cl_khr_icd", CL_MAKE_VERSION(1, 0, 0));
    script.platforms[script.platform_count++] = platform;
    device = NULL;
}

static void add_device(const char *name)
{
    if (!platform)
        add_platform("Fake Platform");
    if (platform->device_count == MAX_DEVICES)
        script_reject("too many devices");
    cl_device_id handle = object_new(DEVICE, sizeof *handle, platform);
    handle->model = device = object_allocate(handle, sizeof *device);
    *device = (struct device_model){.identity = platform->identity,
                                    .type = CL_DEVICE_TYPE_GPU,
                                    .driver_version = "1.0",
                                    .compute_units = 8,
                                    .clock_mhz = 1000,
                                    .memory = 1 << 30,
                                    .kernel_ns = 1000,
                                    .transfer_ns = 1000,
                                    .copy_work_group = WORK_GROUP_LIMIT,
                                    .stamps_every = 1};
    device->identity.name = name;
    platform->devices[platform->device_count++] = handle;
}

static void ensure_platform(void)
{
    if (platform)
        return;
    add_device("Fake GPU");
    dispatch_add_all_extensions(&device->identity);
}

static void parse_extensions(struct identity *identity)
{
    while (script_has_word()) {
        char name[CL_NAME_VERSION_MAX_NAME_SIZE] = "";
        unsigned parts[3] = {1, 0, 0};
        sscanf(script_word(), "%63[^@]@%u.%u.%u", name, &parts[0], &parts[1], &parts[2]);
        if (strcmp(name, "all") == 0)
            dispatch_add_all_extensions(identity);
        else
            identity_add_extension(identity, name, CL_MAKE_VERSION(parts[0], parts[1], parts[2]));
    }
}

static void parse_uuid(void)
{
    const char *digits = script_word();
    for (size_t i = 0; i < sizeof device->uuid && *digits; i++) {
        int used = 0;
        digits += *digits == '-';
        if (sscanf(digits, "%2hhx%n", &device->uuid[i], &used) != 1)
            script_reject("not a UUID");
        digits += used;
    }
    identity_add_extension(&device->identity, "cl_khr_device_uuid", CL_MAKE_VERSION(1, 0, 0));
}

static void parse_pci(void)
{
    cl_uint *pci = device->pci;
    if (sscanf(script_word(), "%x:%x:%x.%x", &pci[0], &pci[1], &pci[2], &pci[3]) != 4)
        script_reject("not a PCI address");
    identity_add_extension(&device->identity, "cl_khr_pci_bus_info", CL_MAKE_VERSION(1, 0, 0));
}

static void parse_amd_board(void)
{
    cl_uint *pci = device->pci;
    device->amd_board = script_word();
    if (sscanf(script_word(), "%x:%x.%x", &pci[1], &pci[2], &pci[3]) != 3)
        script_reject("not a PCI address without its domain");
    identity_add_extension(&device->identity, "cl_amd_device_attribute_query",
                           CL_MAKE_VERSION(1, 0, 0));
}

static void parse_type(void)
{
    static const char *const names[] = {"cpu", "gpu", "accelerator", "custom"};
    device->type = 0;
    do
        device->type |= (cl_device_type)CL_DEVICE_TYPE_CPU << choice(names, COUNT(names));
    while (script_has_word());
}

static void parse_stamps(void)
{
    static const char *const names[] = {"good",        "zero",  "reversed", "huge",
                                        "unavailable", "dummy", "unstarted"};
    device->stamps = (enum stamps)choice(names, COUNT(names));
    if (script_has_word()) {
        choice((const char *const[]){"every"}, 1);
        device->stamps_every = script_number();
    }
}

static void parse_kernel_time(void)
{
    if (script_has_word() && *cursor >= '0' && *cursor <= '9') {
        device->kernel_ns = script_number();
        return;
    }
    if (device->kernel_time_count == MAX_KERNEL_TIMES)
        script_reject("too many kernels");
    device->kernel_times[device->kernel_time_count].kernel = script_word();
    device->kernel_times[device->kernel_time_count++].ns = script_number();
}

static void parse_answer(void)
{
    if (device->answer_count == MAX_ANSWERS)
        script_reject("too many answers");
    device->answers[device->answer_count].query = script_number();
    device->answers[device->answer_count++].number = script_number();
}

const int64_t *script_answer(const struct device_model *model, cl_uint query)
{
    for (size_t i = 0; i < model->answer_count; i++)
        if (model->answers[i].query == query)
            return &model->answers[i].number;
    return NULL;
}

/* Where a keyword's value goes: one member is set. */
struct field {
    const char *keyword;
    const char **text;
    int64_t *number;
    bool *flag;
    void (*parse)(void);
};

static bool parse_field(const char *keyword, const struct field *fields, size_t count)
{
    for (const struct field *field = fields; field < fields + count; field++) {
        if (strcmp(keyword, field->keyword) != 0)
            continue;
        if (field->text)
            *field->text = script_word();
        else if (field->number)
            *field->number = script_number();
        else if (field->flag)
            *field->flag = true;
        else if (field->parse)
            field->parse();
        return true;
    }
    return false;
}

static bool parse_device_field(const char *keyword)
{
    const struct field fields[] = {
        {"type", .parse = parse_type},
        {"driver_version", .text = &device->driver_version},
        {"vendor_id", .number = &device->vendor_id},
        {"compute_units", .number = &device->compute_units},
        {"clock_mhz", .number = &device->clock_mhz},
        {"memory", .number = &device->memory},
        {"uuid", .parse = parse_uuid},
        {"pci", .parse = parse_pci},
        {"amd_board", .parse = parse_amd_board},
        {"answer", .parse = parse_answer},
        {"reuses_events", .flag = &script.reuses_events},
        {"unavailable", .flag = &device->unavailable},
        {"kernel_time", .parse = parse_kernel_time},
        {"transfer_time", .number = &device->transfer_ns},
        {"clock_offset", .number = &device->clock_offset_ns},
        {"clock_drift", .number = &device->clock_drift_ppm},
        {"no_host_timer", .flag = &device->no_host_timer},
        {"stamps", .parse = parse_stamps},
        {"kernel_error", .number = &device->kernel_error},
        {"needs_flush", .flag = &device->needs_flush},
        {"no_profiling", .flag = &device->no_profiling},
        {"lax_profiling", .flag = &device->lax_profiling},
        {"hides_aborts", .flag = &device->hides_aborts},
        {"late_callbacks", .flag = &device->late_callbacks},
        {"careless_svm", .flag = &device->careless_svm},
        {"hidden_parents", .flag = &device->hidden_parents},
        {"reuses_queues", .flag = &device->reuses_queues},
        {"event_overhead", .number = &device->event_overhead_ns},
        {"ptx", .flag = &device->ptx},
        {"own_addresses", .flag = &device->own_addresses},
        {"copy_work_group", .number = &device->copy_work_group},
        {"copy_private_memory", .number = &device->copy_private_memory},
        {"build_time", .number = &device->build_ns},
        {"build_error", .text = &device->build_error},
        {"build_log", .text = &device->build_log},
    };
    return parse_field(keyword, fields, COUNT(fields));
}

static void parse_property(const char *keyword)
{
    ensure_platform();
    struct identity *identity = device ? &device->identity : &platform->identity;
    const struct field fields[] = {
        {"vendor", .text = &identity->vendor},
        {"version", .text = &identity->version},
        {"profile", .text = &identity->profile},
        {"suffix", .text = &platform->suffix},
    };
    if (strcmp(keyword, "extensions") == 0)
        parse_extensions(identity);
    else if (!parse_field(keyword, fields, COUNT(fields)) &&
             !(device && parse_device_field(keyword)))
        script_reject("no such keyword here");
}

static void parse_line(const char *keyword)
{
    if (strcmp(keyword, "platform") == 0)
        add_platform(script_word());
    else if (strcmp(keyword, "device") == 0)
        add_device(script_word());
    else if (strcmp(keyword, "no_platforms") == 0)
        no_platforms = true;
    else if (!faults_parse(keyword))
        parse_property(keyword);
    if (script_has_word())
        script_reject("too many values");
}

static void find_own_name(void)
{
    Dl_info self;
    const char *file = dladdr(&script, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (file)
        sscanf(file, "/libfake_%63[^.]", script.driver);
}

static void read_text(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file || fread(text, 1, sizeof text, file) == sizeof text)
        script_reject("FAKE_ICD_SCRIPT is unreadable or too long");
    fclose(file);
}

void script_load(void)
{
    const char *path = getenv("FAKE_ICD_SCRIPT");
    if (path)
        read_text(path);
    find_own_name();

    bool for_this_copy = true;
    for (char *rest = text; (cursor = strsep(&rest, "\n"));) {
        line_number++;
        if (!script_has_word())
            continue;
        const char *keyword = script_word();
        if (strcmp(keyword, "driver") == 0)
            for_this_copy = strcmp(script_word(), script.driver) == 0;
        else if (for_this_copy)
            parse_line(keyword);
    }
    if (!no_platforms)
        ensure_platform();
}
