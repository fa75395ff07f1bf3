#include "observe/timing/ptx.h"

#include "support/harness.h"

#include <string.h>

#define HEAD ".version 8.0\n.target sm_80\n.address_size 64\n"
#define KERNEL ".entry k()\n{\nret;\n}\n"

static const char *copy_of(const char *ptx, const char *kernel)
{
    const char *reason;
    char *copy = ptx_copy_kernel(ptx, kernel, &reason);
    ck_assert_msg(copy, "refused: %s", reason);
    return test_keep(copy);
}

static const char *sample(void)
{
    return scratch_read(test_source_path("tests/data/kernels.ptx"), NULL);
}

TEST(a_copy_has_its_own_kernel_the_probe_and_no_other)
{
    const char *copy = copy_of(sample(), "k");
    assert_match_count(copy, "\\.entry ", 2);
    assert_contains(copy, ".entry " PTX_PROBE "(");
    assert_contains(copy, ".visible .entry k(");
    assert_lacks(copy, "k2");
    assert_lacks(copy_of(sample(), "k2"), "k_count");
}

TEST(our_argument_comes_last_and_has_the_size_of_its_struct)
{
    const char *ours = test_format("\\.param \\.align 4 \\.b8 ocltrace_argument\\[%zu\\]\\s*\\)",
                                   sizeof(struct ptx_argument));
    assert_matches(copy_of(sample(), "k"),
                   test_format("k_count\\s*,\\s*%s\\s*\\.reqntid 64", ours));
    assert_matches(copy_of(HEAD KERNEL, "k"), test_format("k\\(%s", ours));
    assert_matches(copy_of(HEAD ".entry k( /* none */ ) { ret; }", "k"),
                   test_format("none \\*/ %s", ours));
}

TEST(every_way_out_of_the_kernel_leads_to_the_stamp)
{
    const char *copy = copy_of(sample(), "k");
    assert_contains(copy, "@%p bra $ocltrace_end; /* ret; } */");
    assert_contains(copy, "@!%p bra $ocltrace_end;");
    assert_matches(copy, "\\[%rd\\], retries;\\s*bra \\$ocltrace_end;\\s*\\$ocltrace_end:");
    assert_matches(copy, "\\[result\\], %r;\\s*ret;");
    assert_matches(copy_of(HEAD ".entry k() { membar.gl; }", "k"), "gl;\\s*\\$ocltrace_end:");
}

/* Otherwise each warp of a wide launch writes to the host, which slows the kernel. */
TEST(the_argument_says_whether_a_launch_is_wide)
{
    ck_assert_uint_eq(ptx_argument(0, 1025, false).least_cycles, 1024);
    ck_assert_uint_eq(ptx_argument(0, 1024, true).least_cycles, 1025);
    assert_matches(copy_of(HEAD KERNEL, "k"),
                   test_format("ld.param.u16 (%%\\w+), \\[ocltrace_argument\\+%zu\\];\\s*"
                               "and.b32 %%\\w+, \\1, 1;",
                               offsetof(struct ptx_argument, least_cycles)));
}

TEST(a_launch_is_wide_if_it_has_over_128_warps)
{
    static const uint64_t widest[][2] = {{128, 1}, {2048, 16}, {4096, 32}, {4096, 256}, {1024, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(widest); i++) {
        ck_assert(!ptx_is_wide(widest[i][0], widest[i][1]));
        ck_assert(ptx_is_wide(widest[i][0] + MAX(widest[i][1], 1), widest[i][1]));
    }
}

/* With the clock's own step of 32 ns, writes to the host doubled a kernel's time on an H100. */
TEST(a_wide_launch_writes_to_the_host_at_most_every_8_ns)
{
    const char *copy = copy_of(HEAD KERNEL, "k");
    json_int_t step_ns = match_int(copy, "or.b64 [^;]+, (\\d+);\\s*atom.global.max") + 1;
    json_int_t places = 1 << match_int(copy, "bfi.b32 [^;]+, 5, (\\d);");
    ck_assert_int_ge(step_ns / places, 8);
    ck_assert_int_eq(match_int(copy, "ocltrace_latest\\[(\\d+)\\]"), places * 32);
}

TEST(what_the_kernel_may_use_is_kept)
{
    const char *copy = copy_of(sample(), "k");
    const char *const *part =
        ARGS(".version 8.0\n.target sm_80, texmode_independent\n.address_size 64\n",
             "\"a {strange; name.cl\"", "table[8] = {1, 0, 0, 0, 2, 0, 0, 0};", "__cudart_table[4]",
             "nearest = { filter_mode = nearest };", "tile[64];", ".pragma \"nounroll\";",
             "twice(.param .b32 value);", "add.u32 %r, %r, %r;");
    for (; *part; part++)
        assert_contains(copy, *part);
}

TEST(only_the_kernels_own_attributes_are_kept)
{
    const char *copy = copy_of(sample(), "k");
    assert_match_count(copy, "\\.metadata \\d", 1);
    assert_matches(copy, "\\.metadata 0 \\{[^}]*reqd_work_group_size\\(64,1,1\\)");
}

static const char *const refusals[][2] = {
    {HEAD ".global .align 4 .u32 count;\n" KERNEL, "variables"},
    {HEAD KERNEL ".visible .global .u32 count = 3;\n", "variables"},
    {HEAD ".entry k() { .global .u32 count; ret; }", "variables"},
    {HEAD ".func f() { .global.u32 count; ret; }\n" KERNEL, "variables"},
    {HEAD ".extern .func (.param .b32 r) vprintf(.param .b64 a);\n" KERNEL, "printf"},
    {HEAD ".func f() { exit; }\n" KERNEL, "ends the thread"},
    {"", "not understood"},
    {"\177ELF", "not understood"},
    {HEAD, "not understood"},
    {HEAD ".entry k2() { ret; }", "not understood"},
    {HEAD ".const .u32 n };\n" KERNEL, "not understood"},
    {HEAD ".const .u32 n\n.global .u32 m;\n" KERNEL, "not understood"},
    {HEAD KERNEL KERNEL, "not understood"},
    {HEAD ".entry k();", "not understood"},
    {HEAD ".entry k { ret; }", "not understood"},
    {HEAD KERNEL "/* open", "not understood"},
    {HEAD KERNEL ".pragma \"open;", "not understood"},
    {HEAD KERNEL ".section .debug_info { }", "not understood"},
    {HEAD ".entry k() { .reg .b32 a, ret; }", "not understood"},
    {HEAD ".entry k() { .reg .b32 ret; }", "not understood"},
    {HEAD ".entry k() { mov.u32 a, /* of */ ret; }", "not understood"},
    {HEAD ".entry k() { bra exit; exit: ret; }", "not understood"},
    {HEAD ".entry k() { .reg .b32 %ot_a; ret; }", "not understood"},
    {".version 8.0\n.target sm_80\n.address_size 32\n" KERNEL, "not understood"},
    {".version 8.0\n.target sm_80\n.address_size 64 .global .u32 n;\n" KERNEL, "not understood"},
};

TEST_EACH(a_copy_that_might_differ_is_refused, G_N_ELEMENTS(refusals))
{
    const char *reason;
    ck_assert_ptr_null(ptx_copy_kernel(refusals[_i][0], "k", &reason));
    assert_contains(reason, refusals[_i][1]);
}

TEST(a_copy_is_not_copied_again)
{
    const char *reason;
    ck_assert_ptr_null(ptx_copy_kernel(copy_of(sample(), "k"), "k", &reason));
}

TEST(text_that_ends_inside_the_kernel_is_refused)
{
    const char *whole = sample(), *reason;
    for (size_t length = 0; length <= (size_t)(strstr(whole, "ret.uni;") - whole) + 9; length++) {
        g_autofree char *part = g_strndup(whole, length);
        ck_assert_ptr_null(ptx_copy_kernel(part, "k", &reason));
    }
}
