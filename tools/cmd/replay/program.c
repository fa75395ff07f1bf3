#include "cmd/replay/context.h"

#include "common/programs/build_spec.h"
#include "common/programs/edits.h"
#include "model/code.h"
#include "output/json.h"
#include "values/signature.h"

#include <unistd.h>

enum { MOST_PROGRAMS = 4096, DEEPEST_LINK = 16 };

struct builder {
    GPtrArray *specs; /* every one with code, headers too */
    unsigned count;
};

static struct build_spec *make_spec(struct builder *builder, uint64_t program_id,
                                    const struct build *build, unsigned depth);

static void add_parts(struct builder *builder, struct build_spec *spec,
                      const struct ocltrace_note *note, const struct build *build, unsigned depth)
{
    bool links = spec->origin == BUILD_SPEC_LINK;
    GPtrArray *parts = g_ptr_array_new(), *names = g_ptr_array_new();
    const struct ocltrace_field *part = NULL, *name = NULL;
    while ((part = ocltrace_field(note, links ? "input" : "header", part))) {
        const struct build *last =
            links ? catalog_latest_build(catalog_program(replay.capture->catalog, part->number),
                                         build->id)
                  : NULL;
        name = ocltrace_field(note, "header_name", name);
        g_ptr_array_add(parts, make_spec(builder, part->number, last, depth + 1));
        g_ptr_array_add(names, g_strdup(name ? name->text : ""));
    }
    spec->part_count = parts->len;
    spec->parts = (struct build_spec **)parts->pdata;
    spec->header_names = (char **)names->pdata;
}

/* A program may have one binary for each of its devices, in the order of the outcome's. */
static struct code code_for_device(const struct capture *capture, const struct program *program,
                                   const struct build *build)
{
    const struct ocltrace_note *note = ocltrace_note_by_id(capture->facts, "program", program->id);
    const struct ocltrace_field *blob = ocltrace_field(note, "blob", NULL);
    for (guint i = 0; build && blob && i < build->targets->len; i++) {
        if (i && g_array_index(build->targets, struct build_target, i).device == capture->device)
            return code_of_blob(blob->number);
        blob = ocltrace_field(note, "blob", blob);
    }
    return code_of_program(capture->facts, program);
}

static void add_code(struct builder *builder, struct build_spec *spec,
                     const struct program *program, const struct build *build)
{
    const struct capture *capture = replay.capture;
    struct code code = code_for_device(capture, program, build);
    if (g_str_equal(program->origin, "built-in"))
        replay_fail("the kernel is built into its device, so the trace has no code");
    spec->origin = g_str_equal(program->origin, "source") ? BUILD_SPEC_SOURCE
                   : g_str_equal(program->origin, "il")   ? BUILD_SPEC_IL
                                                          : BUILD_SPEC_BINARY;
    spec->key = code.key;
    if (!(spec->code = code_read(capture->catalog->process, code, &spec->size)))
        replay_fail("the trace lacks the program's code");
    g_ptr_array_add(builder->specs, spec);
}

/* `build` is NULL for a program that is used as it was created. */
static struct build_spec *make_spec(struct builder *builder, uint64_t program_id,
                                    const struct build *build, unsigned depth)
{
    const struct capture *capture = replay.capture;
    const struct program *program = catalog_program(capture->catalog, program_id);
    bool links = program && g_str_equal(program->origin, "link");
    if (!program || (links && !build) || depth > DEEPEST_LINK || ++builder->count > MOST_PROGRAMS)
        replay_fail("the trace lacks part of the kernel's program");

    struct build_spec *spec = g_new0(struct build_spec, 1);
    if (build) {
        spec->step = g_str_equal(build->step, "compile") ? BUILD_SPEC_COMPILED : BUILD_SPEC_BUILT;
        spec->options = g_strdup(build->options);
    }
    if (links) {
        spec->origin = BUILD_SPEC_LINK;
        add_parts(builder, spec, ocltrace_note_by_id(capture->facts, "program", program->id), build,
                  depth);
        return spec;
    }
    add_code(builder, spec, program, build);
    if (build && spec->step == BUILD_SPEC_COMPILED)
        add_parts(builder, spec, ocltrace_note_by_id(capture->facts, "build", build->id), build,
                  depth);
    return spec;
}

static void put_source(struct build_spec *spec, struct edit_file file)
{
    edits_clean(&file);
    if (!file.text)
        replay_fail("%s: %s", file.path, file.problem);
    if (spec->origin != BUILD_SPEC_SOURCE && spec->step == BUILD_SPEC_AS_IT_IS) {
        spec->step = BUILD_SPEC_COMPILED;
        spec->options = g_strdup("");
    }
    spec->origin = BUILD_SPEC_SOURCE;
    spec->code = file.text;
    spec->size = file.size;
}

/* A source stands for the binaries that were built from it, and they need its options. */
static bool stands_for(const struct edit_file *file, struct build_spec *spec)
{
    if (!file->key || spec->origin != BUILD_SPEC_BINARY || file->key == spec->key)
        return file->key == spec->key;
    char *path = g_strdup_printf("%.*s" EDITS_BINARIES,
                                 (int)(strrchr(file->path, '.') - file->path), file->path);
    struct edit_file list = edits_read(path);
    edits_clean(&list);
    for (const char *line; (line = strsep(&list.text, "\n"));)
        if (edits_parse_key(line) == spec->key)
            return (spec->options = g_strdup(line + EDITS_KEY_DIGITS));
    return false;
}

static void take_edit(struct edit_file file, void *context)
{
    struct builder *builder = context;
    EACH_PTR(struct build_spec, spec, builder->specs) {
        if (stands_for(&file, spec)) {
            put_source(spec, file);
            builder->count++;
        }
    }
}

/* For a file without a key: the one piece that is no header and has the kernel's name in it. */
static struct build_spec *find_home(struct builder *builder)
{
    const char *kernel = replay.capture->kernel;
    struct build_spec *home = builder->specs->len == 1 ? builder->specs->pdata[0] : NULL;
    for (guint i = 0; builder->specs->len > 1 && i < builder->specs->len; i++) {
        struct build_spec *spec = builder->specs->pdata[i];
        if (spec->step == BUILD_SPEC_AS_IT_IS ||
            !memmem(spec->code, spec->size, kernel, strlen(kernel)))
            continue;
        if (home)
            return NULL;
        home = spec;
    }
    return home;
}

static void apply_source(struct builder *builder, const char *path)
{
    builder->count = 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        edits_list(path, EDITS_SOURCE, take_edit, builder);
        if (!builder->count)
            replay_fail("%s holds no source of this kernel's program", path);
        return;
    }
    struct edit_file file = edits_read(path);
    take_edit(file, builder);
    struct build_spec *home = builder->count ? NULL : find_home(builder);
    if (home)
        put_source(home, file);
    else if (!builder->count)
        replay_fail("the program has several sources; keep the name that `ocltrace "
                    "extract` gave the one that %s replaces",
                    path);
}

static void refuse_binary(void)
{
    const struct device *device = replay.capture->device;
    replay_fail("the program was loaded as a binary for %s (%s %s), so it replays only on that "
                "device and driver, with its own options. Give its source with --source, or clear "
                "the program's cache and capture again.",
                device->name, device->platform ? device->platform->name : "",
                device->driver_version);
}

/* The types of the arguments tell which outputs are floating-point. */
static void apply_options(struct build_spec *spec)
{
    const struct changes *changes = &replay.run->changes;
    if (spec->origin == BUILD_SPEC_BINARY &&
        (!replay.is_same_driver || changes->options || changes->added_options))
        refuse_binary();
    if (spec->origin != BUILD_SPEC_BINARY && spec->step != BUILD_SPEC_AS_IT_IS)
        spec->options = g_strjoin(" ", changes->options ? changes->options : spec->options,
                                  changes->added_options ? changes->added_options : "",
                                  replay.knows_arguments ? "-cl-kernel-arg-info" : "", NULL);
}

static void keep_log(cl_program program)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, replay.device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    CL(clGetProgramBuildInfo)(program, replay.device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    output_json_set_text(replay.result, "log", log);
}

void program_build_kernel(void)
{
    const struct capture *capture = replay.capture;
    const struct build *build =
        catalog_build(capture->catalog, ocltrace_number(capture->note, "build"));
    struct builder builder = {g_ptr_array_new(), 0};
    struct build_spec *spec =
        make_spec(&builder, build && build->program ? build->program->id : 0, build, 0);
    if (replay.run->changes.source)
        apply_source(&builder, replay.run->changes.source);
    for (guint i = 0; i < builder.specs->len; i++)
        apply_options(builder.specs->pdata[i]);
    json_object_set_new(replay.result, "from_binary",
                        json_boolean(spec->origin == BUILD_SPEC_BINARY));

    /* A relative #include or -I means the program's own directory, if this machine has it. */
    bool is_at_home = chdir(ocltrace_text(capture->catalog->process->note, "directory")) == 0;
    cl_int status;
    struct build_spec_target target = {replay.functions, replay.context, replay.device};
    cl_program program = build_spec_build(spec, &target, &status);
    if (status != CL_SUCCESS && program)
        keep_log(program);
    replay_check(status, "build the program%s", is_at_home ? "" : " away from its directory");
    replay.kernel = CL(clCreateKernel)(program, capture->kernel, &status);
    replay_check(status, "create the kernel %s", capture->kernel);
    replay.signature =
        signatures_get(signatures_new(), &target, spec, NULL, replay.kernel, capture->kernel);
}
