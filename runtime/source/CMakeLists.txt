target_sources(polykern_internal PRIVATE
  branches.cpp
  constants.cpp
  group_window.cpp
  includes.cpp
  lexer.cpp
  lines.cpp
  macros.cpp
  pointer_use.cpp
  predefined.cpp
  preprocess.cpp
  private_arrays.cpp
  signature.cpp
  syntax.cpp
  types.cpp)
