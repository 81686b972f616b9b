# Run by `cmake --install`, so that a double click works at once. A staged install leaves this to its package manager.
if("$ENV{DESTDIR}" STREQUAL "")
    cmake_path(ABSOLUTE_PATH data BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    execute_process(COMMAND update-mime-database "${data}/mime" RESULT_VARIABLE mime ERROR_QUIET)
    execute_process(COMMAND update-desktop-database "${data}/applications" RESULT_VARIABLE desktop)
    if(NOT mime EQUAL 0 OR NOT desktop EQUAL 0)
        message(NOTICE "File managers will not offer CapView until update-mime-database and update-desktop-database "
            "have been run on the folders mime and applications in ${data}")
    endif()
endif()
