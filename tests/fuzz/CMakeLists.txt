# The target is built and tested in every build; only CAPVIEW_FUZZ links it to libFuzzer.
add_library(capview_fuzz_target OBJECT target.cpp uses.cpp)
target_link_libraries(capview_fuzz_target PUBLIC capview_test_support $<TARGET_NAME_IF_EXISTS:capview_recorder>)
target_compile_definitions(capview_fuzz_target INTERFACE SEEDS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
capview_tests(. capview_fuzz_target)
# It is the longest test, so it starts first.
set_tests_properties(damaged_input_test PROPERTIES COST 1000)

if(CAPVIEW_FUZZ)
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/model/io/json_run.cpp TARGET_DIRECTORY capview_model
        PROPERTY COMPILE_OPTIONS -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/ignored.txt)
    add_executable(capview_fuzz fuzzer.cpp)
    target_link_libraries(capview_fuzz PRIVATE capview_fuzz_target -fsanitize=fuzzer)
    set_target_properties(capview_fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
