capview_without_sanitizers()
add_compile_options(-O2)

add_library(bench_floor MODULE floor.cpp)
add_library(bench_callee SHARED callee.cpp)

foreach(kind plain hooked)
    add_executable(bench_calls_${kind} calls.cpp)
    target_link_libraries(bench_calls_${kind} PRIVATE bench_callee Threads::Threads)
endforeach()
target_compile_options(bench_calls_hooked PRIVATE -finstrument-functions)
set_target_properties(bench_calls_hooked PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
