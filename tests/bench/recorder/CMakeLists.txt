# bench_recorder: what recording adds to a call, beside the least that it could add and beside uftrace.
add_subdirectory(programs)

add_executable(bench_recorder main.cpp)
target_link_libraries(bench_recorder PRIVATE capview_test_support)
target_compile_definitions(bench_recorder PRIVATE
    PLAIN_PROGRAM="$<TARGET_FILE:bench_calls_plain>"
    HOOKED_PROGRAM="$<TARGET_FILE:bench_calls_hooked>"
    FLOOR_LIBRARY="$<TARGET_FILE:bench_floor>")
add_dependencies(bench_recorder capview bench_calls_plain bench_calls_hooked bench_floor)

# bench_as_built: real programs under a bare `capview record`, beside perf, uftrace and callgrind.
add_executable(bench_as_built as_built.cpp)
target_link_libraries(bench_as_built PRIVATE capview_test_support)
target_compile_definitions(bench_as_built PRIVATE
    TEMPLATES_PROGRAM="$<TARGET_FILE:bench_templates>"
    TIMED_PROGRAM="$<TARGET_FILE:bench_timed>"
    PROGRAMS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/programs")
add_dependencies(bench_as_built capview bench_templates bench_timed)
