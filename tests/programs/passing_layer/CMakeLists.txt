add_library(passing_layer MODULE layer.c)
set_target_properties(passing_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${TESTS_BINARY_DIR})
add_dependencies(test_fixtures passing_layer)
