# Each file is a test of its own, so that they run side by side.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(file IN LISTS files)
  string(REPLACE _test.py "" name python/${file})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -B -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT "${environment}")
endforeach()
