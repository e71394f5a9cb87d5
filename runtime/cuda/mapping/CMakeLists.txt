# The mapping is text to text, so it is built with or without the toolkit.
target_sources(polykern_internal PRIVATE
  declarations.cpp
  entry_points.cpp
  mapping.cpp
  operators.cpp
  postfix.cpp
  printer.cpp
  refusals.cpp
  shared_arrays.cpp
  vector_names.cpp
  words.cpp)
