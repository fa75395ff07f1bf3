#include "observe/timing/ptx.h"

#include "common/programs/ptx_tokens.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define ARGUMENT ".param .align 4 .b8 ocltrace_argument[8]\n"
#define LEAST_CYCLES "ld.param.u16 %ot_b, [ocltrace_argument+6];\n"
#define STAMPS \
    "ld.param.u32 %ot_a, [ocltrace_argument];\nld.param.u16 %ot_c, [ocltrace_argument+4];\n" \
    "mov.b64 %ot_to, {%ot_a, %ot_c};\n"

#define REGISTERS ".reg .b32 %ot_a, %ot_b, %ot_c;\n.reg .b64 %ot_now, %ot_to, %ot_old;\n.reg .pred %ot_p;\n"
#define SUM(of, into) \
    "mov.u32 " into ", " of ".x;\nmov.u32 %ot_c, " of ".y;\nadd.u32 " into ", " into ", %ot_c;\n" \
    "mov.u32 %ot_c, " of ".z;\nadd.u32 " into ", " into ", %ot_c;\n"

/* The first work-item stamps the start. The last work-group is made to look old enough to stamp the
 * end. Every warp runs the lines up to the branch, and each one of them shows in a short kernel. */
static const char prologue[] =
    "\n.reg .b32 %ot_born;\n{\n" REGISTERS
    SUM("%ctaid", "%ot_a") SUM("%nctaid", "%ot_b")
    "sub.u32 %ot_b, %ot_b, 3;\n"
    "setp.eq.u32 %ot_p, %ot_a, %ot_b;\n"
    LEAST_CYCLES
    "mov.u32 %ot_born, %clock;\n"
    "@%ot_p sub.u32 %ot_born, %ot_born, %ot_b;\n"
    "setp.ne.u32 %ot_p, %ot_a, 0;\n"
    "@%ot_p bra.uni $ocltrace_begun;\n"
    SUM("%tid", "%ot_b")
    "setp.ne.u32 %ot_p, %ot_b, 0;\n"
    "@%ot_p bra $ocltrace_begun;\n"
    "mov.u64 %ot_now, %globaltimer;\n"
    STAMPS
    "st.volatile.global.u64 [%ot_to], %ot_now;\n"
    "$ocltrace_begun:\n}\n";

/* One thread of each warp stamps the end. Writes to the host stall the kernel if they come every
 * nanosecond. So in a wide launch, a warp goes on to the host only if it raises the latest time in
 * device memory, which moves in steps of 128 ns. That time has 16 places, a cache line each, since
 * atomics on one line queue up; neighbouring launches use different words of the lines. */
static const char epilogue[] =
    "$ocltrace_end:\n{\n" REGISTERS
    "mov.u32 %ot_a, %clock;\n"
    "sub.u32 %ot_a, %ot_a, %ot_born;\n"
    LEAST_CYCLES
    "setp.lt.u32 %ot_p, %ot_a, %ot_b;\n"
    "@%ot_p ret;\n"
    "mov.u64 %ot_now, %globaltimer;\n"
    "activemask.b32 %ot_a;\n"
    "mov.u32 %ot_b, %lanemask_lt;\n"
    "and.b32 %ot_a, %ot_a, %ot_b;\n"
    "setp.ne.u32 %ot_p, %ot_a, 0;\n"
    "@%ot_p ret;\n"
    LEAST_CYCLES
    "and.b32 %ot_a, %ot_b, 1;\n"
    "setp.eq.u32 %ot_p, %ot_a, 0;\n"
    "@%ot_p bra $ocltrace_store;\n"
    "ld.param.u32 %ot_a, [ocltrace_argument];\n"
    "bfe.u32 %ot_a, %ot_a, 4, 5;\n"
    "mov.u32 %ot_b, %smid;\n"
    "bfi.b32 %ot_a, %ot_b, %ot_a, 5, 4;\n"
    "mov.u64 %ot_to, ocltrace_latest;\n"
    "mad.wide.u32 %ot_to, %ot_a, 8, %ot_to;\n"
    "or.b64 %ot_old, %ot_now, 127;\n"
    "atom.global.max.u64 %ot_old, [%ot_to], %ot_old;\n"
    "setp.ge.u64 %ot_p, %ot_old, %ot_now;\n"
    "@%ot_p ret;\n"
    "$ocltrace_store:\n"
    STAMPS
    "st.volatile.global.u64 [%ot_to+8], %ot_now;\n"
    "ret;\n}\n";

static const char additions[] =
    "\n.global .align 256 .u64 ocltrace_latest[512];\n"
    ".entry " PTX_PROBE "(.param .u64 .ptr .global .align 8 ocltrace_buffer)\n{\n"
    ".reg .b64 %ot_to;\n"
    "ld.param.u64 %ot_to, [ocltrace_buffer];\n"
    "st.global.u64 [%ot_to], %ot_to;\n"
    "ret;\n}\n";
/* clang-format on */

static const char not_understood[] = "its PTX is not understood";

struct rewrite {
    FILE *out;
    const char *kernel;
    bool has_64_bits, is_found;
    const char *reason;
};

/* Each of the functions below takes a statement's first token, and returns its last. */
static struct ptx_token refuse(struct rewrite *rewrite, const char *reason)
{
    rewrite->reason = rewrite->reason ? rewrite->reason : reason;
    return (struct ptx_token){"", 0};
}

static void copy(struct rewrite *rewrite, const char *from, const char *to)
{
    fwrite(from, 1, (size_t)(to - from), rewrite->out);
}

static struct ptx_token keep(struct rewrite *rewrite, struct ptx_token first, struct ptx_token last)
{
    if (!last.length)
        return refuse(rewrite, not_understood);
    copy(rewrite, first.text, last.text + last.length);
    fputc('\n', rewrite->out);
    return last;
}

static bool is_instruction(struct ptx_token token, const char *name)
{
    size_t length = strlen(name);
    return ptx_token_starts(token, name) && (token.length == length || token.text[length] == '.');
}

static const char has_variables[] = "its program has variables at program scope";

/* Inline assembly may declare one inside a body. */
static bool declares_variable(struct ptx_token token)
{
    return is_instruction(token, ".global");
}

/* Every way out of the body now leads through the epilogue. Inline assembly may have a register or
 * a label called `ret`, which is not understood. */
static void write_body(struct rewrite *rewrite, struct ptx_token open, struct ptx_token close)
{
    const char *done = open.text + 1;
    fprintf(rewrite->out, "{%s", prologue);
    for (struct ptx_token at = open, before = open; at.text < close.text;
         before = at, at = ptx_token_after(at)) {
        if (declares_variable(at))
            refuse(rewrite, has_variables);
        if ((is_instruction(at, "ret") || is_instruction(at, "exit")) &&
            ptx_token_is(ptx_token_after(at), ";")) {
            if (strchr(",.", *before.text) || is_instruction(before, "bra") ||
                is_instruction(before, "call"))
                refuse(rewrite, not_understood);
            copy(rewrite, done, at.text);
            fputs("bra $ocltrace_end", rewrite->out);
            done = at.text + at.length;
        }
    }
    copy(rewrite, done, close.text);
    fprintf(rewrite->out, "\n%s}\n", epilogue);
}

/* The other kernels are left out, which shortens the build. */
static struct ptx_token take_entry(struct rewrite *rewrite, struct ptx_token first,
                                   struct ptx_token name)
{
    struct ptx_token list = ptx_token_after(name), body = ptx_token_find(list, "{;");
    struct ptx_token last = ptx_token_body_end(body);
    if (!last.length || !ptx_token_is(list, "("))
        return refuse(rewrite, not_understood);
    if (!ptx_token_is(name, rewrite->kernel))
        return last;
    if (rewrite->is_found || !ptx_token_is(last, "}"))
        return refuse(rewrite, not_understood);
    rewrite->is_found = true;
    struct ptx_token end = ptx_token_closing(list);
    fputs(additions, rewrite->out);
    copy(rewrite, first.text, end.text);
    fputs(ptx_token_after(list).text == end.text ? ARGUMENT : ",\n" ARGUMENT, rewrite->out);
    copy(rewrite, end.text, body.text);
    write_body(rewrite, body, last);
    return last;
}

static struct ptx_token take_function(struct rewrite *rewrite, struct ptx_token first)
{
    struct ptx_token body = ptx_token_find(first, "{;");
    struct ptx_token last = ptx_token_body_end(body);
    if (ptx_token_is(first, ".extern"))
        return refuse(rewrite, "its program calls printf, or another function of the driver's");
    for (struct ptx_token at = body; at.length && at.text < last.text; at = ptx_token_after(at)) {
        if (is_instruction(at, "exit"))
            return refuse(rewrite, "a function of its program ends the thread");
        if (declares_variable(at))
            return refuse(rewrite, has_variables);
    }
    return keep(rewrite, first, last);
}

/* A copy would have variables of its own. Samplers and the compiler's own tables never change. */
static struct ptx_token take_variable(struct rewrite *rewrite, struct ptx_token first,
                                      struct ptx_token space)
{
    struct ptx_token name = space;
    bool is_constant = !ptx_token_is(space, ".global");
    for (; name.length && strchr(".0123456789", *name.text); name = ptx_token_after(name))
        is_constant |= ptx_token_is(name, ".samplerref");
    if (!is_constant && !ptx_token_starts(name, "__cudart_"))
        return refuse(rewrite, has_variables);
    return keep(rewrite, first, ptx_token_find(ptx_token_after(space), ";"));
}

/* Of the driver's notes on kernels, only ours of attributes still holds. */
static struct ptx_token take_metadata(struct rewrite *rewrite, struct ptx_token first)
{
    struct ptx_token open = ptx_token_after(first), last = ptx_token_closing(open);
    if (!ptx_token_is(open, "{") || !last.length)
        return refuse(rewrite, not_understood);
    for (struct ptx_token at = ptx_token_after(open);
         (at = ptx_token_find(at, "{}")).length && at.text < last.text;) {
        struct ptx_token kind = ptx_token_after(at), name = ptx_token_after(ptx_token_after(kind));
        struct ptx_token close = ptx_token_closing(at);
        if (ptx_token_is(kind, "\"cl_kernel_attributes\"") && name.length > 2 &&
            ptx_token_is((struct ptx_token){name.text + 1, name.length - 2}, rewrite->kernel)) {
            fputs(".metadata_section {\n\n.metadata 0 ", rewrite->out);
            keep(rewrite, at, close);
            fputs("\n} // end of .metadata_section\n", rewrite->out);
            break;
        }
        at = ptx_token_after(close);
    }
    return last;
}

static struct ptx_token take_line(struct rewrite *rewrite, struct ptx_token first)
{
    rewrite->has_64_bits |=
        ptx_token_is(first, ".address_size") && ptx_token_is(ptx_token_after(first), "64");
    const char *end = strchrnul(first.text, '\n');
    struct ptx_token last = first;
    for (struct ptx_token at = first; at.length && at.text < end; at = ptx_token_after(at)) {
        if (at.text != first.text && strchr(".;(){}[]", *at.text))
            return refuse(rewrite, not_understood); /* another statement on the same line */
        last = at;
    }
    return keep(rewrite, first, last);
}

static bool is_among(struct ptx_token token, const char *const *words)
{
    while (*words && !ptx_token_is(token, *words))
        words++;
    return *words;
}

#define IS_AMONG(token, ...) is_among(token, (const char *const[]){__VA_ARGS__, NULL})

static struct ptx_token take_statement(struct rewrite *rewrite, struct ptx_token first)
{
    struct ptx_token what = ptx_token_past_linkage(first);
    if (IS_AMONG(first, ".version", ".target", ".address_size", ".file"))
        return take_line(rewrite, first);
    if (ptx_token_is(what, ".entry"))
        return take_entry(rewrite, first, ptx_token_after(what));
    if (ptx_token_is(what, ".func"))
        return take_function(rewrite, first);
    if (IS_AMONG(what, ".global", ".const", ".shared"))
        return take_variable(rewrite, first, what);
    if (ptx_token_is(first, ".pragma"))
        return keep(rewrite, first, ptx_token_find(first, ";"));
    if (ptx_token_is(first, ".metadata_section"))
        return take_metadata(rewrite, first);
    return refuse(rewrite, not_understood);
}

char *ptx_copy_kernel(const char *ptx, const char *kernel, const char **reason)
{
    char *text = NULL;
    size_t size;
    struct rewrite rewrite = {open_memstream(&text, &size), kernel, false, false, NULL};
    *reason = "memory ran out";
    if (!rewrite.out)
        return NULL;
    if (strstr(ptx, "ocltrace_") || strstr(ptx, "%ot_"))
        refuse(&rewrite, not_understood);
    struct ptx_token at = ptx_token_at(ptx);
    while (at.length && !rewrite.reason)
        at = ptx_token_after(take_statement(&rewrite, at));
    if (*at.text || !rewrite.is_found || !rewrite.has_64_bits)
        refuse(&rewrite, not_understood);
    bool is_whole = !ferror(rewrite.out);
    if (fclose(rewrite.out) == 0 && is_whole && !rewrite.reason)
        return text;
    *reason = rewrite.reason ? rewrite.reason : *reason;
    free(text);
    return NULL;
}
