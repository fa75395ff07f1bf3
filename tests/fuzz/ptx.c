/* Copies the kernel `k` of each input, and checks the copy against it token by token. */
#include "observe/timing/ptx.h"
#include "common/programs/ptx_tokens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "the copy must have %s\n", what);
        abort();
    }
}

static bool is_way_out(struct ptx_token at)
{
    return (ptx_token_is(at, "ret") || ptx_token_starts(at, "ret.") || ptx_token_is(at, "exit") ||
            ptx_token_starts(at, "exit.")) &&
           ptx_token_is(ptx_token_after(at), ";");
}

static struct ptx_token next_outside_brackets(struct ptx_token at)
{
    return ptx_token_after(strchr("({[", *at.text) ? ptx_token_closing(at) : at);
}

/* The opening brace of the kernel's body. */
static struct ptx_token find_body(const char *text)
{
    struct ptx_token at = ptx_token_at(text);
    while (at.length && !(ptx_token_is(at, ".entry") && ptx_token_is(ptx_token_after(at), "k")))
        at = next_outside_brackets(at);
    while (at.length && !ptx_token_is(at, "{"))
        at = next_outside_brackets(at);
    require(at.length, "the kernel");
    return at;
}

static void check_module(const char *copy)
{
    int entries = 0, variables = 0;
    struct ptx_token at = ptx_token_at(copy);
    for (; at.length; at = next_outside_brackets(at)) {
        require(!strchr(")}]", *at.text), "no bracket that closes nothing");
        entries += ptx_token_is(at, ".entry");
        struct ptx_token name = at;
        while (ptx_token_is(at, ".global") && name.length && strchr(".0123456789", *name.text) &&
               !ptx_token_is(name, ".samplerref"))
            name = ptx_token_after(name);
        variables += ptx_token_is(at, ".global") && !ptx_token_is(name, ".samplerref") &&
                     !ptx_token_starts(name, "__cudart_");
    }
    require(!*at.text, "no open comment or string");
    require(entries == 2, "the kernel and the probe alone");
    require(variables == 1, "no variable but ours");
}

static void check_body(const char *original, const char *copy)
{
    struct ptx_token from = find_body(original), end = ptx_token_closing(from);
    struct ptx_token to = ptx_token_after(find_body(copy));
    while (to.length && !ptx_token_is(to, "{"))
        to = ptx_token_after(to);
    to = ptx_token_after(ptx_token_closing(to)); /* past the prologue */
    for (from = ptx_token_after(from); from.text < end.text; from = ptx_token_after(from)) {
        if (is_way_out(from)) {
            require(ptx_token_is(to, "bra"), "a branch for each way out");
            to = ptx_token_after(to);
            require(ptx_token_is(to, "$ocltrace_end"), "each such branch go to the stamp");
        } else {
            require(to.length == from.length && memcmp(to.text, from.text, to.length) == 0,
                    "every instruction");
        }
        to = ptx_token_after(to);
    }
    require(ptx_token_is(to, "$ocltrace_end"), "the stamp behind the last instruction");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    const char *reason = NULL;
    char *copy = ptx_copy_kernel(text, "k", &reason);
    require(copy || reason, "a reason if it is refused");
    if (copy) {
        check_module(copy);
        check_body(text, copy);
    }
    free(copy);
    free(text);
    return 0;
}
