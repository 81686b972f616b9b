# Fills in a template and installs it under the given path.
function(install_template template path)
    cmake_path(GET path FILENAME name)
    cmake_path(GET path PARENT_PATH folder)
    configure_file(${template} ${name} @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${folder})
endfunction()

set(data ${CMAKE_INSTALL_DATADIR})
install_template(capview.1.in ${CMAKE_INSTALL_MANDIR}/man1/capview.1)
install_template(capview.desktop.in ${data}/applications/${CAPVIEW_APP_ID}.desktop)
install_template(metainfo.xml.in ${data}/metainfo/${CAPVIEW_APP_ID}.metainfo.xml)
install_template(mime.xml.in ${data}/mime/packages/${CAPVIEW_APP_ID}.xml)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/capview.svg
    DESTINATION ${data}/icons/hicolor/scalable/apps RENAME ${CAPVIEW_APP_ID}.svg)

install(CODE "set(data \"${data}\")" SCRIPT update_databases.cmake COMPONENT databases)
