#include "model/occupancy.h"

#include "cmd/measure/entry.h"
#include "model/registers.h"
#include "support/harness.h"

static const uint64_t groups[] = {16, 32, 64, 96, 128, 256, 384, 768, 1024};

/* The most work-groups of each of those sizes that an H100 was seen to run at once on one
 * multiprocessor, counted by the kernels themselves. It refused the sizes with 0. */
static const struct {
    uint64_t registers, local_memory, resident[G_N_ELEMENTS(groups)];
} seen[] = {
    {18, 8200, {24, 24, 24, 21, 16, 8, 5, 2, 2}}, {18, 20488, {10, 10, 10, 10, 10, 8, 5, 2, 2}},
    {18, 24004, {9, 9, 9, 9, 9, 8, 5, 2, 2}},     {18, 32776, {6, 6, 6, 6, 6, 6, 5, 2, 2}},
    {18, 46088, {4, 4, 4, 4, 4, 4, 4, 2, 2}},     {32, 8, {32, 32, 32, 21, 16, 8, 5, 2, 2}},
    {38, 8, {32, 32, 24, 16, 12, 6, 4, 2, 1}},    {255, 8, {8, 8, 4, 2, 2, 1, 0, 0, 0}},
};

TEST(as_many_work_groups_fit_as_an_h100_ran)
{
    struct device h100 = {.compute_units = 132, .capability_major = 9};
    for (size_t i = 0; i < G_N_ELEMENTS(seen); i++)
        for (size_t size = 0; size < G_N_ELEMENTS(groups); size++) {
            struct occupancy occupancy =
                occupancy_of(&h100, (struct geometry){groups[size] << 20, groups[size]},
                             (struct needs){seen[i].registers, seen[i].local_memory, true});
            ck_assert_uint_eq(occupancy.groups_per_unit, seen[i].resident[size]);
        }
}

TEST(any_numbers_give_an_occupancy_within_bounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50000; round++) {
        uint64_t n[11];
        for (size_t i = 0; i < G_N_ELEMENTS(n); i++)
            n[i] = (uint64_t)-g_rand_int_range(random, 0, 4) >>
                   g_rand_int_range(random, round % 2 * 50, 64);
        struct device device = {.compute_units = n[0],
                                .capability_major = 9 * (uint64_t)(round % 3 > 0),
                                .unit_local_memory = n[1],
                                .unit_simds = n[2]};
        struct kernel_use use = {.max_work_group = n[3], .preferred_multiple = n[4]};
        struct work_size size = {2, {n[5], round % 5 ? 1 : n[6]}, {n[7], n[8]}};
        struct occupancy occupancy = occupancy_of(&device, occupancy_geometry(&device, &use, &size),
                                                  (struct needs){n[9], n[10], true});
        uint64_t better = occupancy_better_group(&device, &use, &size);
        ck_assert(occupancy.warps <= occupancy.most_warps && occupancy.idle_units <= n[0] &&
                  (!better || size.global[0] % better == 0));
    }
}

TEST(a_kernel_has_only_its_own_part_of_the_log)
{
    static const char log[] =
        "ptxas info    : Compiling entry function 'step2' for 'sm_90a'\n"
        "ptxas         .     456 bytes stack frame, 908 bytes spill stores, 900 bytes spill loads\n"
        "ptxas info    : Used 255 registers, used 1 barriers\n"
        "ptxas info    : Compiling entry function 'cut' for 'sm_90a'\n"
        "ptxas info    : Compiling entry function 'step' for 'sm_90a'\n"
        "ptxas         .     200 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
        "ptxas info    : Used 32 registers, used 1 barriers\n";
    struct registers step = registers_in_log(log, "step"), step2 = registers_in_log(log, "step2");
    ck_assert(step.count == 32 && step.stack_bytes == 200 && step.spill_bytes == 0);
    ck_assert(step2.count == 255 && step2.stack_bytes == 456 && step2.spill_bytes == 908);
    ck_assert_uint_eq(registers_in_log(log, "cut").count, 0);
    ck_assert_uint_eq(registers_in_log(log, "other").count, 0);
}

TEST(a_kernel_is_built_without_the_others)
{
    g_autofree char *alone = entry_alone(".func help()\n{\n}\n"
                                         ".entry step2(\n .param .u64 p\n)\n{\n{ // }\n}\nret;\n}\n"
                                         ".visible .entry step(\n)\n{\nret;\n}\n"
                                         ".entry /* { */ declared();\n"
                                         ".metadata_section {\n.metadata 0 {\n\"step2\"\n}\n}\n"
                                         ".entry ste()\n{ // cut",
                                         "step");
    ck_assert_str_eq(alone, ".func help()\n{\n}\n\n.visible .entry step(\n)\n{\nret;\n}\n\n\n");
}
