capview_without_sanitizers()
add_compile_options(-O2)

find_package(nlohmann_json REQUIRED)

add_library(bench_floor MODULE floor.cpp)
add_library(bench_callee SHARED callee.cpp)

foreach(kind plain hooked)
    add_executable(bench_calls_${kind} calls.cpp)
    target_link_libraries(bench_calls_${kind} PRIVATE bench_callee Threads::Threads)
endforeach()
target_compile_options(bench_calls_hooked PRIVATE -finstrument-functions)
set_target_properties(bench_calls_hooked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(bench_templates templates.cpp)
target_link_libraries(bench_templates PRIVATE nlohmann_json::nlohmann_json)
# With hooks that it never calls, so that the recorder leaves it alone.
add_executable(bench_timed timed.cpp)
target_link_libraries(bench_timed PRIVATE Threads::Threads -Wl,--undefined=__cyg_profile_func_enter)
