file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(test_support STATIC ${sources} ${PROJECT_SOURCE_DIR}/tools/host/preloadable.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests
                                        PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(test_support PUBLIC ocltrace_common PkgConfig::TEST_LIBRARIES m)
precompile_if_sanitized(test_support PRIVATE <check.h> <glib.h> <jansson.h>)

# A sanitized library can enter a program only behind its sanitizer's runtime.
set(runtime "")
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND OCLTRACE_SANITIZE MATCHES "(a)ddress|(t)hread")
  execute_process(
    COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${CMAKE_MATCH_1}${CMAKE_MATCH_2}san.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(REAL_PATH ${runtime} runtime)
endif()
set_property(SOURCE paths.c PROPERTY COMPILE_DEFINITIONS
  SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}" SANITIZER_RUNTIME="${runtime}")

# Tests see PoCL alone, whatever else the machine has.
file(GLOB pocl_icd_files CONFIGURE_DEPENDS /etc/OpenCL/vendors/*pocl*.icd)
file(MAKE_DIRECTORY ${TESTS_BINARY_DIR}/vendors)
file(COPY ${pocl_icd_files} DESTINATION ${TESTS_BINARY_DIR}/vendors FOLLOW_SYMLINK_CHAIN)

# What the traced programs share. It needs only libc and the loader.
file(GLOB sources CONFIGURE_DEPENDS program/*.c)
add_library(test_rig STATIC ${sources})
set_target_properties(test_rig PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(test_rig PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_rig PUBLIC ${OPENCL_LOADER} Threads::Threads ${CMAKE_DL_LIBS} m)
