# Run by cpack on the staged files. Gives the tarball its own Qt and other libraries, and their licences.
#
# They are found through RUNPATH and qt.conf, which no child process inherits. The program moves into bundle/ with
# them, since a qt.conf in bin/ would hold for every Qt program there.
cmake_minimum_required(VERSION 3.25)
if(NOT CPACK_GENERATOR STREQUAL TGZ)
    return()
endif()

set(prefix ${CPACK_TEMPORARY_DIRECTORY})
set(bundle ${prefix}/bundle)
set(licences ${prefix}/${CPACK_CAPVIEW_DOCDIR}/licences)

# Without the EGL plugin, Qt draws no title bar on Wayland.
set(plugins
    platforms/libqoffscreen platforms/libqxcb platforms/libqwayland-generic
    wayland-shell-integration/libxdg-shell wayland-decoration-client/libbradient
    wayland-graphics-integration-client/libqt-plugin-wayland-egl
    platforminputcontexts/libcomposeplatforminputcontextplugin platforminputcontexts/libibusplatforminputcontextplugin
    iconengines/libqsvgicon imageformats/libqsvg)
# These must match the system's fonts, display server and graphics drivers.
set(left_to_the_system "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z)\\.so"
    "^lib(fontconfig|freetype|X11|X11-xcb|xcb|wayland-client)\\.so")

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    return(PROPAGATE output)
endfunction()

# Copies the licence of the Debian package that holds a file, and the standard texts that it refers to.
function(add_licence file)
    file(REAL_PATH ${file} real)
    # Debian 12 still lists some libraries under /lib.
    string(REGEX REPLACE "^/usr/" "*/" pattern ${real})
    execute_process(COMMAND dpkg-query --search ${pattern} OUTPUT_VARIABLE found ERROR_QUIET)
    if(NOT found MATCHES "^(([^:]+)[^ ]*): ")
        message(WARNING "${file} is from no package, so the tarball lacks its licence")
        return()
    endif()
    set(package ${CMAKE_MATCH_2})
    run(dpkg-query --show "--showformat=\${source:Package} \${source:Version}" ${CMAKE_MATCH_1})
    cmake_path(GET file FILENAME name)
    file(APPEND ${licences}/README "${name}: ${package}.txt, from ${output}\n")
    file(READ /usr/share/doc/${package}/copyright text)
    file(WRITE ${licences}/${package}.txt "${text}")
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" references "${text}")
    foreach(reference IN LISTS references)
        if(EXISTS ${reference})
            file(COPY ${reference} DESTINATION ${licences}/common-licenses FOLLOW_SYMLINK_CHAIN)
        endif()
    endforeach()
endfunction()

function(add_library_copy file folder runpath)
    cmake_path(GET file FILENAME name)
    file(MAKE_DIRECTORY ${folder})
    file(COPY_FILE ${file} ${folder}/${name})
    run(patchelf --set-rpath ${runpath} ${folder}/${name})
    add_licence(${file})
endfunction()

file(WRITE ${licences}/README "\
Each line names a library that CapView brings or has built in, the file with its licence, and the Debian source package
that it was built from. `apt-get source NAME=VERSION` or https://snapshot.debian.org gives that source.

")
foreach(file IN LISTS CPACK_CAPVIEW_BUILT_IN)
    add_licence(${file})
endforeach()

foreach(plugin IN LISTS plugins)
    cmake_path(GET plugin PARENT_PATH kind)
    list(APPEND plugin_files ${CPACK_CAPVIEW_QT_PLUGINS}/${plugin}.so)
    add_library_copy(${CPACK_CAPVIEW_QT_PLUGINS}/${plugin}.so ${bundle}/plugins/${kind} $ORIGIN/../../lib)
endforeach()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${prefix}/bin/capview MODULES ${plugin_files}
    PRE_EXCLUDE_REGEXES ${left_to_the_system} RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library IN LISTS libraries)
    add_library_copy(${library} ${bundle}/lib $ORIGIN)
endforeach()

file(RENAME ${prefix}/bin/capview ${bundle}/capview)
file(CREATE_LINK ../bundle/capview ${prefix}/bin/capview SYMBOLIC)
# This way round, it also holds for ldd, which does not follow the link.
run(patchelf --set-rpath $ORIGIN/../bundle/lib ${bundle}/capview)
file(WRITE ${bundle}/qt.conf "[Paths]\nPlugins = plugins\n")
