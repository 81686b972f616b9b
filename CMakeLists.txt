cmake_minimum_required(VERSION 3.25)
project(CapView VERSION 2.0.0 DESCRIPTION "Call-profile viewer and recorder" LANGUAGES C CXX)

include(CMakeDependentOption)
include(GNUInstallDirs)

option(CAPVIEW_TESTS "Build the tests" ON)
option(CAPVIEW_FUZZ "Instrument all code, and build the fuzzer; needs Clang" OFF)
option(CAPVIEW_PRECOMPILE "Precompile common headers; quicker, but hides a missing include" OFF)
cmake_dependent_option(CAPVIEW_RECORDER "Build the recorder" ON
    "CMAKE_SYSTEM_NAME STREQUAL Linux;CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64" OFF)

if(CAPVIEW_RECORDER)
    enable_language(ASM)
endif()

set(CAPVIEW_APP_ID org.capview.CapView)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT MSVC)
    add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
    set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
endif()
# This one is a guess from signatures, and is wrong for every lookup that takes a temporary as its key.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(CAPVIEW_FUZZ)
    string(APPEND CMAKE_CXX_FLAGS " -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Svg Charts)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Every source below the given folders, so that adding a file needs no edit here.
function(capview_sources variable)
    list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE sources)
    list(TRANSFORM ARGN APPEND "/*.h" OUTPUT_VARIABLE headers)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${sources} ${headers})
    set(${variable} ${files} PARENT_SCOPE)
endfunction()

function(capview_precompile target)
    if(CAPVIEW_PRECOMPILE)
        target_precompile_headers(${target} PRIVATE <algorithm> <charconv> <cmath> <deque> <functional> <future> <map>
            <memory> <numeric> <optional> <ranges> <set> <span> <vector> <QDir> <QObject> <QRegularExpression> <QString>
            <tsl/robin_map.h> ${ARGN})
    endif()
endfunction()

add_subdirectory(model)
add_subdirectory(views)
add_subdirectory(app)
add_subdirectory(packaging)

if(CAPVIEW_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
