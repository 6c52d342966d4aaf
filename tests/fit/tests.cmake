# The tests of decomposition again, on the plain path of src/fit/lanes.h. These objects take the place of the library's.
get_target_property(fit_sources sinew-layer-fit SOURCES)
add_executable(test-fit-plain fit/test_decompose.c ${fit_sources})
target_compile_definitions(test-fit-plain PRIVATE SN_PLAIN_C)
target_link_libraries(test-fit-plain PRIVATE sinew-test-support)
set_target_properties(test-fit-plain PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests EXPORT_COMPILE_COMMANDS OFF)
sinew_test(fit/plain test-fit-plain)
