/* Under -X perf, Python calls each function through a trampoline that has no unwind tables. Where
 * code does nothing after a call but undo its own frame and return, that shows how to unwind it. So
 * the linker sends the private unwinder's search for tables here, and it gets those of a model. */
#include "os/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_bases {
    void *text, *data;
    const void *function;
};

typedef const void *tables_finder(const void *address, struct table_bases *bases);
tables_finder libgcc_find_tables __asm__("__real__Unwind_Find_FDE");
tables_finder trampolines_find_tables __asm__("__wrap__Unwind_Find_FDE");

#ifdef __x86_64__
#define MODEL(name, rules)                                                    \
    extern INTERNAL const char name[];                                        \
    __asm__(".pushsection .text; .globl " #name "; .hidden " #name "; " #name \
            ": .cfi_startproc; " rules "; ud2; .cfi_endproc; .popsection")

MODEL(trampolines_padded, ".cfi_def_cfa_offset 16");
MODEL(trampolines_linked, ".cfi_def_cfa_offset 16; .cfi_offset %rbp, -16");

/* It reads no further than the first byte that differs, and so stays within an instruction. */
static bool code_is(const uint8_t *code, const char *bytes)
{
    while (*bytes && *code == (uint8_t)*bytes) {
        code++;
        bytes++;
    }
    return !*bytes;
}

static const void *model_for(const uint8_t *after_call)
{
    if (after_call[-1] != 0xd1) /* the end of call *%rcx */
        return NULL;
    if (code_is(after_call, "\x48\x83\xc4\x08\xc3")) /* add $8, %rsp; ret */
        return trampolines_padded;
    if (code_is(after_call, "\x5d\xc3")) /* pop %rbp; ret */
        return trampolines_linked;
    return NULL;
}
#else
static const void *model_for(const uint8_t *after_call)
{
    (void)after_call;
    return NULL;
}
#endif

/* `address` is the last byte of a call, unless a signal interrupted the frame. */
__attribute__((used)) const void *trampolines_find_tables(const void *address,
                                                          struct table_bases *bases)
{
    const void *tables = libgcc_find_tables(address, bases);
    const void *model = tables ? NULL : model_for((const uint8_t *)address + 1);
    if (!model)
        return tables;
    tables = libgcc_find_tables(model, bases);
    bases->function = address;
    return tables;
}
