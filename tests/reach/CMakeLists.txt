# The ways into a program. Each NAME.c here is the test reach_NAME.
add_subdirectory(fixtures)
add_dependencies(test_fixtures reach_fixtures)

add_library(reach_support STATIC reach.c)
target_link_libraries(reach_support PUBLIC test_support ocltrace_reader)
target_compile_definitions(reach_support PUBLIC OPENCL_LOADER="${OPENCL_LOADER}")
add_dependencies(reach_support test_fixtures)

foreach(name checkers dlsym footprint loaders pointers references)
  add_check_test(reach_${name} ${name}.c)
  target_link_libraries(reach_${name} PRIVATE reach_support)
  set_property(TEST reach_${name} PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endforeach()

# The library, with its dlsym as a Debug build compiles it.
set(layer ${PROJECT_SOURCE_DIR}/layer)
add_library(reach_unoptimised MODULE ${layer}/entry/dlsym.c ${layer}/os/modules.c
  "$<FILTER:$<TARGET_OBJECTS:ocltrace_layer>,EXCLUDE,/(entry/dlsym|os/modules)\\.c>")
target_include_directories(reach_unoptimised PRIVATE ${layer})
target_compile_options(reach_unoptimised PRIVATE -O0 -fvisibility=hidden)
target_link_libraries(reach_unoptimised PRIVATE ocltrace_common old_glibc)
target_link_options(reach_unoptimised PRIVATE $<TARGET_PROPERTY:ocltrace_layer,LINK_OPTIONS>)
add_dependencies(reach_dlsym reach_unoptimised)
add_dependencies(reach_checkers program_checked)
if(NOT OCLTRACE_SANITIZE)
  foreach(sanitizer thread address)
    add_opencl_program(checked_${sanitizer} ../programs/checked.c)
    target_compile_options(program_checked_${sanitizer} PRIVATE -fsanitize=${sanitizer})
    target_link_options(program_checked_${sanitizer} PRIVATE -fsanitize=${sanitizer})
    add_dependencies(reach_checkers program_checked_${sanitizer})
  endforeach()
  add_library(reach_handoff_alone MODULE fixtures/handoff.c)
  add_library(reach_handoff_inside MODULE fixtures/handoff.c $<TARGET_OBJECTS:ocltrace_layer>)
  target_link_libraries(reach_handoff_inside PRIVATE ocltrace_common old_glibc)
  target_link_options(reach_handoff_inside PRIVATE $<TARGET_PROPERTY:ocltrace_layer,LINK_OPTIONS>)
  add_dependencies(reach_checkers reach_handoff_alone reach_handoff_inside)
endif()
add_dependencies(reach_footprint program_footprint)
add_dependencies(reach_pointers program_pointers)

# .ci/checks/aarch64 runs this test too, on what it has built.
add_executable(reach_foreign foreign.c)
set_target_properties(reach_foreign PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR})
target_link_libraries(reach_foreign PRIVATE reach_support)

if(TARGET ocltrace_layer_32bit)
  get_target_property(toolchain ocltrace_layer_32bit TOOLCHAIN)
  include(ExternalProject)
  ExternalProject_Add(reach_fixtures_32bit
    SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/fixtures PREFIX 32bit BUILD_ALWAYS ON LOG_CONFIGURE ON
    BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/i686 LOG_OUTPUT_ON_FAILURE ON
    CMAKE_ARGS ${toolchain} -DCMAKE_BUILD_TYPE=None INSTALL_COMMAND "")
  add_check_test(reach_widths widths.c)
  target_link_libraries(reach_widths PRIVATE reach_support)
  target_compile_definitions(reach_widths PRIVATE
    CMAKE_COMMAND="${CMAKE_COMMAND}" LIBRARY_DIRECTORY="${CMAKE_INSTALL_LIBDIR}")
  add_dependencies(reach_widths ocltrace_layer_32bit reach_fixtures_32bit)

  add_test(NAME reach_i686 COMMAND reach_foreign)
  set_property(TEST reach_i686 PROPERTY ENVIRONMENT
    FOREIGN_FIXTURES=${CMAKE_CURRENT_BINARY_DIR}/i686
    FOREIGN_LIBRARY=${PROJECT_BINARY_DIR}/ocltrace-arch/i686/libocltrace.so)
endif()
