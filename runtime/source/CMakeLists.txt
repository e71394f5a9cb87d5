target_sources(polykern_internal PRIVATE
  constants.cpp includes.cpp lines.cpp predefined.cpp preprocess.cpp signature.cpp syntax.cpp types.cpp wave.cpp)
target_link_libraries(polykern_internal PRIVATE Boost::wave)
