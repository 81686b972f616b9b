include(CMakePackageConfigHelpers)

# For code that runs inside other programs, or that is to be recorded. A sanitizer's runtime must be the first library
# in a process, so such code cannot carry one. Applies to the targets of the calling folder.
macro(capview_without_sanitizers)
    foreach(flags CMAKE_C_FLAGS CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
        string(REGEX REPLACE "-f(no-)?sanitize[^ ]*|--coverage" "" ${flags} "${${flags}}")
    endforeach()
endmacro()

capview_sources(shared_sources shared)
add_subdirectory(library)

# The same reading and dumping code, and what starts and controls programs, for capview itself.
capview_sources(host_sources host plan)
add_library(capview_recorder STATIC ${shared_sources} ${host_sources})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(host/library_path.cpp PROPERTIES COMPILE_DEFINITIONS
    "CAPVIEW_BIN_TO_LIB=\"${bin_to_lib}\";CAPVIEW_LIBRARY_NAME=\"libcapprof.so.1\"")
target_include_directories(capview_recorder PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(capview_recorder INTERFACE CAPVIEW_RECORDER PRIVATE CAPVIEW_VERSION="${PROJECT_VERSION}")
target_link_libraries(capview_recorder PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(capview_recorder capprof)

target_include_directories(capview_recorder SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${ZYDIS_INCLUDE_DIR} ${Qt6Core_INCLUDE_DIRS})
target_link_libraries(capview_recorder PRIVATE $<LINK_ONLY:capview_model> PkgConfig::ELFUTILS ${ZYDIS_LIBRARY})

# Linking CapView::instrument compiles a target for recording. System headers are left out, or a profile would be
# mostly vector::operator[]. Clang has no switch for that; leaving out what it inlines comes close.
set(gcc_flags -finstrument-functions -finstrument-functions-exclude-file-list=/usr/include,/usr/lib/gcc)
set(clang_flags -finstrument-functions-after-inlining)
add_library(capprof_instrument INTERFACE)
set_target_properties(capprof_instrument PROPERTIES EXPORT_NAME instrument)
target_link_libraries(capprof_instrument INTERFACE capprof)
string(REPLACE "," "$<COMMA>" gcc_options "${gcc_flags}")
foreach(language C CXX)
    target_compile_options(capprof_instrument INTERFACE
        "$<$<COMPILE_LANG_AND_ID:${language},Clang>:${clang_flags}>")
    foreach(option IN LISTS gcc_options)
        target_compile_options(capprof_instrument INTERFACE "$<$<COMPILE_LANG_AND_ID:${language},GNU>:${option}>")
    endforeach()
endforeach()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/CapView)
install(TARGETS capprof capprof_instrument EXPORT CapView)
install(FILES include/capview/cap.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/capview)
install(EXPORT CapView NAMESPACE CapView:: FILE CapViewConfig.cmake DESTINATION ${package_folder})
# The package is only the library, whose interface does not change with the viewer's major version.
write_basic_package_version_file(CapViewConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CapViewConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN gcc_flags " " gcc_flags_line)
configure_file(capprof.pc.in capprof.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/capprof.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
