# Every .c file below here is part of the command. A .cmake file adds what its folder's sources need,
# through tool_requires() and tool_embeds().
if(NOT OCLTRACE_TOOLS)
  return()
endif()

find_package(PkgConfig REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(trace/|main)")
add_library(ocltrace_tool STATIC ${sources})
target_include_directories(ocltrace_tool PUBLIC .)
target_link_libraries(ocltrace_tool PUBLIC ocltrace_common m PRIVATE strict_warnings)

# tool_requires(sqlite3) links a pkg-config module.
function(tool_requires module)
  string(MAKE_C_IDENTIFIER "TOOL_${module}" prefix)
  pkg_check_modules(${prefix} REQUIRED IMPORTED_TARGET GLOBAL ${module})
  target_link_libraries(ocltrace_tool PUBLIC PkgConfig::${prefix})
endfunction()

# tool_embeds(page_script ${CMAKE_CURRENT_LIST_DIR}/page.js) defines `const char page_script[]`,
# and its digest as `const char page_script_sha256[32]`. Several files are joined.
function(tool_embeds symbol)
  set(bytes "")
  set(text "")
  foreach(path ${ARGN})
    file(READ ${path} more HEX)
    string(APPEND bytes ${more})
    file(READ ${path} more)
    string(APPEND text "${more}")
  endforeach()
  string(SHA256 digest "${text}")
  foreach(list bytes digest)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," ${list} "${${list}}")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded/${symbol}.c)
  file(CONFIGURE OUTPUT ${source} CONTENT
       "const char ${symbol}[] = {${bytes} 0}, ${symbol}_sha256[] = {${digest}};\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_sources(ocltrace_tool PRIVATE ${source})
endfunction()

tool_requires(glib-2.0)
tool_requires(jansson)
precompile_if_sanitized(ocltrace_tool PRIVATE <glib.h> <jansson.h>)

add_subdirectory(trace)
target_link_libraries(ocltrace_tool PUBLIC ocltrace_reader)

add_executable(ocltrace main.c)
set_target_properties(ocltrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Subcommands register themselves, so nothing refers to their object files.
target_link_libraries(ocltrace PRIVATE
  -Wl,--whole-archive ocltrace_tool -Wl,--no-whole-archive strict_warnings)
target_link_options(ocltrace PRIVATE -Wl,--gc-sections)
install(TARGETS ocltrace)

file(GLOB additions CONFIGURE_DEPENDS */*.cmake */*/*.cmake
     ${PROJECT_SOURCE_DIR}/scripts/packaging/*.cmake)
foreach(addition ${additions})
  include(${addition})
endforeach()
