# Use the `fuzz` preset, which also instruments the libraries.
find_package(fmt REQUIRED)

foreach(target fuzz_scenario fuzz_queues)
  add_executable(${target} ${target}.cpp mutate_number.cpp)
  fedq_configure(${target})
  target_link_libraries(${target} PRIVATE fedq::engine fedq::io fmt::fmt)
  target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

foreach(target fedq_json fedq_io)
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:Clang>:-fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/sanitizer-ignore.txt>)
endforeach()
