#include "observe/stacks_modules.h"

#include "os/locks.h"
#include "record/facts.h"
#include "record/hash.h"
#include "record/table.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>

struct search {
    uintptr_t address, base;
    const char *name; /* empty for the program itself */
    const void *build_id;
    size_t build_id_size;
};

static struct table ids;

/* A child that is forked during a walk would inherit the dynamic linker's lock, taken. */
static pthread_mutex_t walking = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void hold_walks(void)
{
    pthread_mutex_lock(&walking);
}

static void allow_walks(void)
{
    pthread_mutex_unlock(&walking);
}

static void allow_walks_in_child(void)
{
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&walking, &recursive);
}

static void watch_forks(void)
{
    pthread_atfork(hold_walks, allow_walks, allow_walks_in_child);
}

static bool walk(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    hold_walks();
    bool found = dl_iterate_phdr(visit, argument);
    allow_walks();
    return found;
}

static void find_build_id(struct search *search, const ElfW(Phdr) * segment)
{
    const char *notes = (const char *)(search->base + segment->p_vaddr);
    size_t mask = segment->p_align == 8 ? 7 : 3;
    for (uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *head = (const void *)(notes + at);
        uint64_t content = (at + sizeof *head + head->n_namesz + mask) & ~(uint64_t)mask;
        if (content + head->n_descsz > segment->p_memsz)
            return;
        if (head->n_type == NT_GNU_BUILD_ID && head->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(head + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            search->build_id = notes + content;
            search->build_id_size = head->n_descsz;
        }
        at = (content + head->n_descsz + mask) & ~(uint64_t)mask;
    }
}

static bool is_mapped(const struct dl_phdr_info *info, uintptr_t address)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - info->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    }
    return false;
}

static int match(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    if (!is_mapped(info, search->address))
        return 0;
    search->base = info->dlpi_addr;
    search->name = info->dlpi_name;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE && is_mapped(info, search->base + segment->p_vaddr))
            find_build_id(search, segment);
    }
    return 1;
}

static uint32_t note_module(const struct search *found, uint64_t key)
{
    static uint32_t count;
    char *path = realpath(*found->name ? found->name : "/proc/self/exe", NULL);
    lock_take(LOCK_OBJECTS);
    uint32_t id = (uint32_t)(uintptr_t)table_find(&ids, key);
    if (!id && table_put(&ids, key, (void *)(uintptr_t)(count + 1))) {
        id = ++count;
        struct note note = note_new("module");
        note_number(&note, "id", id);
        note_text(&note, "path", path ? path : found->name);
        note_number(&note, "base", found->base);
        if (found->build_id)
            note_bytes(&note, "build_id", found->build_id, found->build_id_size);
        facts_add(&note);
    }
    lock_drop(LOCK_OBJECTS);
    free(path);
    return id;
}

/* What the search points to stays mapped, since this thread is running the module's code. */
struct stack_module stacks_module_at(uintptr_t address)
{
    struct search found = {.address = address};
    if (!walk(match, &found))
        return (struct stack_module){0};
    uint64_t key = hash_add(hash_text(found.name), found.base);
    if (found.build_id)
        key = hash_add(key, hash_bytes(found.build_id, found.build_id_size));
    uint32_t id = (uint32_t)(uintptr_t)table_find(&ids, key);
    id = id ? id : note_module(&found, key);
    return (struct stack_module){id, id ? found.base : 0};
}

static int read_era(struct dl_phdr_info *info, size_t size, void *era)
{
    (void)size;
    *(uint64_t *)era = info->dlpi_subs;
    return 1;
}

uint64_t stacks_modules_era(void)
{
    uint64_t era = 0;
    walk(read_era, &era);
    return era;
}

void stacks_modules_forget(void)
{
    ids.slots = NULL;
}
