target_sources(polykern_internal PRIVATE
  array_file.cpp
  byte_source.cpp
  conversion.cpp
  formats.cpp
  inflate.cpp
  life_board.cpp
  life_load.cpp
  life_rule.cpp
  life_save.cpp
  life_text.cpp
  npy.cpp
  npy_header.cpp
  npz.cpp
  png.cpp
  promotion.cpp
  settings.cpp
  text.cpp
  text_cells.cpp
  text_gaps.cpp
  text_layout.cpp
  text_lines.cpp
  value.cpp)
target_link_libraries(polykern_internal PRIVATE ZLIB::ZLIB)
