# `bench` is run by hand; docs/performance.md explains it. It is never a test.
file(GLOB sources CONFIGURE_DEPENDS workload/*.c)
add_executable(bench_workload ${sources})
target_link_libraries(bench_workload PRIVATE test_rig)

add_executable(bench_yardstick yardstick.c)
target_include_directories(bench_yardstick PRIVATE ${PROJECT_SOURCE_DIR}/layer)

add_executable(bench main.c measure.c overhead.c reading.c sampling.c soak.c
               ../support/soak_counts.c)
target_include_directories(bench PRIVATE ..)
target_link_libraries(bench PRIVATE PkgConfig::TEST_LIBRARIES m)
add_dependencies(bench bench_workload bench_yardstick program_soak program_hardships fake_icd
                 ocltrace ocltrace_layer)
