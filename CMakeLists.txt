cmake_minimum_required(VERSION 3.20)
project(ocltrace VERSION 0.2.0 DESCRIPTION "A tracer and profiler for OpenCL programs" LANGUAGES C)

option(OCLTRACE_TOOLS "Build the ocltrace command, the example and the tests" ON)
option(OCLTRACE_WERROR "Treat compiler warnings as errors" OFF)
option(BUILD_TESTING "Build the tests" ON)
set(OCLTRACE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")

include(GNUInstallDirs)

find_path(OPENCL_INCLUDE_DIR CL/cl_icd.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
include_directories(. include)
include_directories(SYSTEM ${OPENCL_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra $<$<BOOL:${OCLTRACE_WERROR}>:-Werror>)
if(OCLTRACE_SANITIZE)
  add_compile_options(-fsanitize=${OCLTRACE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${OCLTRACE_SANITIZE})
endif()

# The product's own source links this; tests keep the milder warnings above.
add_library(strict_warnings INTERFACE)
target_compile_options(strict_warnings INTERFACE
  -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla
  -Wwrite-strings -Wpointer-arith -Wimplicit-fallthrough)

# Precompiled headers save a third of the time, but hide a missing #include. So only the sanitizer
# builds have them, whose compiler and libc the normal build has already tried.
function(precompile_if_sanitized target)
  if(OCLTRACE_SANITIZE)
    target_precompile_headers(${target} ${ARGN})
  endif()
endfunction()

add_subdirectory(common)
add_subdirectory(layer)
add_subdirectory(tools)
add_subdirectory(examples)
enable_testing()
add_subdirectory(tests)
