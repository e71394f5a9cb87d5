target_sources(polykern_internal PRIVATE
  branches.cpp
  constants.cpp
  group_window.cpp
  includes.cpp
  lexer.cpp
  lines.cpp
  macros.cpp
  predefined.cpp
  preprocess.cpp
  signature.cpp
  syntax.cpp
  types.cpp)
