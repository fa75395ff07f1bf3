/* Whether a kernel may write through a parameter that it declares const. */
#include "model/source/casts.h"
#include "model/source/parameters.h"
#include "support/harness.h"

static const struct {
    const char *before, *body;
    bool may_write;
} cases[] = {
    {"", "((global int *)p)[0] = 1;", true},
    {"", "*(global int *)&p[1] += 1;", true},
    {"", "(*(__global int2 *)(p + 2)).x++;", true},
    {"", "global int *q = (global int *)p; *q = 1;", true},
    {"", "atomic_inc((volatile global int *)p);", true},
    {"", "if (n) *(global int *)(ulong)p = 1;", true},
    {"", "global const int *q = p; ((global int *)q)[0] = 1;", true},
    {"void set(global const int *q) { *(global int *)q = 1; }", "set(p);", true},
    {"#define AT(q) ((global int *)(q))[0]", "AT(p) = 1;", true},
    {"#define CELL ((global int *)p)[0]", "CELL = 1;", true},
    {"", "out[0] = ((global int2 *)p)[1].x + *(global int *)(p + 1);", false},
    {"", "out[0] = vload2(0, (global int *)p).x;", false},
    {"", "global const int2 *q = (global const int2 *)p; out[0] = q->x;", false},
    {"int get(global const int *);", "*(global int *)(out + p[0]) = get(p) * (n * n);", false},
    {"#define AT(q) ((global int *)(q))[0]", "AT(out) = p[0];", false},
    {"kernel void other(global char *q) { *(global int *)q = 1; }", "out[0] = get(p);", false},
    {"", "out[sizeof(global int *)] = get(p);", false},
};

TEST_EACH(const_is_trusted_unless_it_is_cast_away, G_N_ELEMENTS(cases))
{
    const char *source =
        test_format("%s\nkernel void k(global const int *p, global int *out, int n) { %s }",
                    cases[_i].before, cases[_i].body);
    g_autoptr(GArray) tokens = tokens_of(source);
    g_autofree struct parameters *all =
        parameters_of(tokens, "k", casts_are_outside_kernels(source));
    ck_assert_msg(all->at[0].may_write == cases[_i].may_write, "%s", source);
}
