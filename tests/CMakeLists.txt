find_package(Qt6 REQUIRED COMPONENTS Test)

capview_sources(sources support)
add_library(capview_test_support STATIC ${sources})
target_link_libraries(capview_test_support PUBLIC capview_model Qt6::Test)
target_compile_definitions(capview_test_support PUBLIC CAPVIEW_BINARY="$<TARGET_FILE:capview>")

# Each *_test.cpp in a folder is one Qt Test program, named after the file and linked to the layer it tests.
function(capview_tests folder library)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        set_target_properties(${name} PROPERTIES AUTOMOC ON)
        target_link_libraries(${name} PRIVATE capview_test_support ${library})
        if(NOT first)
            set(first ${name})
            capview_precompile(${name} <QTest>)
        elseif(CAPVIEW_PRECOMPILE)
            target_precompile_headers(${name} REUSE_FROM ${first})
        endif()
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
            "QT_QPA_PLATFORM=offscreen;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config/${name}")
    endforeach()
endfunction()

capview_tests(model capview_model)
capview_tests(views capview_views)
capview_tests(app/cli capview_model)
capview_tests(app/window capview_app)

add_subdirectory(bench)
add_subdirectory(fuzz)

if(CAPVIEW_RECORDER)
    add_subdirectory(app/recorder)
    add_subdirectory(bench/recorder)
endif()
