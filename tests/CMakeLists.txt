# Tests are found by their place, so adding one never means editing this file:
#
#   unit/NAME.c                 target and test unit_NAME, linked to the tool's code
#   e2e/NAME.c                  target and test e2e_NAME, which runs programs
#   programs/NAME.c or NAME/    target program_NAME, an OpenCL program for tests to trace
#   any folder with a CMakeLists.txt, here or under programs/, builds itself
#
# support/harness.h tells how to write a test.
if(NOT BUILD_TESTING OR NOT OCLTRACE_TOOLS)
  return()
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET check glib-2.0 jansson libzstd)
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1 REQUIRED)
set(TESTS_BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR})

# Every test waits for this. Add to it whatever else they run or load.
add_custom_target(test_fixtures)
# The tests that use THREADED_TEST, which also get the label "threaded".
add_custom_target(threaded_tests)

function(add_opencl_program name)
  add_executable(program_${name} ${ARGN})
  set_target_properties(program_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR}/bin)
  target_link_libraries(program_${name} PRIVATE test_rig)
  add_dependencies(test_fixtures program_${name})
endfunction()

function(add_check_test name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  file(STRINGS ${source} threaded REGEX "^THREADED_TEST")
  if(threaded)
    set_property(TEST ${name} APPEND PROPERTY LABELS threaded)
    add_dependencies(threaded_tests ${name})
  endif()
endfunction()

# The part of the library that needs no driver.
set(timing ${PROJECT_SOURCE_DIR}/layer/observe/timing)
add_library(test_layer STATIC ${timing}/ptx.c ${PROJECT_SOURCE_DIR}/layer/os/death_watch.c)
target_include_directories(test_layer PUBLIC ${PROJECT_SOURCE_DIR}/layer)
target_link_libraries(test_layer PUBLIC ocltrace_common)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt programs/*/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()

file(GLOB programs CONFIGURE_DEPENDS programs/*)
foreach(program ${programs})
  cmake_path(GET program STEM name)
  if(program MATCHES "\\.c$")
    add_opencl_program(${name} ${program})
  elseif(IS_DIRECTORY ${program} AND NOT EXISTS ${program}/CMakeLists.txt)
    file(GLOB sources CONFIGURE_DEPENDS ${program}/*.c)
    if(sources)
      add_opencl_program(${name} ${sources})
    endif()
  endif()
endforeach()

set(OCLTRACE_TESTED_COMMAND "" CACHE FILEPATH "Another build's ocltrace, to test this library with")
if(OCLTRACE_TESTED_COMMAND)
  configure_file(${OCLTRACE_TESTED_COMMAND} ${PROJECT_BINARY_DIR}/ocltrace COPYONLY)
else()
  add_dependencies(test_fixtures ocltrace)
endif()
foreach(product ocltrace_layer montecarlo heat slowest)
  if(TARGET ${product})
    add_dependencies(test_fixtures ${product})
  endif()
endforeach()

file(GLOB sources CONFIGURE_DEPENDS unit/*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_check_test(unit_${name} ${source})
  if(name STREQUAL data) # it has a THREADED_TEST, which should not need the whole tool built
    target_link_libraries(unit_data PRIVATE ocltrace_reader)
    target_include_directories(unit_data PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  else()
    target_link_libraries(unit_${name} PRIVATE ocltrace_tool)
  endif()
  add_dependencies(unit_${name} test_fixtures)
endforeach()

target_link_libraries(unit_ptx PRIVATE test_layer)
target_link_libraries(unit_death_watch PRIVATE test_layer)

file(GLOB sources CONFIGURE_DEPENDS e2e/*.c)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_check_test(e2e_${name} ${source})
  add_dependencies(e2e_${name} test_fixtures)
  precompile_if_sanitized(e2e_${name} REUSE_FROM test_support)
  # None of the product runs in these processes, so their own memory is of no interest.
  set_property(TEST e2e_${name} PROPERTY ENVIRONMENT ASAN_OPTIONS=detect_leaks=0:handle_sigill=1)
endforeach()
