# The reader as other programs get it: a shared library that shows only include/ocltrace.h.
set(here ${CMAKE_CURRENT_LIST_DIR})
add_library(reader SHARED $<TARGET_OBJECTS:ocltrace_reader>)
pkg_check_modules(READER_NEEDS REQUIRED IMPORTED_TARGET glib-2.0 libzstd)
target_link_libraries(reader PRIVATE ocltrace_common PkgConfig::READER_NEEDS)
target_link_options(reader PRIVATE LINKER:--version-script=${here}/reader.map)
# SOVERSION rises whenever a struct of the header changes.
set_target_properties(reader PROPERTIES OUTPUT_NAME ocltrace-reader SOVERSION 1 LINKER_LANGUAGE C)
add_dependencies(ocltrace reader)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/ocltrace)
install(TARGETS reader EXPORT ocltrace INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/include/ocltrace.h TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/include/ocltrace/vocabulary.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ocltrace)
install(EXPORT ocltrace NAMESPACE ocltrace:: FILE ocltrace-targets.cmake
        DESTINATION ${package_directory})

include(CMakePackageConfigHelpers)
write_basic_package_version_file(ocltrace-config-version.cmake COMPATIBILITY SameMajorVersion)
file(CONFIGURE OUTPUT ocltrace-config.cmake @ONLY
     CONTENT "include(\"\${CMAKE_CURRENT_LIST_DIR}/ocltrace-targets.cmake\")\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ocltrace-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/ocltrace-config-version.cmake
        DESTINATION ${package_directory})

# Relative to the file itself, so that the tree can be moved.
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${here}/ocltrace.pc.in ocltrace.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ocltrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
