set(interpreter ${Python_EXECUTABLE})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python POLYKERN_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache)

# The sanitizers' run time must be in the program. Preloaded, it would reach workers and compilers too.
if(POLYKERN_SANITIZE)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Embed)
  add_executable(polykern-interpreter interpreter.cpp)
  target_link_libraries(polykern-interpreter PRIVATE Python::Python)
  set(interpreter polykern-interpreter)
  # It is no part of the virtual environment, whose layout is that of a user's own packages.
  list(APPEND environment PYTHONMALLOC=malloc PYTHONUSERBASE=${Python_SITEARCH}/../../..)
endif()

# Each file is a test of its own, so that they run side by side.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(file IN LISTS files)
  string(REPLACE _test.py "" name python/${file})
  add_test(NAME ${name} COMMAND ${interpreter} -B -m pytest -q --capture=sys ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT "${environment}")
endforeach()
