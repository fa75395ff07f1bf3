#include "model/symbols/stacks.h"

#include "model/symbols/runtimes.h"
#include "output/json.h"
#include "output/safe.h"
#include "output/words.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_FRAMES = 256, MOST_OPEN_MODULES = 200 };

struct module {
    const char *path, *build_id; /* interned */
    struct symbols *symbols;     /* once a frame has needed them */
    GHashTable *resolved;        /* arrays of struct frame, by offset */
    bool is_runtime, is_shown;
    struct script_function script; /* each function that a perf map names is a module of its own */
};

struct address {
    struct module *module;
    uint64_t offset;
};

struct stack {
    struct stacks *owner;
    GBytes *addresses; /* of struct address */
    GArray *frames;
    size_t own; /* the index of the first frame outside the system's libraries, or 0 */
};

struct stacks {
    struct pool *pool;
    GHashTable *modules; /* by build id and path */
    GPtrArray *opened;   /* those that have symbols */
    GHashTable *by_addresses;
    const struct ocltrace_process *process;
    GPtrArray *advice;   /* on switches of runtimes */
    GHashTable *by_note; /* that process's stacks and modules */
    bool omits_glue;
};

static guint hash_addresses(const void *bytes)
{
    size_t size;
    const struct address *addresses = g_bytes_get_data((GBytes *)bytes, &size);
    guint hash = 0;
    for (size_t i = 0; i < size / sizeof *addresses; i++)
        hash = NUMBER_HASH(hash, (uintptr_t)addresses[i].module, addresses[i].offset);
    return hash;
}

struct stacks *stacks_new(struct pool *pool)
{
    return POOL_NEW(pool, stacks, pool, pool_table(pool, string_hash, g_str_equal), pool_list(pool),
                    pool_table(pool, hash_addresses, g_bytes_equal), NULL, pool_list(pool),
                    .by_note = pool_table(pool, NULL, NULL));
}

static struct module *module_of(struct stacks *stacks, const struct ocltrace_note *note)
{
    struct module *module = g_hash_table_lookup(stacks->by_note, note);
    if (module)
        return module;
    const struct ocltrace_field *id = ocltrace_field(note, "build_id", NULL);
    g_autofree char *build_id = id ? binary_hexadecimal(id->text, id->length) : g_strdup("");
    const char *path = ocltrace_text(note, "path");
    g_autofree char *key = g_strconcat(build_id, " ", path, NULL);
    module = g_hash_table_lookup(stacks->modules, key);
    if (!module) {
        module =
            POOL_NEW(stacks->pool, module, string_intern(path), .build_id = string_intern(build_id),
                     .is_runtime = runtimes_is_module(path));
        g_hash_table_insert(stacks->modules, pool_keep(stacks->pool, g_steal_pointer(&key), g_free),
                            module);
    }
    g_hash_table_insert(stacks->by_note, (void *)note, module);
    return module;
}

/* NULL if the code has no name. */
static struct module *script_of(struct stacks *stacks, const struct ocltrace_note *note)
{
    struct module *module = note ? g_hash_table_lookup(stacks->by_note, note) : NULL;
    if (module || !note)
        return module;
    struct script_function script = runtimes_parse(ocltrace_text(note, "name"));
    const char *key = words_intern("@%s\n%s", script.name ?: "", script.file ?: "");
    module = g_hash_table_lookup(stacks->modules, key);
    if (!module) {
        module = POOL_NEW(stacks->pool, module, string_intern(""), .is_runtime = !script.name,
                          .script = script);
        g_hash_table_insert(stacks->modules, (void *)key, module);
    }
    g_hash_table_insert(stacks->by_note, (void *)note, module);
    return module;
}

/* Among a script's functions, the frames of the runtime that runs them are only noise. */
static size_t without_runtime(struct address *addresses, size_t count, bool omits_glue)
{
    size_t kept = 0, ending = 0;
    for (size_t i = 0; i < count; i++)
        ending = addresses[i].module->script.name ? i + 1 : ending;
    for (size_t i = 0; i < ending; i++) {
        const struct module *module = addresses[i].module;
        bool is_unlisted = !*module->path && !module->script.name;
        if (!module->is_runtime && !(is_unlisted && omits_glue))
            addresses[kept++] = addresses[i];
    }
    return ending ? kept : count;
}

static GBytes *read_addresses(struct stacks *stacks, const struct ocltrace_facts *facts,
                              const struct ocltrace_note *note)
{
    struct address addresses[MOST_FRAMES] = {0};
    const struct ocltrace_field *module = NULL, *offset = NULL;
    size_t count = 0;
    while (count < MOST_FRAMES && (module = ocltrace_field(note, "module", module)) &&
           (offset = ocltrace_field(note, "offset", offset))) {
        bool has_code =
            offset + 1 < note->fields + note->field_count && g_str_equal(offset[1].key, "code");
        struct module *script =
            has_code ? script_of(stacks, ocltrace_note_by_id(facts, "code", offset[1].number))
                     : NULL;
        addresses[count++] =
            script ? (struct address){script, 0}
                   : (struct address){
                         module_of(stacks, ocltrace_note_by_id(facts, "module", module->number)),
                         offset->number};
    }
    count = without_runtime(addresses, count, stacks->omits_glue);
    return g_bytes_new(addresses, count * sizeof *addresses);
}

struct stack *stacks_find(struct stacks *stacks, const struct ocltrace_facts *facts, uint64_t id)
{
    const struct ocltrace_note *note = id ? ocltrace_note_by_id(facts, "stack", id) : NULL;
    if (!note)
        return NULL;
    if (stacks->process != ocltrace_facts_process(facts)) {
        stacks->process = ocltrace_facts_process(facts);
        g_hash_table_remove_all(stacks->by_note);
        stacks->omits_glue = runtimes_omits_glue(stacks->process);
        const char *advice = runtimes_advice(stacks->process);
        if (advice && !ocltrace_note_count(facts, "code"))
            words_add(stacks->advice, string_intern(advice));
    }
    struct stack *stack = g_hash_table_lookup(stacks->by_note, note);
    if (stack)
        return stack;
    g_autoptr(GBytes) addresses = read_addresses(stacks, facts, note);
    stack = g_hash_table_lookup(stacks->by_addresses, addresses);
    if (!stack) {
        stack = POOL_NEW(stacks->pool, stack, stacks, addresses, NULL, 0);
        POOL_KEEP(stacks->pool, g_bytes_ref(addresses), g_bytes_unref);
        g_hash_table_insert(stacks->by_addresses, addresses, stack);
    }
    g_hash_table_insert(stacks->by_note, (void *)note, stack);
    return stack;
}

static void resolve(struct stacks *stacks, struct address address, GArray *frames)
{
    struct module *module = address.module;
    struct frame frame = {module->path, address.offset, module->script.name, module->script.file,
                          .is_script = module->script.name};
    if (!module->symbols && *module->path && stacks->opened->len < MOST_OPEN_MODULES) {
        module->symbols =
            POOL_KEEP(stacks->pool, symbols_open(module->path, module->build_id), symbols_close);
        module->resolved = pool_table(stacks->pool, number_hash, g_int64_equal);
        g_ptr_array_add(stacks->opened, module);
    }
    if (!module->symbols) {
        g_array_append_val(frames, frame);
        return;
    }
    GArray *known = g_hash_table_lookup(module->resolved, &frame.offset);
    if (!known) {
        known = POOL_ARRAY(stacks->pool, struct frame);
        symbols_resolve(module->symbols, frame, known);
        g_hash_table_insert(module->resolved, POOL_COPY(stacks->pool, &frame.offset), known);
    }
    g_array_append_vals(frames, known->data, known->len);
}

/* A thread starts in the C library, and the first one with a frame of the program's before that. */
static size_t without_start_up(const struct address *addresses, size_t count)
{
    size_t kept = count;
    for (size_t i = count; i > 1; i--) {
        if (g_str_has_prefix(basename(addresses[i - 1].module->path), "libc.so"))
            kept = i - 1;
        else if (i < count)
            break;
    }
    return kept;
}

/* What binds a script to OpenCL has no names as a rule, and then says nothing. */
static void drop_nameless(GArray *frames)
{
    for (guint i = frames->len; i-- > 0;)
        if (!g_array_index(frames, struct frame, i).function &&
            *g_array_index(frames, struct frame, i).module)
            g_array_remove_index(frames, i);
}

static bool is_own(const struct frame *frame)
{
    if (frame->is_script)
        return !runtimes_is_library(frame->function, frame->file);
    return !g_str_has_prefix(frame->module, "/usr/lib") &&
           !g_str_has_prefix(frame->module, "/lib") && !runtimes_is_library("", frame->module) &&
           !(frame->file && g_str_has_prefix(frame->file, "/usr/") &&
             strstr(frame->file, "/include/"));
}

static size_t first_own_frame(const GArray *frames)
{
    for (guint i = 0; i < frames->len; i++)
        if (is_own(&g_array_index(frames, struct frame, i)))
            return i;
    return 0;
}

const GArray *stacks_frames(struct stack *stack)
{
    if (!stack->frames) {
        size_t size;
        const struct address *addresses = g_bytes_get_data(stack->addresses, &size);
        size_t count = without_start_up(addresses, size / sizeof *addresses);
        stack->frames = POOL_ARRAY(stack->owner->pool, struct frame);
        bool is_script = count && addresses[count - 1].module->script.name;
        for (size_t i = 0; i < count; i++) {
            resolve(stack->owner, addresses[i], stack->frames);
            addresses[i].module->is_shown |= !is_script;
        }
        if (is_script)
            drop_nameless(stack->frames);
        stack->own = first_own_frame(stack->frames);
    }
    return stack->frames;
}

/* Some names are in every package, and need their folder. */
static const char *script_name(const char *path)
{
    const char *name = basename(path);
    if (name > path && (g_str_equal(name, "__init__.py") || g_str_equal(name, "index.js")))
        for (name--; name > path && name[-1] != '/';)
            name--;
    return name;
}

char *stacks_frame_text(const struct frame *frame)
{
    if (frame->is_script)
        return frame->file ? g_strdup_printf("%s (%s)", frame->function, script_name(frame->file))
                           : g_strdup(frame->function);
    g_autofree char *place = frame->file
                                 ? g_strdup_printf("%s:%u", basename(frame->file), frame->line)
                                 : g_strdup_printf("%s%s0x%" PRIx64, basename(frame->module),
                                                   *frame->module ? "+" : "", frame->offset);
    return frame->function ? g_strdup_printf("%s (%s)", frame->function, place)
                           : g_steal_pointer(&place);
}

/* The innermost `most` frames are shown, and then the program's own if it is not among them. */
static size_t next_shown(const struct stack *stack, size_t index, size_t most)
{
    return index + 1 < most ? index + 1 : stack->own > index ? stack->own : SIZE_MAX;
}

uint64_t stacks_hash_top(struct stack *stack, size_t most)
{
    static const uint64_t prime = 1099511628211U;
    const GArray *frames = stack ? stacks_frames(stack) : NULL;
    uint64_t hash = 0;
    for (size_t i = 0; frames && i < frames->len; i = next_shown(stack, i, most)) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        hash = ((hash ^ (uintptr_t)frame->module) * prime +
                (frame->is_script ? (uintptr_t)frame->function + (uintptr_t)frame->file
                                  : frame->offset)) *
               prime;
    }
    return hash;
}

void stacks_append(GString *text, struct stack *stack, size_t most)
{
    const GArray *frames = stack ? stacks_frames(stack) : NULL;
    for (size_t i = 0; frames && i < frames->len; i = next_shown(stack, i, most)) {
        g_autofree char *line = stacks_frame_text(&g_array_index(frames, struct frame, i));
        g_string_append(text, i > most ? "  ...\n  by " : i ? "  by " : "  at ");
        safe_append(text, line, -1, SAFE_LINE);
        g_string_append_c(text, '\n');
    }
}

json_t *stacks_json(struct stack *stack)
{
    json_t *list = json_array();
    const GArray *frames = stack ? stacks_frames(stack) : NULL;
    for (guint i = 0; frames && i < frames->len; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        json_array_append_new(list, JSON_NEW(FIELD(frame, function), FIELD(frame, file),
                                             MEMBER("line", frame->file && !frame->is_script
                                                                ? output_json_number(frame->line)
                                                                : json_null()),
                                             FIELD(frame, module), FIELD(frame, offset)));
    }
    return list;
}

GPtrArray *stacks_problems(const struct stacks *stacks)
{
    static const char *const reasons[] = {
        [BINARY_MISSING] = "is not on this machine",
        [BINARY_DIFFERENT] = "is not the build that ran",
        [BINARY_UNIDENTIFIED] = "was linked without a build id",
    };
    GPtrArray *problems = g_ptr_array_new_with_free_func(g_free);
    EACH_PTR(const struct module, module, stacks->opened) {
        enum binary_state state = module->symbols->binary.state;
        if (state != BINARY_FOUND && module->is_shown)
            g_ptr_array_add(problems, g_strdup_printf("%s %s, so its frames have no names",
                                                      module->path, reasons[state]));
    }
    EACH_PTR(const char, advice, stacks->advice)
        g_ptr_array_add(problems, g_strdup(advice));
    return problems;
}

const struct frame *stacks_own_frame(struct stack *stack)
{
    const GArray *frames = stack ? stacks_frames(stack) : NULL;
    return frames && frames->len ? &g_array_index(frames, struct frame, stack->own) : NULL;
}
