#include "cmd/replay/program.h"

#include "common/programs/build_spec.h"
#include "common/programs/edits.h"
#include "model/code.h"
#include "output/json.h"

#include <unistd.h>

enum { MOST_PROGRAMS = 4096, DEEPEST_LINK = 16 };

struct cookbook {
    struct bench *bench;
    GHashTable *builds;
    GPtrArray *recipes; /* every one with code, headers too */
    unsigned count;
};

static struct recipe *make_recipe(struct cookbook *book, uint64_t program_id,
                                  const struct build *build, unsigned depth);

static void add_parts(struct cookbook *book, struct recipe *recipe,
                      const struct ocltrace_note *note, const struct build *build, unsigned depth)
{
    bool links = recipe->origin == RECIPE_LINK;
    GPtrArray *parts = g_ptr_array_new(), *names = g_ptr_array_new();
    const struct ocltrace_field *part = NULL, *name = NULL;
    while ((part = ocltrace_field(note, links ? "input" : "header", part))) {
        const struct build *last =
            links ? code_last_build(book->builds, part->number, build->id) : NULL;
        name = ocltrace_field(note, "header_name", name);
        g_ptr_array_add(parts, make_recipe(book, part->number, last, depth + 1));
        g_ptr_array_add(names, g_strdup(name ? name->text : ""));
    }
    recipe->part_count = parts->len;
    recipe->parts = (struct recipe **)parts->pdata;
    recipe->header_names = (char **)names->pdata;
}

/* A program may have one binary for each of its devices, in the order of the outcome's. */
static struct code code_for_device(const struct capture *capture, const struct program *program,
                                   const struct build *build)
{
    const struct ocltrace_field *blob = ocltrace_field(program->note, "blob", NULL);
    for (guint i = 0; build && blob && i < build->targets->len; i++) {
        if (i && g_array_index(build->targets, struct build_target, i).device == capture->device)
            return code_of_blob(blob->number);
        blob = ocltrace_field(program->note, "blob", blob);
    }
    return code_of_program(capture->facts, program);
}

static void add_code(struct cookbook *book, struct recipe *recipe, const struct program *program,
                     const struct build *build)
{
    const struct capture *capture = book->bench->capture;
    struct code code = code_for_device(capture, program, build);
    if (g_str_equal(program->origin, "built-in"))
        bench_fail(book->bench, "the kernel is built into its device, so the trace has no code");
    recipe->origin = g_str_equal(program->origin, "source") ? RECIPE_SOURCE
                     : g_str_equal(program->origin, "il")   ? RECIPE_IL
                                                            : RECIPE_BINARY;
    recipe->key = code.key;
    if (!(recipe->code = code_read(capture->catalog->process, code, &recipe->size)))
        bench_fail(book->bench, "the trace lacks the program's code");
    g_ptr_array_add(book->recipes, recipe);
}

/* `build` is NULL for a program that is used as it was created. */
static struct recipe *make_recipe(struct cookbook *book, uint64_t program_id,
                                  const struct build *build, unsigned depth)
{
    const struct capture *capture = book->bench->capture;
    const struct program *program = catalog_program(capture->catalog, program_id);
    bool links = program && g_str_equal(program->origin, "link");
    if (!program || (links && !build) || depth > DEEPEST_LINK || ++book->count > MOST_PROGRAMS)
        bench_fail(book->bench, "the trace lacks part of the kernel's program");

    struct recipe *recipe = g_new0(struct recipe, 1);
    if (build) {
        recipe->step = g_str_equal(build->step, "compile") ? RECIPE_COMPILED : RECIPE_BUILT;
        recipe->options = g_strdup(build->options);
    }
    if (links) {
        recipe->origin = RECIPE_LINK;
        add_parts(book, recipe, program->note, build, depth);
        return recipe;
    }
    add_code(book, recipe, program, build);
    if (build && recipe->step == RECIPE_COMPILED)
        add_parts(book, recipe, ocltrace_note_by_id(capture->facts, "build", build->id), build,
                  depth);
    return recipe;
}

static void put_source(struct cookbook *book, struct recipe *recipe, struct edit_file file)
{
    edits_clean(&file);
    if (!file.text)
        bench_fail(book->bench, "%s: %s", file.path, file.problem);
    if (recipe->origin != RECIPE_SOURCE && recipe->step == RECIPE_AS_IT_IS) {
        recipe->step = RECIPE_COMPILED;
        recipe->options = g_strdup("");
    }
    recipe->origin = RECIPE_SOURCE;
    recipe->code = file.text;
    recipe->size = file.size;
}

/* A source stands for the binaries that were built from it, and they need its options. */
static bool stands_for(const struct edit_file *file, struct recipe *recipe)
{
    if (!file->key || recipe->origin != RECIPE_BINARY || file->key == recipe->key)
        return file->key == recipe->key;
    char *path = g_strdup_printf("%.*s" EDITS_BINARIES,
                                 (int)(strrchr(file->path, '.') - file->path), file->path);
    struct edit_file list = edits_read(path);
    edits_clean(&list);
    for (const char *line; (line = strsep(&list.text, "\n"));)
        if (edits_parse_key(line) == recipe->key)
            return (recipe->options = g_strdup(line + EDITS_KEY_DIGITS));
    return false;
}

static void take_edit(struct edit_file file, void *context)
{
    struct cookbook *book = context;
    for (guint i = 0; i < book->recipes->len; i++) {
        if (stands_for(&file, book->recipes->pdata[i])) {
            put_source(book, book->recipes->pdata[i], file);
            book->count++;
        }
    }
}

/* For a file without a key: the one piece that is no header and has the kernel's name in it. */
static struct recipe *find_home(struct cookbook *book)
{
    const char *kernel = book->bench->capture->kernel;
    struct recipe *home = book->recipes->len == 1 ? book->recipes->pdata[0] : NULL;
    for (guint i = 0; book->recipes->len > 1 && i < book->recipes->len; i++) {
        struct recipe *recipe = book->recipes->pdata[i];
        if (recipe->step == RECIPE_AS_IT_IS ||
            !memmem(recipe->code, recipe->size, kernel, strlen(kernel)))
            continue;
        if (home)
            return NULL;
        home = recipe;
    }
    return home;
}

static void apply_source(struct cookbook *book, const char *path)
{
    book->count = 0;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        edits_list(path, EDITS_SOURCE, take_edit, book);
        if (!book->count)
            bench_fail(book->bench, "%s holds no source of this kernel's program", path);
        return;
    }
    struct edit_file file = edits_read(path);
    take_edit(file, book);
    struct recipe *home = book->count ? NULL : find_home(book);
    if (home)
        put_source(book, home, file);
    else if (!book->count)
        bench_fail(book->bench,
                   "the program has several sources; keep the name that `ocltrace "
                   "extract` gave the one that %s replaces",
                   path);
}

static void refuse_binary(struct bench *bench)
{
    const struct device *device = bench->capture->device;
    bench_fail(bench,
               "the program was loaded as a binary for %s (%s %s), so it replays only on that "
               "device and driver, with its own options. Give its source with --source, or clear "
               "the program's cache and capture again.",
               device->name, device->platform ? device->platform->name : "",
               device->driver_version);
}

/* The types of the arguments tell which outputs are floating-point. */
static void apply_options(struct bench *bench, struct recipe *recipe)
{
    const struct changes *changes = &bench->trial->changes;
    if (recipe->origin == RECIPE_BINARY &&
        (!bench->is_same_driver || changes->options || changes->added_options))
        refuse_binary(bench);
    if (recipe->origin != RECIPE_BINARY && recipe->step != RECIPE_AS_IT_IS)
        recipe->options = g_strjoin(" ", changes->options ? changes->options : recipe->options,
                                    changes->added_options ? changes->added_options : "",
                                    bench->knows_arguments ? "-cl-kernel-arg-info" : "", NULL);
}

static void keep_log(struct bench *bench, cl_program program)
{
    size_t size = 0;
    CL(clGetProgramBuildInfo)(program, bench->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    CL(clGetProgramBuildInfo)(program, bench->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    output_json_set_text(bench->result, "log", log);
}

void program_build_kernel(struct bench *bench)
{
    const struct capture *capture = bench->capture;
    const struct build *build =
        catalog_build(capture->catalog, ocltrace_number(capture->note, "build"));
    struct cookbook book = {bench, code_index_builds(capture->catalog), g_ptr_array_new(), 0};
    struct recipe *recipe =
        make_recipe(&book, build && build->program ? build->program->id : 0, build, 0);
    if (bench->trial->changes.source)
        apply_source(&book, bench->trial->changes.source);
    for (guint i = 0; i < book.recipes->len; i++)
        apply_options(bench, book.recipes->pdata[i]);
    json_object_set_new(bench->result, "from_binary",
                        json_boolean(recipe->origin == RECIPE_BINARY));

    /* A relative #include or -I means the program's own directory, if this machine has it. */
    bool is_at_home = chdir(ocltrace_text(capture->catalog->process->note, "directory")) == 0;
    cl_int status;
    cl_program program = recipe_build(
        recipe, &(struct recipe_target){bench->functions, bench->context, bench->device}, &status);
    if (status != CL_SUCCESS && program)
        keep_log(bench, program);
    bench_check(bench, status, "build the program%s", is_at_home ? "" : " away from its directory");
    bench->kernel = CL(clCreateKernel)(program, capture->kernel, &status);
    bench_check(bench, status, "create the kernel %s", capture->kernel);
}
