find_package(Qt6 REQUIRED COMPONENTS Test)

capview_sources(sources support)
add_library(capview_test_support STATIC ${sources})
target_link_libraries(capview_test_support PUBLIC capview_model Qt6::Test)
set(binary $<TARGET_FILE:capview>)
if(CMAKE_CROSSCOMPILING_EMULATOR)
    list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
    file(GENERATE OUTPUT capview CONTENT "#!/bin/sh\nexec ${emulator} '${binary}' \"$@\"\n"
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(binary ${CMAKE_CURRENT_BINARY_DIR}/capview)
endif()
target_compile_definitions(capview_test_support PUBLIC CAPVIEW_BINARY="${binary}")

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
            capview_precompile(${name} <random> <QTest>)
        elseif(CAPVIEW_PRECOMPILE)
            target_precompile_headers(${name} REUSE_FROM ${first})
        endif()
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES TIMEOUT 600 LABELS ${folder} ENVIRONMENT
            "QT_QPA_PLATFORM=offscreen;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config/${name}")
    endforeach()
endfunction()

capview_tests(model capview_model)
get_directory_property(model_tests TESTS)
add_custom_target(model_tests DEPENDS ${model_tests})

# Two types of one name link without a word, and then crash wherever their code is not inlined. Together they do not compile.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/model/*.h ${PROJECT_SOURCE_DIR}/views/*.h)
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
file(GENERATE OUTPUT all_headers.cpp CONTENT "$<JOIN:${headers},>")
add_library(capview_all_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp)
target_link_libraries(capview_all_headers PRIVATE capview_views)

capview_tests(views capview_views)
capview_tests(app/cli capview_model)
capview_tests(app/window capview_app)

add_subdirectory(fuzz)
if(CAPVIEW_RECORDER)
    add_subdirectory(app/recorder)
endif()

# The times of other builds say nothing.
if(CMAKE_BUILD_TYPE MATCHES "^Rel")
    add_subdirectory(bench)
    if(CAPVIEW_RECORDER)
        add_subdirectory(bench/recorder)
    endif()
endif()
