# Whatever links `old_glibc` runs on glibc 2.17, whichever glibc built it.
#
# It is linked against empty stand-ins for that release's libraries. They are made from the symbol
# table of the compiler's own glibc, which keeps every old version of every symbol. So each
# reference gets a version that 2.17 has, in the library that had it then, and the use of anything
# newer fails to link, by name. os/old_glibc.c has the newer functions that we cannot avoid.
set(oldest 2.17)
set(stand_ins ${CMAKE_CURRENT_BINARY_DIR}/old_glibc)
set(header ${CMAKE_CURRENT_SOURCE_DIR}/os/old_glibc.h)

add_library(old_glibc STATIC os/old_glibc.c)
target_compile_options(old_glibc PRIVATE -fno-lto)
set_target_properties(old_glibc PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(old_glibc PRIVATE strict_warnings)
if(OCLTRACE_SANITIZE)
  # A sanitizer's runtime needs the glibc that it was built for.
  target_compile_definitions(old_glibc PRIVATE OLD_GLIBC_UNUSED)
  target_link_libraries(old_glibc INTERFACE -pthread ${CMAKE_DL_LIBS})
  # No other -include may come before a precompiled one.
  target_precompile_headers(old_glibc PUBLIC ${header})
  return()
endif()
target_compile_options(old_glibc PUBLIC "SHELL:-include \"${header}\"")

function(find_glibc_file name variable)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS}")
  if(CMAKE_SYSROOT)
    list(APPEND flags --sysroot=${CMAKE_SYSROOT})
  endif()
  execute_process(COMMAND ${CMAKE_C_COMPILER} ${flags} -print-file-name=${name}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} ${path} PARENT_SCOPE)
endfunction()

function(read_glibc_file name option variable)
  find_glibc_file(${name} path)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_READELF} --wide ${option} ${path}
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Before 2.34 these were libraries of their own. The first pattern that fits a name places it.
set(libraries libdl.so.2 libpthread.so.0 librt.so.1 libc.so.6)
set(libdl.so.2_pattern "^dl(addr1?|close|error|info|m?open|v?sym)$")
set(libpthread.so.0_pattern "^_*(pthread|sem)_")
set(librt.so.1_pattern "^(aio|lio|mq|shm|timer)_")
set(libc.so.6_pattern ".")

set(GLOBAL_directive .globl)
set(WEAK_directive .weak)
set(row "([0-9a-f]+) +([0-9]+) (I?FUNC|OBJECT) +(GLOBAL|WEAK) +DEFAULT +[0-9]+ ")
string(APPEND row "([A-Za-z0-9_]+)@@?GLIBC_([0-9.]+)")
foreach(library ${libraries})
  read_glibc_file(${library} --dyn-syms table)
  string(REGEX MATCHALL "${row}" rows "${table}")
  foreach(line ${rows})
    string(REGEX MATCH "${row}" line "${line}")
    set(name ${CMAKE_MATCH_5})
    if(CMAKE_MATCH_6 VERSION_LESS_EQUAL oldest AND CMAKE_MATCH_6 VERSION_GREATER "0${${name}_version}")
      list(APPEND names ${name})
      set(${name}_version ${CMAKE_MATCH_6})
      set(${name}_code ".globl ${name}; .type ${name}, %function; .set ${name}, code")
      if(CMAKE_MATCH_3 STREQUAL OBJECT)
        # A program's copy of a variable must take its aliases along, which share its address.
        set(${name}_code "${${CMAKE_MATCH_4}_directive} ${name}; .type ${name}, %object; \
.size ${name}, ${CMAKE_MATCH_2}; .set ${name}, data + 0x${CMAKE_MATCH_1}")
      endif()
    endif()
  endforeach()
endforeach()

list(REMOVE_DUPLICATES names)
list(REMOVE_ITEM names pthread_atfork) # only some processors have it in the shared library
foreach(library ${libraries})
  set(own ${names})
  list(FILTER own INCLUDE REGEX ${${library}_pattern})
  list(FILTER names EXCLUDE REGEX ${${library}_pattern})
  set(code "__asm__(\".bss; .p2align 6; data: .zero 1 << 23; .text; code: nop\");\n")
  set(versions)
  foreach(name ${own})
    string(APPEND code "__asm__(\"${${name}_code}\");\n")
    string(APPEND ${library}_${${name}_version} "${name}; ")
    list(APPEND versions ${${name}_version})
  endforeach()
  list(REMOVE_DUPLICATES versions)
  set(map)
  foreach(version ${versions})
    string(APPEND map "GLIBC_${version} { ${${library}_${version}}};\n")
  endforeach()
  file(GENERATE OUTPUT ${stand_ins}/${library}.c CONTENT "${code}")
  file(GENERATE OUTPUT ${stand_ins}/${library}.map CONTENT "${map}")

  add_library(old_${library} MODULE ${stand_ins}/${library}.c)
  target_compile_options(old_${library} PRIVATE -fno-lto)
  target_link_options(old_${library} PRIVATE -nostdlib LINKER:-soname,${library}
                      LINKER:--version-script,${stand_ins}/${library}.map)
  set_target_properties(old_${library} PROPERTIES PREFIX "" SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${stand_ins})
  add_dependencies(old_glibc old_${library})
  string(APPEND group "\"$<TARGET_FILE:old_${library}>\" ")
endforeach()

# The compiler's own -lc, which follows libgcc, finds this script in place of glibc's.
read_glibc_file(libc.so.6 --dynamic table)
string(REGEX MATCH "ld[-a-z0-9_]*\\.so\\.[0-9]+" linker "${table}")
find_glibc_file(${linker} linker)
find_glibc_file(libc_nonshared.a nonshared)
file(GENERATE OUTPUT ${stand_ins}/libc.so CONTENT
     "GROUP(\"$<TARGET_FILE:old_glibc>\" \"${nonshared}\" AS_NEEDED(${group} \"${linker}\"))\n")
target_link_options(old_glibc INTERFACE -L${stand_ins} LINKER:-z,defs)
