target_sources(polykern_internal PRIVATE
  formats.cpp npy.cpp npy_header.cpp png.cpp promotion.cpp text.cpp text_cells.cpp text_layout.cpp text_lines.cpp)
target_link_libraries(polykern_internal PRIVATE ZLIB::ZLIB)
target_sources(polykern_internal PRIVATE settings.cpp value.cpp)
target_sources(polykern_internal PRIVATE life_board.cpp life_load.cpp life_rule.cpp life_save.cpp life_text.cpp)
