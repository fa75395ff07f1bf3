# The reader library, whose public header is include/ocltrace.h.
find_package(PkgConfig REQUIRED)
pkg_check_modules(READER_NEEDS REQUIRED IMPORTED_TARGET glib-2.0>=2.68 libzstd)

file(GLOB reader_sources CONFIGURE_DEPENDS *.c)
add_library(ocltrace_reader STATIC ${reader_sources})
target_include_directories(ocltrace_reader PRIVATE ..)
target_link_libraries(ocltrace_reader PRIVATE ocltrace_common PkgConfig::READER_NEEDS
                                              $<BUILD_INTERFACE:strict_warnings>)
set_target_properties(ocltrace_reader PROPERTIES POSITION_INDEPENDENT_CODE ON)
