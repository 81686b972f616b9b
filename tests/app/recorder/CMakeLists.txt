add_subdirectory(programs)

add_library(recorder_test_support STATIC workspace.cpp)
target_link_libraries(recorder_test_support PUBLIC capview_test_support)
target_compile_definitions(recorder_test_support PUBLIC
    PROGRAMS_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/programs"
    RECORDER_LIBRARY="$<TARGET_FILE:capprof>"
    SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
    BUILD_FOLDER="${PROJECT_BINARY_DIR}"
    CMAKE_PROGRAM="${CMAKE_COMMAND}")
add_dependencies(recorder_test_support capview recorded_programs)

capview_tests(. recorder_test_support)
target_link_libraries(record_dialog_test PRIVATE capview_app)
# With widgets, QTest is another header than the one that the others share.
set_target_properties(record_dialog_test PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_link_libraries(planner_test PRIVATE capview_recorder)
