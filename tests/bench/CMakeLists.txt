# Benchmarks, which run.sh runs. They are no tests: nothing here fails for being slow.
add_library(capview_bench_inputs STATIC callgrind_input.cpp inputs.cpp)
target_include_directories(capview_bench_inputs PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(capview_bench_inputs SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

add_executable(bench_generate generate.cpp)
target_link_libraries(bench_generate PRIVATE capview_bench_inputs)

add_executable(window_bench window_bench.cpp)
target_link_libraries(window_bench PRIVATE capview_app)
add_executable(time_bench time_bench.cpp)
target_link_libraries(time_bench PRIVATE capview_app)
add_executable(source_bench source_bench.cpp)
target_link_libraries(source_bench PRIVATE capview_app)

# One program, to be sampled and to be recorded. Only run.sh builds it.
foreach(variant plain hooked)
    add_executable(bench_workload_${variant} EXCLUDE_FROM_ALL workload.cpp)
    target_compile_options(bench_workload_${variant} PRIVATE -O0 -fno-omit-frame-pointer)
endforeach()
target_compile_options(bench_workload_hooked PRIVATE -finstrument-functions)
add_executable(bench_workload_debug EXCLUDE_FROM_ALL workload.cpp)
target_compile_options(bench_workload_debug PRIVATE -O2 -g)

add_executable(bench_self_costs self_costs.cpp)
target_link_libraries(bench_self_costs PRIVATE capview_model)
