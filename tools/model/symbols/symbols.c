#include "model/symbols/symbols.h"

#include "output/demangle.h"
#include "trace/containers.h"
#include "trace/string_hash.h"

#include <dwarf.h>
#include <gelf.h>

/* The code of a function, or of a unit of debug data. */
struct range {
    uint64_t start, end;
    const char *name;
    Dwarf_Off unit;
};

static const struct range *find_range(const GArray *ranges, uint64_t address)
{
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(ranges, struct range, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct range *range = low ? &g_array_index(ranges, struct range, low - 1) : NULL;
    return range && address < range->end ? range : NULL;
}

static void add_functions(GArray *functions, Elf *elf)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
            struct range range = {symbol.st_value, symbol.st_value + symbol.st_size,
                                  elf_strptr(elf, header.sh_link, symbol.st_name), 0};
            if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size && range.name)
                g_array_append_val(functions, range);
        }
    }
}

/* Clang writes no index of addresses, so the units are asked one by one. Asking for no second
 * entry keeps libdw from opening the split files that a unit names. */
static void add_units(GArray *units, Dwarf *dwarf)
{
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);) {
        Dwarf_Addr base, start, end;
        for (ptrdiff_t at = 0;
             unit.addr && (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;) {
            struct range range = {start, end, NULL, dwarf_dieoffset(&unit)};
            if (start && start < end) /* the linker moves the code that it drops to 0 */
                g_array_append_val(units, range);
        }
    }
}

struct symbols *symbols_open(const char *path, const char *build_id)
{
    struct symbols *symbols = g_new(struct symbols, 1);
    binary_open(&symbols->binary, path, build_id);
    symbols->functions = g_array_new(FALSE, FALSE, sizeof(struct range));
    symbols->units = g_array_new(FALSE, FALSE, sizeof(struct range));
    add_functions(symbols->functions, symbols->binary.elf);
    add_functions(symbols->functions, symbols->binary.debug_elf);
    add_units(symbols->units, symbols->binary.dwarf);
    g_array_sort(symbols->functions, order_numbers);
    g_array_sort(symbols->units, order_numbers);
    return symbols;
}

void symbols_close(struct symbols *symbols)
{
    g_array_unref(symbols->functions);
    g_array_unref(symbols->units);
    binary_close(&symbols->binary);
    g_free(symbols);
}

/* Leaves out a C++ function's parameters, and a symbol's version. */
static const char *readable_name(const char *name)
{
    if (!name)
        return NULL;
    g_autofree char *bare = g_strndup(name, strcspn(name, "@"));
    return demangle_function(bare);
}

static const char *name_of(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *name =
        dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    return readable_name(name ? name : dwarf_diename(function));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(entry, name, &attribute), &number);
    return number;
}

static void move_to_caller(struct frame *frame, Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files;
    bool has_files = dwarf_getsrcfiles(unit, &files, NULL) == 0;
    frame->file = string_intern(
        has_files ? dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL) : NULL);
    frame->line = (unsigned)number_of(inlined, DW_AT_call_line);
}

/* Appends the inlined functions, and leaves `frame` as the one that holds them. */
static void add_inlined(Dwarf_Die *unit, uint64_t address, struct frame *frame, GArray *frames)
{
    g_autofree Dwarf_Die *logical = NULL;
    g_autofree Dwarf_Die *scopes = NULL;
    int count =
        dwarf_getscopes(unit, address, &logical) > 0 ? dwarf_getscopes_die(logical, &scopes) : 0;
    for (int i = 0; i < count; i++) {
        int tag = dwarf_tag(&scopes[i]);
        if (tag == DW_TAG_subprogram) {
            frame->function = name_of(&scopes[i]);
            return;
        }
        if (tag == DW_TAG_inlined_subroutine) {
            struct frame inlined = *frame;
            inlined.function = name_of(&scopes[i]);
            g_array_append_val(frames, inlined);
            move_to_caller(frame, unit, &scopes[i]);
        }
    }
}

void symbols_resolve(struct symbols *symbols, struct frame frame, GArray *frames)
{
    uint64_t call = frame.offset - 1;
    const struct range *range = find_range(symbols->units, call);
    Dwarf_Die unit;
    if (range && dwarf_offdie(symbols->binary.dwarf, range->unit, &unit)) {
        Dwarf_Line *row = dwarf_getsrc_die(&unit, call);
        int line;
        if (row && dwarf_lineno(row, &line) == 0) {
            frame.file = string_intern(dwarf_linesrc(row, NULL, NULL));
            frame.line = (unsigned)line;
        }
        add_inlined(&unit, call, &frame, frames);
    }
    if (!frame.function && (range = find_range(symbols->functions, call)))
        frame.function = readable_name(range->name);
    g_array_append_val(frames, frame);
}
