#include "os/symbols.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if UINTPTR_MAX == UINT32_MAX
typedef Elf32_Rel relocation;
enum {
    RELOCATIONS = DT_REL,
    RELOCATIONS_SIZE = DT_RELSZ,
    RELATIVE_COUNT = DT_RELCOUNT,
    SYMBOL_SHIFT = 8
};
#else
typedef Elf64_Rela relocation;
enum {
    RELOCATIONS = DT_RELA,
    RELOCATIONS_SIZE = DT_RELASZ,
    RELATIVE_COUNT = DT_RELACOUNT,
    SYMBOL_SHIFT = 32
};
#endif

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uintptr_t filter[];
};

static uintptr_t dynamic_value(const struct module *module, int tag)
{
    for (const ElfW(Dyn) *entry = module->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The dynamic linker adds the bias to these only where the section is writable. */
static const void *dynamic_table(const struct module *module, int tag)
{
    uintptr_t value = dynamic_value(module, tag);
    return (const void *)(value && value < module->start ? value + module->bias : value);
}

static bool is_definition(const struct module *module, size_t index, const char *name)
{
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    return symbols[index].st_shndx != SHN_UNDEF &&
           strcmp(names + symbols[index].st_name, name) == 0;
}

/* A bucket holds the first of a run of symbols, whose last has the low bit of its hash set. */
static bool is_hashed(const struct module *module, const struct gnu_hash *table, const char *name)
{
    const uint32_t *buckets = (const uint32_t *)&table->filter[table->filter_words];
    const uint32_t *hashes = &buckets[table->bucket_count];
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (uint8_t)*at;
    uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : STN_UNDEF;
    for (; index != STN_UNDEF; index++) {
        if (is_definition(module, index, name))
            return true;
        if (hashes[index - table->first_symbol] & 1)
            break;
    }
    return false;
}

bool symbols_defines(const struct module *module, const char *name)
{
    const struct gnu_hash *table = dynamic_table(module, DT_GNU_HASH);
    if (table)
        return is_hashed(module, table, name);
    const uint32_t *old_table = dynamic_table(module, DT_HASH);
    for (size_t index = 0, count = old_table ? old_table[1] : 0; index < count; index++)
        if (is_definition(module, index, name))
            return true;
    return false;
}

bool symbols_search(const char *name, size_t place, struct module *found)
{
    for (; modules_in_place(place, found); place++)
        if (!modules_is_ours((const void *)found->start) && symbols_defines(found, name))
            return true;
    return false;
}

/* The relocations that name no symbol, which are most, come first. */
static void scan(const struct module *module, bool calls, reference_visitor *visit, void *argument)
{
    const relocation *relocations = dynamic_table(module, calls ? DT_JMPREL : RELOCATIONS);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    size_t count =
        dynamic_value(module, calls ? DT_PLTRELSZ : RELOCATIONS_SIZE) / sizeof *relocations;
    if (!relocations || !symbols || !names)
        return;
    for (size_t i = calls ? 0 : dynamic_value(module, RELATIVE_COUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[relocations[i].r_info >> SYMBOL_SHIFT];
        uintptr_t slot = module->bias + relocations[i].r_offset;
        if (symbol == symbols || slot % sizeof(void *))
            continue;
        uintptr_t definition = symbol->st_shndx == SHN_UNDEF ? 0 : module->bias + symbol->st_value;
        visit(&(struct reference){names + symbol->st_name, (void **)slot, (void *)definition,
                                  ELF32_ST_BIND(symbol->st_info) == STB_WEAK, calls},
              argument);
    }
}

void symbols_each_reference(const struct module *module, reference_visitor *visit, void *argument)
{
    scan(module, false, visit, argument);
    scan(module, true, visit, argument);
}

/* The dynamic linker seals the pages of PT_GNU_RELRO, but not one that it shares with what follows.
 */
void symbols_redirect(const struct module *module, const struct reference *reference, void *target)
{
    uintptr_t size = (uintptr_t)getpagesize(), slot = (uintptr_t)reference->slot;
    uintptr_t page = slot - slot % size;
    bool is_data = false, is_sealed = false;
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *header = &module->segments[i];
        uintptr_t start = module->bias + header->p_vaddr, end = start + header->p_memsz;
        is_data |=
            header->p_type == PT_LOAD && header->p_flags & PF_W && slot >= start && slot < end;
        is_sealed |= header->p_type == PT_GNU_RELRO && page + size > start && page + size <= end;
    }
    if (!is_data || (is_sealed && mprotect((void *)page, size, PROT_READ | PROT_WRITE) != 0))
        return;
    *reference->slot = target;
    if (is_sealed)
        mprotect((void *)page, size, PROT_READ);
}

static void note_preempted(const struct reference *reference, void *own)
{
    if (!reference->definition || strncmp(reference->name, "cl", 2) != 0)
        return;
    enum call_id id = api_find(reference->name);
    if (id < (enum call_id)CALL_CORE_COUNT)
        ((void **)own)[id] = reference->definition;
}

void symbols_find_preempted(const struct module *module, void *own[CALL_CORE_COUNT])
{
    symbols_each_reference(module, note_preempted, own);
}

static const void *find_build_id(const struct module *module, const ElfW(Phdr) * segment,
                                 size_t *size)
{
    const char *notes = (const char *)(module->bias + segment->p_vaddr);
    size_t mask = segment->p_align == 8 ? 7 : 3;
    for (uint64_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *head = (const void *)(notes + at);
        uint64_t content = (at + sizeof *head + head->n_namesz + mask) & ~(uint64_t)mask;
        if (content + head->n_descsz > segment->p_memsz)
            return NULL;
        *size = head->n_descsz;
        if (head->n_type == NT_GNU_BUILD_ID && head->n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(head + 1, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return notes + content;
        at = (content + head->n_descsz + mask) & ~(uint64_t)mask;
    }
    return NULL;
}

const void *symbols_build_id(const struct module *module, size_t *size)
{
    const void *found = NULL;
    for (size_t i = 0; i < module->segment_count && !found; i++)
        if (module->segments[i].p_type == PT_NOTE &&
            modules_contains(module, (const void *)(module->bias + module->segments[i].p_vaddr)))
            found = find_build_id(module, &module->segments[i], size);
    return found;
}
