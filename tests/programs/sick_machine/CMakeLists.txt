# Libraries that bring about the faults that doctor explains. They go under tests/sick/.
function(add_sick_library target directory file source)
  add_library(${target} SHARED ${source})
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file}
    LIBRARY_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR}/sick/${directory})
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(test_fixtures ${target})
endfunction()

# Two drivers, each with its own copy of a support library, as with two vendors' libstdc++.
foreach(age old new)
  file(CONFIGURE OUTPUT ${age}.map CONTENT "SUPPORT_${age} { global: support_level; };\n")
  add_sick_library(sick_${age}_support ${age} libsupport.so.1 support.c)
  target_link_options(sick_${age}_support PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${age}.map)
  add_sick_library(sick_${age}_driver ${age} libdriver.so dependent_driver.c)
  target_link_libraries(sick_${age}_driver PRIVATE sick_${age}_support)
  target_compile_definitions(sick_${age}_driver PRIVATE
    FAKE_DRIVER="${TESTS_BINARY_DIR}/libfake_icd.so")
endforeach()

add_sick_library(sick_jealous . libjealous.so jealous_driver.c)
add_sick_library(sick_loader loader libOpenCL.so.1 slashless_loader.c)

add_executable(sick_opener opener.c)
set_target_properties(sick_opener PROPERTIES
  OUTPUT_NAME opener RUNTIME_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR}/sick)
target_link_libraries(sick_opener PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(test_fixtures sick_opener)
