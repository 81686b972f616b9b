capview_without_sanitizers()
include(x86_64/processor.cmake)

capview_sources(sources .)
add_library(capprof SHARED ${sources} ${shared_sources} ${assembly})
set_target_properties(capprof PROPERTIES
    SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    CXX_VISIBILITY_PRESET hidden
    INTERPROCEDURAL_OPTIMIZATION OFF
    LINK_DEPENDS ${exports})
target_include_directories(capprof
    PRIVATE ${PROJECT_SOURCE_DIR}
    INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/app/recorder/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Optimised in every kind of build: the hooks' quick paths must be inlined whole, and so call nothing.
target_compile_options(capprof PRIVATE -O2 -fno-lto $<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections -fcf-protection=none>)
set_source_files_properties(hooks.cpp wrapped_calls.cpp PROPERTIES COMPILE_OPTIONS "${without_vectors};-fno-exceptions;-fno-stack-protector")
# What probes run outside an interlude leaves the vector registers alone too, and makes no call of memset or memcpy.
set_source_files_properties(calibration.cpp frame_sizes.cpp interlude.cpp process.cpp thread.cpp thread_folding.cpp thread_paths.cpp thunks.cpp ../shared/clock.cpp
    PROPERTIES COMPILE_OPTIONS "${without_vectors};${without_string_calls}")

# It brings nothing into a program but itself, and binds at once, so that no hook ever waits for the dynamic linker.
target_link_options(capprof PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script=${exports}
    LINKER:--gc-sections,--as-needed,-z,now,-z,nodelete,-z,defs)
target_link_libraries(capprof PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
