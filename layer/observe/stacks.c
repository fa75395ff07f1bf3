/* OCLTRACE_STACKS: each distinct call stack is noted once, and calls carry its id. */
#include "observe/generated_code.h"
#include "observe/unwinding.h"
#include "os/errno_guard.h"
#include "os/locks.h"
#include "os/readable.h"
#include "os/symbols.h"
#include "record/config.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/hook.h"
#include "record/table.h"

#include <stdlib.h>

enum { MOST_STACKS = 1 << 16 };

/* A hash of addresses gives a generation of modules and an id. A hash of modules and offsets gives
 * the id alone. */
struct known {
    _Atomic uint64_t generation_and_id;
};
static struct table by_addresses, by_content, module_ids;
static uint32_t stack_count, module_count;

static uint32_t note_module(const struct module *module, uint64_t key, const void *build_id,
                            size_t size)
{
    char *path = modules_path(module);
    lock_take(LOCK_OBJECTS);
    uint32_t id = (uint32_t)(uintptr_t)table_find(&module_ids, key);
    if (!id && table_put(&module_ids, key, (void *)(uintptr_t)(module_count + 1))) {
        id = ++module_count;
        struct note note = note_new("module");
        note_number(&note, "id", id);
        note_text(&note, "path", path);
        note_number(&note, "base", module->bias);
        if (build_id)
            note_bytes(&note, "build_id", build_id, size);
        facts_add(&note);
    }
    lock_drop(LOCK_OBJECTS);
    free(path);
    return id;
}

static uint32_t identify_module(const struct module *module)
{
    size_t size = 0;
    const void *build_id = symbols_build_id(module, &size);
    uint64_t key = hash_add(hash_add(hash_text(module->name), module->bias),
                            hash_bytes(build_id, build_id ? size : 0));
    uint32_t id = (uint32_t)(uintptr_t)table_find(&module_ids, key);
    return id ? id : note_module(module, key, build_id, size);
}

/* Past the generated code, frame pointers lead through code that need not keep them. */
static size_t count_trusted(const struct frames *frames)
{
    struct module module;
    size_t count = frames->count;
    for (; count > frames->by_tables; count--) {
        const void *address = call_as_pointer(frames->addresses[count - 1] - 1);
        if (!modules_at(address, &module) && readable_bytes(address, 1))
            break;
    }
    return count;
}

/* Returns a hash of what it wrote. A return address may lie just past its module's code. */
static uint64_t describe(struct note *note, const struct frames *frames,
                         const struct loader *loader)
{
    uint64_t hash = 0;
    size_t kept = 0, at = 0, count = count_trusted(frames);
    for (; at < count && kept < UNWINDING_MOST_FRAMES; at++) {
        struct module module;
        const void *address = call_as_pointer(frames->addresses[at] - 1);
        bool is_known = modules_at(address, &module);
        if (modules_is_ours(address) ||
            (is_known && !kept && modules_contains(&module, loader->base)))
            continue;
        uint32_t id = is_known ? identify_module(&module) : 0;
        note_number(note, "module", id);
        note_number(note, "offset", frames->addresses[at] - (id ? module.bias : 0));
        uint32_t code = is_known ? 0 : generated_code_identify(frames->addresses[at]);
        if (code)
            note_number(note, "code", code);
        hash = hash_add(hash_add(hash, (uint64_t)code << 32 | id), frames->addresses[at]);
        kept++;
    }
    if (at < count || frames->count == COUNT_OF(frames->addresses))
        note_number(note, "cut", 1);
    return hash;
}

static uint32_t learn(const struct frames *frames, const struct loader *loader, uint32_t generation)
{
    struct errno_guard guard = errno_guard_begin();
    struct note note = note_new("stack");
    uint64_t content = describe(&note, frames, loader);
    lock_take(LOCK_OBJECTS);
    uint32_t id = (uint32_t)(uintptr_t)table_find(&by_content, content);
    if (!id && stack_count < MOST_STACKS &&
        table_put(&by_content, content, (void *)(uintptr_t)(stack_count + 1))) {
        id = ++stack_count;
        note_number(&note, "id", id);
        facts_add(&note);
    }
    struct known *known = id ? table_obtain(&by_addresses, frames->hash, sizeof *known) : NULL;
    if (known)
        known->generation_and_id = (uint64_t)generation << 32 | id;
    lock_drop(LOCK_OBJECTS);
    note_free(&note);
    errno_guard_end(guard);
    return id;
}

static uint32_t identify(const struct loader *loader)
{
    struct frames frames;
    unwinding_read(&frames);
    uint32_t generation = (uint32_t)modules_generation();
    struct known *known = table_find(&by_addresses, frames.hash);
    uint64_t generation_and_id = known ? known->generation_and_id : 0;
    return generation_and_id && generation_and_id >> 32 == generation
               ? (uint32_t)generation_and_id
               : learn(&frames, loader, generation);
}

static bool deserves_stack(const struct call *call)
{
    const struct api_function *function = &api_functions[call->id];
    return call->status != CL_SUCCESS || function->action == ACTION_CREATE ||
           function->action == ACTION_BUILD || function->action == ACTION_WAIT ||
           call_enqueues(call->id);
}

static void begin(void)
{
    if (config.settings.stacks)
        generated_code_begin();
}

static bool wants(enum call_id id)
{
    (void)id;
    return config.settings.stacks;
}

static void around(struct call *call)
{
    hook_proceed(call);
    uint32_t id = !call->unrecorded && deserves_stack(call) ? identify(call_loader(call)) : 0;
    if (id)
        call_add_extra(call, EXTRA_STACK, id);
}

static void enter_child(void)
{
    by_addresses.slots = by_content.slots = module_ids.slots = NULL;
    stack_count = 0;
    generated_code_enter_child();
}

HOOK(stacks, .stage = STAGE_SELECT, .is_slow = true, .begin = begin, .wants = wants,
     .around = around, .enter_child = enter_child);
