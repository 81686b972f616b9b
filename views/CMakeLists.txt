capview_sources(sources .)
add_library(capview_views STATIC ${sources})
set_target_properties(capview_views PROPERTIES AUTOMOC ON)
target_link_libraries(capview_views PUBLIC capview_model Qt6::Widgets Qt6::Concurrent Qt6::Svg PRIVATE Qt6::Charts)
