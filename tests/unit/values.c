#include "support/harness.h"
#include "values/compare.h"
#include "values/traits.h"
#include "values/typedefs.h"
#include "values/variation.h"

#include <float.h>
#include <math.h>

static struct definitions *read_source(const char *source, const char *options)
{
    return test_keep(
        definitions_of(&(struct build_spec){.code = (char *)source, .options = (char *)options}));
}

static const char types[] =
    "typedef float real;\n"
    "typedef double4 mixed4;\n"
    "#define PAIR \\\n float2\n"
    "typedef PAIR real2;\n"
    "typedef unsigned long long_t;\n"
    "typedef unsigned u32;\n"
    "typedef T given;\n"
    "typedef struct { real x, y; float4 rest[2]; } __attribute__((packed)) atom;\n"
    "struct box { atom low, high; };\n"
    "typedef struct { float x; int id; } tagged;\n"
    "typedef struct { global float *next; } link;\n"
    "typedef loop loop;\n"
    "#ifdef WIDE\ntypedef float4 agreed; typedef double either;\n"
    "#else\ntypedef float agreed; typedef float either;\n#endif\n"
    "// typedef int real;\n";

static const struct {
    const char *declaration, *element;
} declarations[] = {
    {"real*", "float"},       {"mixed4*", "double"}, {"real2*", "float"}, {"long_t*", "ulong"},
    {"u32*", "uint"},         {"given*", "short"},   {"atom*", "float"},  {"agreed*", "float"},
    {"struct box*", "float"}, {"uchar4*", "uchar"},  {"tagged*", NULL},   {"link*", NULL},
    {"loop*", NULL},          {"either*", NULL},     {"void*", NULL},     {"", NULL},
};

TEST(a_type_is_known_only_if_the_text_leaves_no_doubt)
{
    struct typedefs typedefs = {.definitions = read_source(types, "-O2 -D T=short8")};
    for (size_t i = 0; i < G_N_ELEMENTS(declarations); i++) {
        const struct element_type *type = typedefs_resolve(&typedefs, declarations[i].declaration);
        ck_assert_msg(g_strcmp0(type ? type->name : NULL, declarations[i].element) == 0, "%s is %s",
                      declarations[i].declaration, type ? type->name : "unknown");
    }
    typedefs_clear(&typedefs);
}

TEST(a_quoted_macro_among_the_options_is_read_whole)
{
    struct typedefs typedefs = {.definitions =
                                    read_source("typedef T a; typedef U b;",
                                                "-DT=\"unsigned short\" -D \"U=unsigned char\"")};
    ck_assert_ptr_eq(typedefs_resolve(&typedefs, "a*"), elements_of_declaration("ushort"));
    ck_assert_ptr_eq(typedefs_resolve(&typedefs, "b*"), elements_of_declaration("uchar"));
    typedefs_clear(&typedefs);
}

TEST(a_kernel_has_the_traits_of_what_it_reaches)
{
    struct definitions *all = read_source("#define ADD(p) atomic_inc(p)\n"
                                          "#define CALL(a) at##a\n"
                                          "void count(global int *p) { ADD(p); }\n"
                                          "kernel void counts(global int *p) { count(p); }\n"
                                          "kernel void pastes(global int *p) { CALL(om_inc)(p); }\n"
                                          "kernel void plain(global int *p) { /* NAN */ *p = 1; }\n"
                                          "kernel void far(global float *p) { *p = INFINITY; }\n",
                                          NULL);
    ck_assert_uint_eq(traits_of(all, "counts"), TRAIT_ATOMICS);
    ck_assert_uint_eq(traits_of(all, "plain"), 0);
    ck_assert_uint_eq(traits_of(all, "far"), TRAIT_INFINITY | TRAIT_FLOATS);
    ck_assert(traits_of(all, "pastes") & TRAIT_ATOMICS);
    ck_assert(traits_of(all, "made_by_a_macro") & TRAIT_ATOMICS);
}

TEST(rounding_is_measured_against_the_usual_magnitude)
{
    const struct element_type *type = elements_of_declaration("float");
    float expected[] = {100, 1e-7F, FLT_MAX, 90, FLT_MAX, FLT_MAX, 80, NAN};
    float got[] = {100.01F, -1e-6F, FLT_MAX, 91, FLT_MAX, FLT_MAX, INFINITY, -NAN};
    struct tolerance rounding = comparison_rounding(type, 0, expected, sizeof expected);
    struct comparison comparison = {type, .tolerance = &rounding};
    comparison_add(&comparison, expected, got, 400, sizeof got);
    ck_assert_uint_eq(comparison.inexact, 5);
    ck_assert_uint_eq(comparison.wrong, 2);
    ck_assert_uint_eq(comparison.not_finite, 1);
    ck_assert_uint_eq(comparison.first[0].element, 103);
}

#define VARIATION(type, a, ...)                                                           \
    variation_of(elements_of_declaration(#type), a, (type[G_N_ELEMENTS(a)]){__VA_ARGS__}, \
                 sizeof a, 100)

TEST(order_and_rounding_are_told_from_other_values)
{
    float sums[] = {1, 2, 3, 4};
    ck_assert_int_eq(VARIATION(float, sums, 1, 2, 3, 4), VARIATION_NONE);
    ck_assert_int_eq(VARIATION(float, sums, 1, 2.000001F, 3, 4), VARIATION_ROUNDING);
    ck_assert_int_eq(VARIATION(float, sums, 3, 2, 4, 1), VARIATION_ORDER);
    ck_assert_int_eq(VARIATION(float, sums, 3, 2, 9, 1), VARIATION_PARTLY_ORDER);
    ck_assert_int_eq(VARIATION(float, sums, 1, 2, 7, 8), VARIATION_VALUES);
    int offsets[] = {0, 5, 12};
    ck_assert_int_eq(VARIATION(int, offsets, 7, 0, 20), VARIATION_PARTLY_ORDER);
    ck_assert_int_eq(VARIATION(int, offsets, 0, 5, 11), VARIATION_VALUES);
    ck_assert_int_eq(VARIATION(int, offsets, 700, 800, 12), VARIATION_VALUES);
}
