if(NOT OCLTRACE_TOOLS)
  return()
endif()

add_executable(slowest reader/slowest.c)
target_link_libraries(slowest PRIVATE strict_warnings ocltrace_reader)

# The tool reads traces on machines with no OpenCL, and can be built on them too.
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
if(NOT OPENCL_LOADER)
  message(STATUS "No OpenCL loader was found, so the examples are left out")
  return()
endif()

# The kernel's source goes into the program, so that it runs from any directory.
function(add_example name)
  set(kernel ${CMAKE_CURRENT_SOURCE_DIR}/${name}/kernel.cl)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel})
  file(READ ${kernel} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT generated/${name}/kernel_source.inc CONTENT "${bytes}\n")

  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
  target_link_libraries(${name} PRIVATE strict_warnings ${OPENCL_LOADER} m)
endfunction()

add_example(montecarlo montecarlo/main.c montecarlo/devices.c montecarlo/pricer.c)
add_example(heat heat/main.c)
target_compile_options(heat PRIVATE -g) # so that its call stacks have lines
