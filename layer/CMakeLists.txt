include(old_glibc.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/os/old_glibc\\.c$")
add_library(ocltrace_layer SHARED ${sources})
target_include_directories(ocltrace_layer PRIVATE .)
target_link_libraries(ocltrace_layer PRIVATE ocltrace_common strict_warnings old_glibc)
precompile_if_sanitized(ocltrace_layer PRIVATE <common/api/api.h>)
# A wide load of words that have just been stored one by one would stall.
target_compile_options(ocltrace_layer PRIVATE -pthread -fno-plt -fno-tree-slp-vectorize)
# Drivers keep our callbacks, so the library must never be unloaded. Its references to its own
# exports must not bind to a loader's, and must all be bound before dlsym is first called.
# The unwinder is a private copy, because a shared one could shadow a driver's own.
target_link_options(ocltrace_layer PRIVATE -static-libgcc LINKER:--wrap,_dl_find_object,--wrap,_Unwind_Find_FDE
  LINKER:--exclude-libs,ALL
                    LINKER:-z,nodelete,-z,now,-Bsymbolic-functions,--as-needed)
# The dynamic linker can run the library as a program, which is the writer.
target_link_options(ocltrace_layer PRIVATE LINKER:-e,writer_entry)
set_target_properties(ocltrace_layer PROPERTIES
  OUTPUT_NAME ocltrace C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS ocltrace_layer)

include(widths.cmake)
