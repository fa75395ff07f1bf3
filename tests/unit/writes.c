/* Whether a kernel's `const` may be taken at its word. */
#include "model/source/writes.h"
#include "support/harness.h"

static const struct {
    const char *before, *body;
    bool may_write;
} cases[] = {
    {"", "((global int *)p)[0] = 1;", true},
    {"", "*(global int *)&p[1] += 1;", true},
    {"", "(*(global int2 *)(p + 2)).x++;", true},
    {"", "--*(global int *)p;", true},
    {"", "if (n) *(global int *)(ulong)p = 1;", true},
    {"", "global int *q = p; q[n] = 1;", true},
    {"", "global int *q; q = n ? out : p + 1; *q++ = 1;", true},
    {"", "global int *q, *r; r = q = p; if (n) *r = 1;", true},
    {"", "for (global int *q = p; q < p + n; q++) *q = 0;", true},
    {"", "ulong a = (ulong)p; *(global int *)(a + 4) = 1;", true},
    {"", "union { global const int *c; global int *w; } u = {p}; *u.w = 1;", true},
    {"", "both u; u.c = p; *u.w = 1;", true},
    {"", "global int *all[2]; all[0] = p; *all[0] = 1;", true},
    {"", "global int **at = &p; **at = 1;", true},
    {"", "atomic_inc(p);", true},
    {"", "vstore2((int2)(0), 0, p);", true},
    {"", "out[0] = fract(1.5f, &p[1]);", true},
    {"", "async_work_group_copy(p, scratch, 4, 0);", true},
    {"", "defined_elsewhere(p);", true},
    {"typedef global int *ints;", "((ints)p)[0] = 1;", true},
    {"typedef struct { int a[2]; } s;", "global int *q = ((global const s *)p)->a; *q = 1;", true},
    {"void set(int x, global int *q) { *q = x; }", "set(1, p + n);", true},
    {"global int *same(global const int *q) { return q; }", "same(p)[0] = 1;", true},
    {"void get(global int **to, global int *q) { *to = q; }", "get(&out, p);", true},
    {"global int *kept;", "kept = p;", true},
    {"#define AT(q) ((global int *)(q))[0]", "AT(p) = 1;", true},
    {"#define CELL ((global int *)p)[0]", "CELL = 1;", true},
    {"#define SET(x) *(global int *)&(x) = 1", "SET(p[0]);", true},
    {"#define ROW global int *q = p", "ROW; *q = 1;", true},
    {"#define STORE(n) vstore##n", "STORE(2)((int2)(0), 0, p);", true},
    {"#define STORE vstore2", "STORE((int2)(0), 0, p);", true},
    {"#if A\nvoid f(global int *q) {}\n#else\nvoid f(global int *q) { *q = 1; }\n#endif", "f(p);",
     true},
    {"", "global const int *q = p; ((global int *)q)[0] = 1;", true},
    {"", "atomic_inc((volatile global int *)p);", true},
    {"", "global const int2 *q = (global const int2 *)p; out[0] = q->x;", false},
    {"", "*(global int *)(out + p[0]) = n * (n * n);", false},
    {"#define AT(q) ((global int *)(q))[0]", "AT(out) = p[0];", false},
    {"", "out[0] = p[0] * *p + (p + 1)[n] - *(p + 2) & p[1];", false},
    {"", "out[p[0]] = max(p[1], n); out[p[2]]++;", false},
    {"", "int x = p[0]; x++; int a[] = {p[0], p[1]}; a[0] = x;", false},
    {"", "if (p) out[0] = p != 0 ? p[0] : 0;", false},
    {"", "p += n; p++; p = p + 1; out[0] = *p++;", false},
    {"", "global const int *q = &p[n]; out[0] = q[1];", false},
    {"", "for (global const int *q = p; q < p + n; q++) *out += *q;", false},
    {"", "out[0] = ((global int2 *)p)[1].x + vload2(0, p + 2).y;", false},
    {"", "vstore2(vload2(0, (global int *)p), 0, out);", false},
    {"", "async_work_group_copy(scratch, p, 4, 0);", false},
    {"", "global int *q = out + p[0]; *q = 1;", false},
    {"void put(global int *p, global const int *q) { *p = *q; }", "put(out, p);", false},
    {"#define IN(i) p[i]", "out[0] = IN(1) + IN(2);", false},
    {"#define COPY(to, from) (to)[0] = (from)[0]", "COPY(out, p);", false},
    {"#define SET(p) *p = 1", "SET(out);", false},
    {"kernel void other(global int *p) { *p = 1; }", "out[0] = *p;", false},
};

static bool may_write(const char *source)
{
    struct definitions *all =
        test_keep(definitions_of(&(struct build_spec){.code = (char *)source}));
    return writes_may_go_through(all, "k", "p");
}

TEST_EACH(a_pointer_is_followed_to_any_store, G_N_ELEMENTS(cases))
{
    const char *source =
        test_format("%s\nkernel void k(global const int *p, global int *out, int n) { %s }",
                    cases[_i].before, cases[_i].body);
    ck_assert_msg(may_write(source) == cases[_i].may_write, "%s", source);
}

TEST(a_kernel_that_the_text_does_not_show_may_write)
{
    ck_assert(may_write("#define MAKE(name) kernel void name(global const int *p) {}\nMAKE(k)"));
}

/* A trace may come from a stranger. */
TEST(any_text_gets_an_answer)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        size_t pick = (size_t)g_rand_int_range(random, 0, G_N_ELEMENTS(cases));
        g_autofree char *source = g_strdup_printf("%s\nkernel void k(int *p) { %s *p = 1; }",
                                                  cases[pick].before, cases[pick].body);
        static const char signs[] = "()[]{}*&=,;.p ";
        source[g_rand_int_range(random, 0, (gint32)strlen(source))] =
            signs[g_rand_int_range(random, 0, sizeof signs - 1)];
        bool answer = may_write(source);
        ck_assert(answer || !strstr(source, "; *p = 1; }") ||
                  !strstr(source, "\nkernel void k(int *p) { "));
    }
}
