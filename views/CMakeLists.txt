capview_sources(sources .)
add_library(capview_views STATIC ${sources})
set_target_properties(capview_views PROPERTIES AUTOMOC ON)
target_link_libraries(capview_views PUBLIC capview_model Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)
capview_precompile(capview_views <QPainter> <QWidget>)

# Built in under their paths in the project, as in :/resources/icons/open.svg and :/docs/viewing.md.
set(patterns resources/icons/*.svg resources/presets/*.json resources/page/page.* resources/demo/*.cap
    resources/demo/*.cpp docs/*.md docs/images/*.png)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB resources CONFIGURE_DEPENDS ${patterns})
qt_add_resources(capview_views resources BASE ${PROJECT_SOURCE_DIR} PREFIX / FILES ${resources})
