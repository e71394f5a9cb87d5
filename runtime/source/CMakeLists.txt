target_sources(polykern_internal PRIVATE
  constants.cpp includes.cpp lines.cpp predefined.cpp preprocess.cpp signature.cpp syntax.cpp types.cpp wave.cpp)
target_link_libraries(polykern_internal PRIVATE Boost::wave)

# The mapping is text to text, so it is built with or without the CUDA toolkit.
set(mapping declarations entry_points mapping operators postfix printer refusals vector_names words)
list(TRANSFORM mapping REPLACE ".+" "../cuda/mapping/\\0.cpp")
target_sources(polykern_internal PRIVATE ${mapping})
target_sources(polykern_internal PRIVATE group_window.cpp)
