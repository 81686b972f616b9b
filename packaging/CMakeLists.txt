# What is installed besides the program and the recorder, and the packages that `cpack` makes of it all.
set(CMAKE_INSTALL_DOCDIR ${CMAKE_INSTALL_DATAROOTDIR}/doc/capview)
install(FILES ${PROJECT_SOURCE_DIR}/CHANGELOG.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC)

if(UNIX AND NOT APPLE)
    add_subdirectory(linux)
endif()

set(CPACK_PACKAGE_NAME capview)
set(CPACK_PACKAGE_VENDOR CapView)
set(CPACK_PACKAGE_CONTACT "The CapView project")
set(CPACK_PACKAGE_DESCRIPTION "\
CapView shows where a program's time goes: as a call tree, a flame graph, a
function list and charts. It reads CAP dumps and the files of perf, callgrind,
gprof, pprof and other profilers, compares runs, and records programs itself.")
string(TOLOWER capview-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)

# Leaves out the component that rebuilds the desktop's databases, which no package may hold.
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} Unspecified /)

if(EXISTS /etc/debian_version)
    list(APPEND CPACK_GENERATOR DEB)
    set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/linux/bundle.cmake)
    set(CPACK_CAPVIEW_DOCDIR ${CMAKE_INSTALL_DOCDIR})
    cmake_path(ABSOLUTE_PATH QT6_INSTALL_PLUGINS BASE_DIRECTORY ${QT6_INSTALL_PREFIX} OUTPUT_VARIABLE CPACK_CAPVIEW_QT_PLUGINS)
    # A file from each library that is compiled into the program.
    set(CPACK_CAPVIEW_BUILT_IN ${LLVM_DEMANGLE_LIBRARY} ${XXHASH_INCLUDE_DIR}/xxhash.h ${PROTOZERO_INCLUDE_DIR}/protozero
        ${RAPIDJSON_INCLUDE_DIR}/rapidjson ${nlohmann_json_DIR} ${tsl-robin-map_DIR})
endif()
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
# The linked libraries are found by dpkg-shlibdeps, but not Qt's plugins. Those for SVG left libqt6svg6 after Debian 12.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-svg-plugins | libqt6svg6 (<< 6.5), fonts-dejavu-core")
# These update the MIME, desktop and icon databases through their own triggers.
string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", shared-mime-info, desktop-file-utils, hicolor-icon-theme")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "binutils, graphviz, qt6-wayland")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "linux-perf, default-jdk-headless, debuginfod")
include(CPack)
