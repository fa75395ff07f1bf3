/* What a selector matches. */
#include "support/harness.h"

#include "common/api/opencl.h"
#include "common/settings/selector.h"

static const struct selector_device core2 = {CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_DEFAULT, 0, 1,
                                             "  Intel(R) Core(TM)2 Duo CPU     P8700  @ 2.53GHz",
                                             "AMD Accelerated Parallel Processing"};
static const struct selector_device pipe_gpu = {
    CL_DEVICE_TYPE_GPU, 10, 2, "llvmpipe (LLVM 15.0.6, 256 bits)", "OpenCL 0.1 CPU Only Platform"};

TEST(selectors_match_as_people_type_them)
{
    static const struct {
        const char *selector;
        bool core2, pipe_gpu;
    } cases[] = {
        {"cpu", true, false}, /* a type is never part of a name */
        {" GPU\r\n", false, true},    {"accelerator", false, false},
        {"accelerated", true, false}, {"0.1", true, false}, /* nor is an id */
        {"10.2", false, true},        {"1.0", false, false},
        {"0.1, 10.2", true, true},    {"accelerator,gpu,", false, true},
        {"15.0.6, 256", false, true}, {"cpu p8700", true, false},
        {"cpu only", false, true},    {"duo  cpu\t", true, false},
        {"2.53ghz", true, false},     {"2.53GHz and more", false, false},
        {"duocpu", false, false},     {"18446744073709551616.1", false, false},
        {" ", false, false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *selector = cases[i].selector;
        ck_assert_msg(selector_matches(selector, &core2) == cases[i].core2, "%s", selector);
        ck_assert_msg(selector_matches(selector, &pipe_gpu) == cases[i].pipe_gpu, "%s", selector);
    }
}

TEST(hiding_beats_choosing)
{
    ck_assert(selector_offers(NULL, NULL, &core2));
    ck_assert(selector_offers("amd", "gpu", &core2));
    ck_assert(!selector_offers("amd", "0.1", &core2));
    ck_assert(!selector_offers("gpu", NULL, &core2));
    ck_assert(!selector_matches("amd", &(struct selector_device){0}));
}
