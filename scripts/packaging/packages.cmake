# `cpack` in the build directory makes a .deb and a tarball. Neither registers the layer with a
# loader, which would trace every program on the system.
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
# `sudo cmake --install` leaves a list that only root may write, which would stop cpack and the tests.
install(CODE "file(REMOVE [[${CMAKE_BINARY_DIR}/install_manifest.txt]])")

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The ocltrace maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "It records any OpenCL program without a rebuild, and says which device did\nthe work, why, and where the time went.")
set(CPACK_PACKAGE_FILE_NAME ocltrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Installing and removing bring the dynamic linker's cache up to date.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_BINARY_DIR}/depends.cmake)
file(GENERATE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} INPUT ${CMAKE_CURRENT_LIST_DIR}/depends.cmake.in)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1")
include(CPack)
