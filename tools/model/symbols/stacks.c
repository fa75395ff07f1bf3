#include "model/symbols/stacks.h"

#include "output/json.h"
#include "output/safe.h"
#include "trace/string_hash.h"

#include <inttypes.h>

enum { MOST_FRAMES = 256, MOST_OPEN_MODULES = 200 };

struct module {
    const char *path, *build_id; /* interned */
    struct symbols *symbols;     /* once a frame has needed them */
    GHashTable *resolved;        /* arrays of struct frame, by offset */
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
    GHashTable *by_note; /* that process's stacks and modules */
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
                    pool_table(pool, hash_addresses, g_bytes_equal), NULL,
                    pool_table(pool, NULL, NULL));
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
        module = POOL_NEW(stacks->pool, module, string_intern(path),
                          .build_id = string_intern(build_id));
        g_hash_table_insert(stacks->modules, pool_keep(stacks->pool, g_steal_pointer(&key), g_free),
                            module);
    }
    g_hash_table_insert(stacks->by_note, (void *)note, module);
    return module;
}

static GBytes *read_addresses(struct stacks *stacks, const struct ocltrace_facts *facts,
                              const struct ocltrace_note *note)
{
    struct address addresses[MOST_FRAMES] = {0};
    const struct ocltrace_field *module = NULL, *offset = NULL;
    size_t count = 0;
    while (count < MOST_FRAMES && (module = ocltrace_field(note, "module", module)) &&
           (offset = ocltrace_field(note, "offset", offset))) {
        addresses[count].module =
            module_of(stacks, ocltrace_note_by_id(facts, "module", module->number));
        addresses[count++].offset = offset->number;
    }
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
    struct frame frame = {module->path, .offset = address.offset};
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

static size_t first_own_frame(const GArray *frames)
{
    for (guint i = 0; i < frames->len; i++) {
        const struct frame *frame = &g_array_index(frames, struct frame, i);
        if (!g_str_has_prefix(frame->module, "/usr/lib") &&
            !g_str_has_prefix(frame->module, "/lib") &&
            !(frame->file && g_str_has_prefix(frame->file, "/usr/") &&
              strstr(frame->file, "/include/")))
            return i;
    }
    return 0;
}

const GArray *stacks_frames(struct stack *stack)
{
    if (!stack->frames) {
        size_t size;
        const struct address *addresses = g_bytes_get_data(stack->addresses, &size);
        size_t count = without_start_up(addresses, size / sizeof *addresses);
        stack->frames = POOL_ARRAY(stack->owner->pool, struct frame);
        for (size_t i = 0; i < count; i++)
            resolve(stack->owner, addresses[i], stack->frames);
        stack->own = first_own_frame(stack->frames);
    }
    return stack->frames;
}

char *stacks_frame_text(const struct frame *frame)
{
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
        hash = ((hash ^ (uintptr_t)frame->module) * prime + frame->offset) * prime;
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
        json_array_append_new(
            list,
            JSON_NEW(FIELD(frame, function), FIELD(frame, file),
                     MEMBER("line", frame->file ? output_json_number(frame->line) : json_null()),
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
        if (state != BINARY_FOUND)
            g_ptr_array_add(problems, g_strdup_printf("%s %s, so its frames have no names",
                                                      module->path, reasons[state]));
    }
    return problems;
}
