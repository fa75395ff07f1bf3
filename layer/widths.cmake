# The 32-bit x86 library, and one path that gives each program the library of its own width:
# the dynamic linker replaces $PLATFORM in ocltrace-arch/$PLATFORM/libocltrace.so with the name
# that it has for the processor.
option(OCLTRACE_32BIT "Also build the library for 32-bit x86, if a compiler for that is found" ON)
set(directory ${PROJECT_BINARY_DIR}/ocltrace-arch)

if(OCLTRACE_32BIT AND NOT OCLTRACE_SANITIZE AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial_32bit.c)
  file(WRITE ${trial} "#include <errno.h>\nint main(void) { return errno; }\n")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -m32 ${trial} -o ${trial}.out
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  find_program(OCLTRACE_32BIT_COMPILER i686-linux-gnu-gcc)
  if(NOT failed)
    set(toolchain -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} "-DCMAKE_C_FLAGS=-m32 -Wno-psabi")
  elseif(OCLTRACE_32BIT_COMPILER)
    set(toolchain -DCMAKE_C_COMPILER=${OCLTRACE_32BIT_COMPILER} -DCMAKE_C_FLAGS=-Wno-psabi)
  else()
    message(STATUS "No compiler for 32-bit x86 was found, so such programs cannot be traced")
  endif()
endif()
if(NOT toolchain)
  file(REMOVE_RECURSE ${directory})
  return()
endif()

# A library that is built for 32 bits takes none of the flags that are meant for 64.
list(APPEND toolchain -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=i686
  -DCMAKE_SHARED_LINKER_FLAGS= -DCMAKE_EXE_LINKER_FLAGS= -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
  -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
  -DOPENCL_INCLUDE_DIR=${OPENCL_INCLUDE_DIR} -DXXHASH_INCLUDE_DIR=${XXHASH_INCLUDE_DIR})

include(ExternalProject)
ExternalProject_Add(ocltrace_layer_32bit
  SOURCE_DIR ${PROJECT_SOURCE_DIR} PREFIX 32bit BUILD_ALWAYS ON LOG_CONFIGURE ON
  LOG_OUTPUT_ON_FAILURE ON CMAKE_ARGS ${toolchain} -DOCLTRACE_TOOLS=OFF
  INSTALL_COMMAND ${CMAKE_COMMAND} -E copy_if_different
                  <BINARY_DIR>/libocltrace.so ${directory}/i686/libocltrace.so)
set_property(TARGET ocltrace_layer_32bit PROPERTY TOOLCHAIN ${toolchain})

# The first link is for a script that expands $PLATFORM itself, to nothing.
file(MAKE_DIRECTORY ${directory}/i686 ${directory}/x86_64)
file(CREATE_LINK ../libocltrace.so ${directory}/libocltrace.so SYMBOLIC)
file(CREATE_LINK ../../libocltrace.so ${directory}/x86_64/libocltrace.so SYMBOLIC)
foreach(alias haswell xeon_phi)
  file(CREATE_LINK x86_64 ${directory}/${alias} SYMBOLIC)
endforeach()
install(DIRECTORY ${directory} TYPE LIB)

# Where 32-bit dynamic linkers look for a bare LD_PRELOAD=libocltrace.so.
foreach(place lib32 lib/i386-linux-gnu)
  file(RELATIVE_PATH target ${CMAKE_INSTALL_PREFIX}/${place}
       ${CMAKE_INSTALL_FULL_LIBDIR}/ocltrace-arch/i686/libocltrace.so)
  set(link ${CMAKE_CURRENT_BINARY_DIR}/links/${place}/libocltrace.so)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links/${place})
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
  install(FILES ${link} DESTINATION ${place})
endforeach()
