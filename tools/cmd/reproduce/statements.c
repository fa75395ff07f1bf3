#include "cmd/reproduce/statements.h"

#include "cmd/reproduce/expression.h"
#include "cmd/reproduce/programs.h"
#include "trace/string_hash.h"

#include <inttypes.h>

/* A compiler's time grows faster than a function does, and its memory with a file. */
enum { STEPS_IN_PART = 500, PARTS_IN_FILE = 40 };
enum { MOST_REPEATED = 4096, MOST_REMEMBERED = 16384, LONGEST_REMEMBERED = 4096 };

extern const char reproduce_makefile[], reproduce_support_header[], reproduce_support_source[],
    reproduce_check_source[];

struct writer {
    struct folder *folder;
    struct reproduced_code code;
    GString *out;          /* the statements of the current part */
    GString *file;         /* the parts of the current file */
    GString *repeated;     /* a function for each stretch that has come twice */
    GHashTable *stretches; /* from the statements up to a launch to their function's number, or 0 */
    size_t stretch_start;  /* in `out` */
    unsigned step_count, part_count, repeated_count;
    unsigned lengths[ARRAY_COUNT];
    bool is_called[CALL_COUNT];
    uint64_t checks;
};

static void put_device(GString *out, const struct resource *context)
{
    const struct device *device = context->device;
    const char *platform = device->platform ? device->platform->name : "";
    const char *const texts[] = {platform, device->name, device->driver_version};
    g_string_append_printf(out, "    device[%u] = find_device(", context->slot);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        expression_text(out, texts[i], strlen(texts[i]));
        g_string_append(out, ", ");
    }
    g_string_append_printf(out, "%" PRIu64 ");\n", (uint64_t)device->type & UINT32_MAX);
}

static bool has_status_operand(const struct step *step)
{
    return api_find_role(step->id, ROLE_STATUS) >= 0;
}

static void put_fill(GString *out, const struct resource *made, const char *name)
{
    const char *kind = made->type == OBJECT_BUFFER  ? "buffer"
                       : made->type == OBJECT_IMAGE ? "image"
                       : made->type == OBJECT_SVM   ? "svm"
                                                    : NULL;
    const size_t *extent = made->picture.extent;
    if (!kind)
        return;
    g_string_append_printf(out, "    MUST(fill_%s(context[%u], device[%u], %s, %zu", kind,
                           made->context->slot, made->context->slot, name, made->size);
    if (made->type == OBJECT_IMAGE)
        g_string_append_printf(out, ", (size_t[]){%zu, %zu, %zu}", extent[0], extent[1], extent[2]);
    g_string_append(out, "));\n");
}

static void put_creation(GString *out, const struct step *step)
{
    const struct resource *made = step->made;
    g_autoptr(GString) name = g_string_new(NULL);
    expression_handle(name, made, 0);
    g_string_append_printf(out, "    %s = ", name->str);
    expression_call(out, step);
    g_string_append_printf(out, ";\n    MUST(%s%s);\n", has_status_operand(step) ? "" : "!",
                           has_status_operand(step) ? "status" : name->str);
    if (made->storage == made && !step->writes.memory)
        put_fill(out, made, name->str);
}

/* A long run is mostly a loop, whose calls need be compiled only once. Returns 0 for new ones. */
static unsigned function_for(struct writer *writer, const char *stretch)
{
    gpointer number;
    if (!g_hash_table_lookup_extended(writer->stretches, stretch, NULL, &number)) {
        if (g_hash_table_size(writer->stretches) < MOST_REMEMBERED &&
            strlen(stretch) < LONGEST_REMEMBERED)
            g_hash_table_insert(writer->stretches, g_strdup(stretch), NULL);
        return 0;
    }
    if (number || writer->repeated_count == MOST_REPEATED)
        return GPOINTER_TO_UINT(number);
    g_string_append_printf(writer->repeated, "\nvoid repeated%u(void)\n{\n%s}\n",
                           ++writer->repeated_count, stretch);
    g_hash_table_insert(writer->stretches, g_strdup(stretch),
                        GUINT_TO_POINTER(writer->repeated_count));
    return writer->repeated_count;
}

static void end_stretch(struct writer *writer, const struct launch *launch)
{
    GString *out = writer->out;
    unsigned number =
        writer->part_count ? function_for(writer, out->str + writer->stretch_start) : 0;
    g_string_truncate(out, number ? writer->stretch_start : out->len - 1);
    if (number)
        g_string_append_printf(out, "    repeated%u();", number);
    g_string_append(out, " /* ");
    expression_label(out, launch->name);
    g_string_append_printf(out, ", launch %" PRIu64 " */\n", launch->number);
    writer->stretch_start = out->len;
}

static void put_call(struct writer *writer, const struct step *step)
{
    GString *out = writer->out;
    writer->is_called[step->id] = true;
    if (step->made && step->made->type == OBJECT_CONTEXT)
        put_device(out, step->made);
    if (step->made) {
        put_creation(out, step);
        return;
    }
    g_string_append(out, step->ended ? "    " : "    MUST(");
    expression_call(out, step);
    g_string_append(out, step->ended ? ";\n" : ");\n");
    if (step->launch)
        end_stretch(writer, step->launch);
}

static void put_content(struct writer *writer, const struct step *step)
{
    const GArray *relocations = step->relocations;
    guint count = relocations ? relocations->len : 0;
    g_string_append_printf(writer->out, "load%s(%" PRIu64 ", %zu", count ? "_linked" : "",
                           folder_add_content(writer->folder, &step->content), step->content.size);
    if (count)
        g_string_append_printf(writer->out, ", %" PRIu64 ", %u, memory",
                               folder_data_size(writer->folder), count);
    for (guint i = 0; i < count; i++) {
        const struct relocation *one = &g_array_index(relocations, struct relocation, i);
        const uint64_t link[] = {one->at, one->allocation->slot, one->offset};
        folder_add_bytes(writer->folder, link, sizeof link);
    }
    g_string_append_c(writer->out, ')');
}

/* The layers of a 1D array are a slice's pitch apart. */
static void put_rows(GString *out, const struct resource *mapping)
{
    const struct picture *picture = &mapping->picture;
    g_string_append_printf(out, ", (struct rows){%zu, %zu, %zu, pitch[%u][%d], pitch[%u][1]})",
                           picture->extent[0] * picture->pixel_size, picture->extent[1],
                           picture->extent[2], mapping->slot,
                           picture->type == CL_MEM_OBJECT_IMAGE1D_ARRAY, mapping->slot);
}

static void put_store(struct writer *writer, const struct step *step)
{
    const struct memory_span *place = &step->place;
    bool has_rows = place->memory->picture.type;
    g_string_append(writer->out, has_rows ? "    spread_rows(" : "    memcpy(");
    expression_handle(writer->out, place->memory, place->offset);
    g_string_append(writer->out, ", ");
    put_content(writer, step);
    if (has_rows)
        put_rows(writer->out, place->memory);
    else
        g_string_append_printf(writer->out, ", %zu)", place->size);
    g_string_append(writer->out, ";\n");
}

static void put_check(struct writer *writer, const struct step *step)
{
    const struct memory_span *place = &step->place;
    bool has_rows = place->memory->picture.type;
    writer->checks++;
    g_string_append(writer->out, has_rows ? "    CHECK(pack_rows(" : "    CHECK(");
    expression_handle(writer->out, place->memory, place->offset);
    if (has_rows)
        put_rows(writer->out, place->memory);
    g_string_append(writer->out, ", ");
    put_content(writer, step);
    g_string_append_printf(writer->out, ", %zu);\n", place->size);
}

static void make_room_for(struct writer *writer, const struct resource *resource)
{
    unsigned *length = resource ? &writer->lengths[expression_array_of(resource)] : NULL;
    if (length)
        *length = MAX(*length, resource->slot + 1);
}

static void put_step(struct writer *writer, const struct step *step)
{
    make_room_for(writer, step->made);
    make_room_for(writer, step->event);
    if (step->kind == STEP_CALL)
        put_call(writer, step);
    else if (step->kind == STEP_BUILD)
        programs_write(writer->out, &writer->code, step);
    else if (step->kind == STEP_STORE)
        put_store(writer, step);
    else if (step->kind == STEP_CHECK)
        put_check(writer, step);
    else if (step->kind == STEP_ALLOCATE)
        g_string_append_printf(writer->out, "    memory[%u] = allocate(%zu);\n", step->made->slot,
                               step->made->size);
    else if (!step->ended->is_mapping)
        g_string_append_printf(writer->out, "    free(memory[%u]);\n", step->ended->slot);
}

static void end_part(struct writer *writer, bool is_last)
{
    if (!writer->file->len)
        g_string_append(writer->file, "#include \"repro.h\"\n");
    g_string_append_printf(writer->file, "\nvoid part%u(void)\n{\n%s}\n", ++writer->part_count,
                           writer->out->str);
    g_string_truncate(writer->out, writer->stretch_start = 0);
    if (!is_last && writer->part_count % PARTS_IN_FILE)
        return;
    g_autofree char *name =
        g_strdup_printf("calls%u.c", (writer->part_count - 1) / PARTS_IN_FILE + 1);
    folder_write(writer->folder, name, writer->file->str, writer->file->len);
    g_string_truncate(writer->file, 0);
}

static void put_arrays(GString *out, const struct writer *writer, const char *prefix)
{
    const unsigned *lengths = writer->lengths;
    if (lengths[ARRAY_CONTEXT])
        g_string_append_printf(out, "%scl_device_id device[%u];\n", prefix, lengths[ARRAY_CONTEXT]);
    for (size_t i = 0; i < ARRAY_COUNT; i++)
        if (lengths[i])
            g_string_append_printf(out, "%s%s%s[%u];\n", prefix, expression_arrays[i].type,
                                   expression_arrays[i].name, lengths[i]);
    if (writer->code.most_parts)
        g_string_append_printf(out, "%scl_program part[%u];\n", prefix, writer->code.most_parts);
    if (writer->is_called[CALL_clEnqueueMapImage])
        g_string_append_printf(out, "%ssize_t pitch[%u][2];\n", prefix, lengths[ARRAY_MEMORY]);
}

static void write_header(const struct writer *writer)
{
    g_autoptr(GString) out = g_string_new("#include \"support.h\"\n\n");
    g_string_append(out, writer->code.has_il ? "#define NEEDS_IL\n\n" : "");
    g_string_append(out, writer->is_called[CALL_clSVMAlloc] ? "#define NEEDS_SVM\n\n" : "");
    put_arrays(out, writer, "extern ");
    for (size_t id = CALL_CORE_COUNT; id < CALL_COUNT; id++)
        if (writer->is_called[id])
            expression_function_type(out, (enum call_id)id);
    for (unsigned i = 1; i <= writer->part_count; i++)
        g_string_append_printf(out, "void part%u(void);\n", i);
    for (unsigned i = 1; i <= writer->repeated_count; i++)
        g_string_append_printf(out, "void repeated%u(void);\n", i);
    folder_write(writer->folder, "repro.h", out->str, out->len);
}

/* A short program has all its calls here. */
static void write_main(const struct writer *writer)
{
    g_autoptr(GString) out = g_string_new(
        "/* OpenCL calls that ocltrace recorded, with a check of their results.\n"
        " * make && ./repro [PLATFORM.DEVICE] exits with 0 if the output is the recorded one. */\n"
        "#include \"repro.h\"\n\n");
    put_arrays(out, writer, "");
    g_string_append(out, "\nint main(int argc, char **argv)\n{\n    start(argc, argv);\n");
    for (unsigned i = 1; i <= writer->part_count; i++)
        g_string_append_printf(out, "    part%u();\n", i);
    g_string_append_printf(out, "%s    return finish();\n}\n", writer->out->str);
    folder_write(writer->folder, "repro.c", out->str, out->len);
}

static void write_text(struct folder *folder, const char *name, const char *text)
{
    folder_write(folder, name, text, strlen(text));
}

struct statements_outcome statements_write(struct folder *folder, struct steps *steps)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GString) repeated = g_string_new("#include \"repro.h\"\n");
    g_autoptr(GHashTable) stretches = g_hash_table_new_full(string_hash, g_str_equal, g_free, NULL);
    struct writer writer = {
        folder, {.folder = folder, .files = files}, out, file, repeated, .stretches = stretches};
    for (const struct step *step; !folder_has_failed(folder) && (step = steps_next(steps));) {
        if (writer.step_count++ == STEPS_IN_PART) {
            end_part(&writer, false);
            writer.step_count = 1;
        }
        put_step(&writer, step);
    }
    if (writer.part_count)
        end_part(&writer, true);
    if (writer.repeated_count)
        write_text(folder, "repeated.c", repeated->str);
    write_header(&writer);
    write_main(&writer);
    write_text(folder, "support.h", reproduce_support_header);
    write_text(folder, "support.c", reproduce_support_source);
    write_text(folder, "check.c", reproduce_check_source);
    write_text(folder, "Makefile", reproduce_makefile);
    return (struct statements_outcome){writer.checks, writer.code.has_binary};
}
