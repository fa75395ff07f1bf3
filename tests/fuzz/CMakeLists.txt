# The fuzzer needs clang, and a build of its own: see README.md.
if(CMAKE_C_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_executable(fuzz_commands commands.c)
  target_link_libraries(fuzz_commands PRIVATE
    -fsanitize=fuzzer -Wl,--whole-archive ocltrace_tool -Wl,--no-whole-archive)
  target_compile_definitions(fuzz_commands PRIVATE FUZZ_DRIVER="$<TARGET_FILE:fake_icd>")
  add_dependencies(fuzz_commands fake_icd)
  add_executable(fuzz_ptx ptx.c)
  target_link_libraries(fuzz_ptx PRIVATE -fsanitize=fuzzer test_layer)
endif()
