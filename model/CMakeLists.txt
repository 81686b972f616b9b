find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tsl-robin-map REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libdw libelf)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(ZYDIS_INCLUDE_DIR Zydis/Zydis.h REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)

# Only the small static demangler is used, so LLVM's own CMake package, which needs all of LLVM, is not loaded.
file(GLOB llvm_prefixes /usr/lib/llvm-1[7-9] /usr/lib/llvm-[2-9][0-9])
find_path(LLVM_DEMANGLE_INCLUDE_DIR llvm/Demangle/Demangle.h HINTS ${llvm_prefixes} PATH_SUFFIXES include REQUIRED)
find_library(LLVM_DEMANGLE_LIBRARY LLVMDemangle HINTS ${llvm_prefixes} PATH_SUFFIXES lib REQUIRED)

capview_sources(sources .)
add_library(capview_model STATIC ${sources})
set_target_properties(capview_model PROPERTIES AUTOMOC ON)
target_include_directories(capview_model PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(capview_model SYSTEM
    PUBLIC ${XXHASH_INCLUDE_DIR}
    PRIVATE ${LLVM_DEMANGLE_INCLUDE_DIR} ${PROTOZERO_INCLUDE_DIR} ${RAPIDJSON_INCLUDE_DIR} ${ZYDIS_INCLUDE_DIR})
target_compile_definitions(capview_model PUBLIC CAPVIEW_VERSION="${PROJECT_VERSION}")
# Qt needs position-independent code, in which GCC would otherwise inline no function that other files can call.
target_compile_options(capview_model PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-fno-semantic-interposition>)
target_link_libraries(capview_model
    PUBLIC Qt6::Core tsl::robin_map nlohmann_json::nlohmann_json
    PRIVATE LibArchive::LibArchive PkgConfig::ELFUTILS PkgConfig::ZSTD ZLIB::ZLIB Threads::Threads
        ${LLVM_DEMANGLE_LIBRARY} ${ZYDIS_LIBRARY})
capview_precompile(capview_model)
